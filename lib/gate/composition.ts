import { byText } from "../core/order.ts";
import { sum } from "../stats/descriptive.ts";
import { isSameName } from "../table/cells.ts";
import { encode } from "../table/codes.ts";
import type { Contract } from "./contract/contract.ts";
import { caseGroups } from "./contract/parity_rows.ts";
import type { CaseFacts } from "./evidence/evidence.ts";

/** One request type, in production and in the holdout's parity rows. */
export interface CompositionRow {
  name: string;
  /** `null` for a type that the contract does not list. */
  trafficShare: number | null;
  inScope: boolean;
  cases: number;
  holdoutShare: number;
}

/** How the holdout compares with production traffic. */
export interface Composition {
  rows: CompositionRow[];
  /** The traffic of the types that are in scope and have cases in the claimed rows. */
  coveredShare: number;
}

/** The holdout against the contract's traffic mix; `null` if it lists none. */
export function trafficComposition(
  contract: Contract,
  cases: CaseFacts,
  { segmentOnly = false } = {},
): Composition | null {
  const types = Object.entries(contract.request_types);
  if (types.length === 0) return null;
  const isClaimed = new Uint8Array(cases.id.length);
  for (const { group, isSegment } of caseGroups(contract, cases).rows) {
    if (isSegment || !segmentOnly) group.cases.forEach((c) => isClaimed[c] = 1);
  }
  const { codes, values } = encode(cases.request_type);
  const counts = new Int32Array(values.length);
  codes.forEach((code, c) => counts[code] += isClaimed[c]);
  const present = values.map((name, code) => ({
    name: name ?? "(no request_type)",
    cases: counts[code],
  }));

  const row = (name: string, trafficShare: number | null, inScope: boolean): CompositionRow => {
    const cases = sum(
      present.filter((type) => isSameName(type.name, name)).map((type) => type.cases),
    );
    return { name, trafficShare, inScope, cases, holdoutShare: cases / Math.max(1, sum(counts)) };
  };
  const unlisted = present.filter(({ name, cases }) =>
    cases > 0 && !types.some(([type]) => isSameName(type, name))
  );
  const rows = [
    ...types.map(([name, { share, in_scope }]) => row(name, share, in_scope)),
    ...unlisted.map(({ name }) => row(name, null, true)),
  ].sort((a, b) => (b.trafficShare ?? -1) - (a.trafficShare ?? -1) || byText(a.name, b.name));
  return { rows, coveredShare: sum(rows.map((row) => row.cases > 0 ? row.trafficShare ?? 0 : 0)) };
}
