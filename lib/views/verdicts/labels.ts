import { decimal, percent, series, UNKNOWN } from "../../core/format.ts";
import { type PairRow, PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { JudgeRow } from "../../judges/trust/judge_rows.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import { titleNames } from "../rank/choice.ts";
import { interval, rowHeader } from "../scores.ts";
import type { ColumnViews } from "../wording.ts";

/** The title of a page of verdicts, which names the systems. */
export function verdictsSubject({ rows, settings }: VerdictsResult): string {
  const candidates = new Set(rows.map((row) => row.candidate));
  const incumbents = new Set(rows.map((row) => row.incumbent));
  if (settings.judged === "single") return `Verdicts: ${series([...candidates], 3)}`;
  return incumbents.size > 1
    ? `Verdicts: ${series([...candidates.union(incumbents)], 4)}`
    : `Verdicts: ${titleNames([...candidates], "candidate")} against ${rows[0].incumbent}`;
}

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

/** How a sentence about one comparison says which it is, and what it calls the candidate. */
export function rowPhrases(result: VerdictsResult, row: PairRow): { which: string; who: string } {
  const { candidate, incumbent, name } = varying(result);
  return {
    which: candidate || incumbent || name ? ` (${rowNamer(result)(row)})` : "",
    who: candidate || incumbent ? "the candidate" : row.candidate,
  };
}

/** The columns that name a pair and a bank. There is always one. */
export function pairColumns(result: VerdictsResult): ColumnViews<PairRow> {
  const varies = varying(result);
  return {
    [result.settings.judged === "single" ? "System" : "Candidate"]:
      (varies.candidate || varies.incumbent || !varies.name) && ((row: PairRow) => row.candidate),
    Incumbent: varies.incumbent && ((row) => row.incumbent),
    [rowHeader(result.settings.by)]: varies.name && ((row: PairRow) => row.name),
  };
}

/** A share with its bounds: `62% (57% to 66%)`. */
export function shareCell(estimate: Estimate): string {
  return withBounds(estimate, (value) => percent(value));
}

/** A difference of shares as wins in 100 cases: `6 more (2 fewer to 11 more)`. */
export function gainCell(estimate: Estimate): string {
  return withBounds(estimate, moreOrFewer);
}

/** A difference of shares as cases in 100: `6 more`, `2 fewer` or `0`. */
export function moreOrFewer(share: number): string {
  const size = decimal(100 * Math.abs(share), 0);
  return size === "0" ? size : `${size} ${share < 0 ? "fewer" : "more"}`;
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
