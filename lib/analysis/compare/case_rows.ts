import { warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { byText, smallest } from "../../core/order.ts";
import { orNull, type Result } from "../../core/result.ts";
import { labelColumn } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { toScore, toScoreDifference } from "../../trials/scoring/scale.ts";
import { caseId, systemRows } from "../../trials/scoring/scored.ts";
import {
  ANALYSIS_OPTIONS,
  type PairOptions,
  type PairSettings,
  pairTrials,
  type RowCounts,
  rowCounts,
} from "../settings.ts";

/** One case. Scores are `null` when the case does not pair. */
export interface CaseRow {
  case_id: string;
  /** The row of the result that it belongs to. */
  name: string;
  family: string;
  incumbent: number | null;
  candidate: number | null;
  difference: number | null;
  /** Private text, present only as evidence. Each output is of the arm's worst trial. */
  input?: string | null;
  expected?: string | null;
  incumbentOutput?: string | null;
  candidateOutput?: string | null;
}

/** Options for `pairedCases`. */
export interface PairedCasesOptions extends PairOptions {
  /** The most cases to list. Default: all. */
  limit?: number;
  /** Include inputs, expected answers and outputs. Default: false. */
  evidence?: boolean;
}

/** The cases behind a comparison. */
export interface CasesResult
  extends
    Result<"cases", PairSettings & { evidence: boolean }, RowCounts & { cases: number }, CaseRow> {
  /** They come from a receipt, which lists them all and holds no private text. */
  isFromReceipt?: boolean;
}

/**
 * Each case's mean score in both arms: largest losses first, cases that do not pair last.
 *
 * ```ts
 * import { pairedCases, readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * const [worst] = pairedCases(trials, { incumbent: "large" }).rows;
 * console.log(worst.case_id, worst.difference);
 * ```
 */
export function pairedCases(trials: Table, options: PairedCasesOptions = {}): CasesResult {
  options = checkOptions("pairedCases", options, ANALYSIS_OPTIONS);
  const { pairs, settings } = pairTrials(trials, options);
  const { limit = Infinity, evidence = false } = options;
  const cases = worstCases(pairs, limit);
  const rows = cases.map((c) => caseRow(pairs, c));
  if (evidence) addEvidence(pairs, cases, rows);
  const all = pairs.groups.reduce((total, group) => total + group.cases.length, 0);
  return {
    kind: "cases",
    settings: { ...settings, evidence },
    denominators: { ...rowCounts(pairs.scored), cases: all },
    rows,
    ...warned(),
  };
}

/** The `limit` cases on which the candidate does worst, in linear time when `limit` is small. */
export function worstCases({ scored, difference, groups }: Pairs, limit: number): number[] {
  const rank = (c: number): number =>
    Number.isNaN(difference[c]) ? 2e12 : Math.round(difference[c] * 1e12);
  const order = (a: number, b: number): number =>
    rank(a) - rank(b) || byText(caseId(scored, a), caseId(scored, b));
  const ofEach = groups.flatMap(({ cases }) => smallest(cases, limit, order));
  return smallest(ofEach, limit, order);
}

/** One case of the pairs as a row. */
export function caseRow(pairs: Pairs, c: number): CaseRow {
  const { frame, layout, scale } = pairs.scored;
  const id = caseId(pairs.scored, c);
  return {
    case_id: id,
    name: layout.groupNames[layout.groups[c]],
    family: String(frame.families?.at(layout.ids[c]) ?? id),
    incumbent: orNull(toScore(pairs.incumbent.quality[c], scale)),
    candidate: orNull(toScore(pairs.candidate.quality[c], scale)),
    difference: orNull(toScoreDifference(pairs.difference[c], scale)),
  };
}

function addEvidence({ scored, systems }: Pairs, cases: number[], rows: CaseRow[]): void {
  const { frame, quality, layout } = scored;
  const worstRows = (system: string): Int32Array => {
    const worst = new Int32Array(layout.cases.count).fill(-1);
    for (const row of systemRows(scored, system)) {
      const c = layout.cases.codes[layout.variants.codes[row]];
      if (worst[c] < 0 || quality[row] < quality[worst[c]] || Number.isNaN(quality[worst[c]])) {
        worst[c] = row;
      }
    }
    return worst;
  };
  const incumbent = worstRows(systems.incumbent);
  const candidate = worstRows(systems.candidate);
  const text = (name: string, row: number): string | null =>
    row < 0 ? null : labelColumn(frame, name)?.at(row) as string ?? null;
  cases.forEach((c, i) =>
    Object.assign(rows[i], {
      input: text("input", candidate[c]) ?? text("input", incumbent[c]),
      expected: text("expected", candidate[c]) ?? text("expected", incumbent[c]),
      incumbentOutput: text("output", incumbent[c]),
      candidateOutput: text("output", candidate[c]),
    })
  );
}
