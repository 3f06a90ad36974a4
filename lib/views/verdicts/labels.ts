import { percent, signed, UNKNOWN } from "../../core/format.ts";
import { type PairRow, PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { AsJudged } from "../../judges/panel/shares.ts";
import type { JudgeRow } from "../../judges/trust/judge_rows.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import type { Tone } from "../../results/report.ts";
import { interval, rowHeader } from "../scores.ts";
import type { ColumnViews } from "../wording.ts";

/** Where a judged difference lies, in words. Within the margin is not yet good news. */
export const AS_JUDGED_CELLS: Record<AsJudged, { text: string; tone: Tone }> = {
  within_margin: { text: "within margin", tone: "plain" },
  beyond_margin: { text: "beyond margin", tone: "bad" },
  inconclusive: { text: "not settled", tone: "open" },
};

/** The three verdicts, from best to worst. */
export function verdictNames({ settings }: VerdictsResult): string[] {
  return settings.judged === "single"
    ? ["Accept", "Abstain", "Reject"]
    : ["Better", "Same", "Worse"];
}

/** Whoever decides: the panel, or the judge that sits alone; nobody if rules settled all. */
export function leadJudge({ judges, settings }: VerdictsResult): JudgeRow | undefined {
  return judges.find(({ judge }) => judge === PANEL || judge === settings.panel[0]);
}

/** Which of a row's names differ from row to row, and so need saying. */
export function varying({ rows }: VerdictsResult): Record<keyof PairRow, boolean> {
  const varies = (key: keyof PairRow): boolean => rows.some((row) => row[key] !== rows[0][key]);
  return { incumbent: varies("incumbent"), candidate: varies("candidate"), name: varies("name") };
}

/** A function from a row to the shortest name that tells it from other pairs and banks. */
export function rowNamer(result: VerdictsResult): (row: PairRow) => string {
  const varies = varying(result);
  return ({ candidate, incumbent, name }) => {
    const systems = varies.incumbent ? `${candidate} against ${incumbent}` : candidate;
    if (!varies.name) return systems;
    return varies.candidate || varies.incumbent ? `${systems} on ${name}` : name;
  };
}

/** The columns that name a pair and a bank. */
export function pairColumns(result: VerdictsResult): ColumnViews<PairRow> {
  const varies = varying(result);
  return {
    [result.settings.judged === "single" ? "System" : "Candidate"]:
      (varies.candidate || varies.incumbent) && ((row: PairRow) => row.candidate),
    Incumbent: varies.incumbent && ((row) => row.incumbent),
    [rowHeader(result.settings.by)]: (varies.name || !(varies.candidate || varies.incumbent)) &&
      ((row: PairRow) => row.name),
  };
}

/** A share with its bounds: `62% (57% to 66%)`. */
export function shareCell(estimate: Estimate): string {
  return withBounds(estimate, (value) => percent(value));
}

/** A difference of shares in points, with its bounds: `+6 (+2 to +11)`. */
export function gainCell(estimate: Estimate): string {
  return withBounds(estimate, (value) => signed(100 * value, 0));
}

/** Whether the bounds leave out this value. */
export function excludes({ lower, upper }: Estimate, value: number): boolean {
  return lower !== null && upper !== null && (lower > value || upper < value);
}

function withBounds(estimate: Estimate, format: (value: number) => string): string {
  if (estimate.value === null) return UNKNOWN;
  return format(estimate.value) +
    (estimate.lower === null ? "" : ` (${interval(estimate, format)})`);
}
