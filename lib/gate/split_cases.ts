import { ParityError } from "../core/error.ts";
import { rollup } from "../core/order.ts";
import { requireNumber } from "../core/require_number.ts";
import type { Result } from "../core/result.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { encode } from "../trials/codes.ts";
import { labelsOf } from "../trials/frame.ts";
import { byGroupName } from "../trials/groups.ts";
import { PARTITIONS } from "../trials/trial_schema.ts";
import { auditDuplicates, type Duplicate } from "./audit_duplicates.ts";
import { caseFactsOf } from "./case_facts.ts";
import { splitFamilyFaults } from "./design_faults.ts";
import { fingerprint, normalized } from "./fingerprints.ts";

/** Options for `split`. The holdout takes the rest of the families. */
export interface SplitOptions {
  /** The share of families for development. Default: 0.3. */
  development?: number;
  /** The share for calibrating graders. Default: 0.1. */
  calibration?: number;
  /** Default: 1. */
  seed?: number;
}

/** The families of one stratum in each partition. */
export type SplitRow = { name: string; cases: number } & Record<typeof PARTITIONS[number], number>;

/** The result of `split`. */
export interface SplitResult
  extends
    Result<"split", Required<SplitOptions>, { cases: number; newlyAssigned: number }, SplitRow> {
  /** `null` without an input column. */
  duplicates: Duplicate[] | null;
}

/**
 * Assigns whole families to partitions, stratified by bank, condition and adverse. A case that has
 * a partition keeps it, and brings its family along. Families with the same input stay together.
 * Returns each row's partition.
 */
export function splitCases(
  cases: CaseFrame,
  options: SplitOptions & { salt: number },
): { result: SplitResult; partitions: string[] } {
  const development = requireNumber("--development", options.development ?? 0.3, {
    least: 0,
    most: 1,
  });
  const calibration = requireNumber(
    "--calibration",
    options.calibration ?? Math.min(0.1, 1 - development),
    { least: 0, most: 1 - development + 1e-9 },
  );
  const seed = requireNumber("--seed", options.seed ?? 1, { whole: true });
  const [fault] = splitFamilyFaults(cases);
  if (fault) throw new ParityError(`Cannot split: ${fault}.`);

  const rows = Int32Array.from({ length: cases.length }, (_, row) => row);
  const facts = caseFactsOf(cases, rows);
  const stratumOf = (row: number): string =>
    [facts.bank[row], facts.condition[row], facts.adverse[row] && "adverse"].filter(Boolean).join(
      "/",
    );
  const before = labelsOf(cases, "partition")?.codes ?? new Int32Array(cases.length);
  const after = before.slice();
  const assign = (members: number[], code: number): void =>
    members.forEach((row) => after[row] ||= code);
  const assigned = (members: number[]): number =>
    after[members.find((row) => after[row] !== 0)!] ?? 0;

  const families = [...Map.groupBy(rows, (row) => facts.family[row]).values()];
  for (const family of families) assign(family, assigned(family));
  const units = linkedFamilies(cases, facts.family).map((members) => ({
    members,
    stratum: members.map(stratumOf).sort()[0],
    draw: fingerprint(`${seed} ${members.map((row) => facts.family[row]).sort()[0]}`, 0),
  })).sort((a, b) => a.draw - b.draw);

  const shares = [development, calibration, 1 - development - calibration];
  for (const stratum of Map.groupBy(units, (unit) => unit.stratum).values()) {
    const wanted = shares.map((share) => share * stratum.length);
    for (const { members } of stratum) if (assigned(members) > 0) wanted[assigned(members) - 1]--;
    for (const { members } of stratum) {
      const code = assigned(members) || wanted.lastIndexOf(Math.max(...wanted)) + 1;
      if (assigned(members) === 0) wanted[code - 1]--;
      assign(members, code);
    }
  }

  const firstRows = cases.rowOfCase.filter((row) => row >= 0);
  const summary = rollup(firstRows, stratumOf, (members, name): SplitRow => {
    const [development, calibration, holdout] = [1, 2, 3].map((code) =>
      new Set(members.filter((row) => after[row] === code).map((row) => facts.family[row])).size
    );
    return { name, cases: members.length, development, calibration, holdout };
  });
  const result: SplitResult = {
    kind: "split",
    settings: { development, calibration, seed },
    denominators: {
      cases: firstRows.length,
      newlyAssigned: firstRows.filter((row) => before[row] === 0).length,
    },
    rows: summary.sort((a, b) => byGroupName(a.name, b.name)),
    duplicates: cases.columns.has("input") ? auditDuplicates(cases, after, options.salt) : null,
    warnings: [],
  };
  return { result, partitions: Array.from(after, (code) => PARTITIONS[code - 1]) };
}

/** The rows of each set of families that exact duplicates of an input tie together. */
function linkedFamilies(cases: CaseFrame, familyOfRow: string[]): number[][] {
  const { codes, count } = encode(familyOfRow);
  const parent = Int32Array.from({ length: count }, (_, family) => family);
  const rootOf = (family: number): number => {
    while (parent[family] !== family) family = parent[family] = parent[parent[family]];
    return family;
  };
  const input = labelsOf(cases, "input");
  const familyWith = new Map<string, number>();
  codes.forEach((family, row) => {
    if (!input?.at(row)) return;
    const text = normalized(`${input.at(row)}`);
    if (familyWith.has(text)) parent[rootOf(family)] = rootOf(familyWith.get(text)!);
    else familyWith.set(text, family);
  });
  return [...Map.groupBy(codes.keys(), (row) => rootOf(codes[row])).values()];
}
