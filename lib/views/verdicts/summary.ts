import { overallResult } from "../../analysis/compare/overall_result.ts";
import type { ChoiceResult } from "../../choose/candidate_set.ts";
import type { PairRow, VerdictRow, VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import type { Tone } from "../../results/report.ts";
import { choiceCell } from "../rank/choice.ts";
import { type Interval, shownSide } from "../scores.ts";
import { varying } from "./labels.ts";

/** A pair of systems in one bank, with the panel's verdicts corrected by human labels. */
export type CorrectedRow = VerdictsResult["corrected"][number];

/** A difference with its bounds, and where that leaves the candidate. */
export interface Reading extends Interval {
  difference: number | null;
  result: ChoiceResult;
  cell: { text: string; tone: Tone };
}

/** One pair of systems in one bank, by the best evidence that it has. */
export interface Comparison extends PairRow, Reading {
  judged: VerdictRow;
  corrected: CorrectedRow | undefined;
  /** The reading is the corrected one, and not the judges' own. */
  isByPeople: boolean;
}

/** Side-by-side verdicts, as every sentence, tile, table and figure tells them. */
export interface VerdictsSummary {
  /** The worst first: by result, then those that are surely worse, then by difference. */
  comparisons: Comparison[];
  isOnePair: boolean;
  /** What the comparisons add up to, if each must pass. */
  result: ChoiceResult;
  /** Those that make it so, the worst first. */
  deciding: Comparison[];
}

const JUDGED_RESULTS = {
  within_margin: "within_margin_as_judged",
  beyond_margin: "inferior",
  inconclusive: "inconclusive",
} as const;

/** From the worst result to the best. */
const SEVERITY: ChoiceResult[] = [
  "inferior",
  "inconclusive",
  "within_margin_as_judged",
  "non_inferior",
];

/** What the judges make of a pair in a bank. */
export function judgedReading(row: VerdictRow): Reading {
  return reading(row.difference, row, JUDGED_RESULTS[row.asJudged!]);
}

/** What human labels make of it. */
export function correctedReading(row: CorrectedRow): Reading {
  return reading(row.estimate, row, row.result!);
}

/** Every comparison of side-by-side verdicts, and what they add up to. */
export function verdictsSummary(result: VerdictsResult): VerdictsSummary {
  const key = (row: PairRow): string => JSON.stringify([row.incumbent, row.candidate, row.name]);
  const isLoss = (one: Comparison): boolean => shownSide(one, VERDICT_SCALE) === "worse";
  const correctedRows = new Map(result.corrected.map((row) => [key(row), row]));
  const comparisons = result.rows.filter((row) => row.isPanel).map((judged): Comparison => {
    const { incumbent, candidate, name } = judged;
    const corrected = correctedRows.get(key(judged));
    const isByPeople = corrected !== undefined && overrulesJudges(corrected, judged);
    const best = isByPeople ? correctedReading(corrected) : judgedReading(judged);
    return { incumbent, candidate, name, ...best, judged, corrected, isByPeople };
  }).sort((a, b) =>
    SEVERITY.indexOf(a.result) - SEVERITY.indexOf(b.result) ||
    Number(isLoss(b)) - Number(isLoss(a)) ||
    Number(a.lower === null) - Number(b.lower === null) ||
    (a.difference ?? 0) - (b.difference ?? 0)
  );
  const rows = comparisons.map((one) => ({ name: key(one), result: one.result }));
  const overall = overallResult(rows, rows.map(({ name }) => name));
  const varies = varying(result);
  return {
    comparisons,
    isOnePair: !varies.candidate && !varies.incumbent,
    result: overall.result,
    deciding: comparisons.filter(({ result }) => result === overall.result),
  };
}

/** A sample of labels that settles nothing does not hide a loss that the judges show. */
export function overrulesJudges(
  corrected: { sample: string | null; lower: number | null; result: string | null },
  judged: { asJudged: string | null },
): boolean {
  const { sample, lower, result } = corrected;
  if (sample === "unknown" || sample === "lopsided") return false;
  if (sample === "every_case") return true;
  return lower !== null && (result !== "inconclusive" || judged.asJudged !== "beyond_margin");
}

function reading(
  difference: number | null,
  { lower, upper }: Interval,
  result: ChoiceResult,
): Reading {
  const cell = choiceCell({ lower, upper, result }, VERDICT_SCALE);
  return { difference, lower, upper, result, cell };
}
