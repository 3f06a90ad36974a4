import type { Result } from "../core/result.ts";
import type { ByArm } from "../trials/pairing/arms.ts";
import type { Tone } from "./report.ts";
import type { RunHashes } from "./run_facts.ts";

/** One saved report as a run. Whatever the report does not say is `null`. */
export interface SavedRun {
  /** The report's name in its folder. */
  report: string;
  title: string;
  /** When the report was written, and when its data were made, as far as is known. */
  created: string;
  ranAt: string;
  /** Of its first screen, on the day that it is read. */
  headline: string;
  tone: Tone;
  /** Of the result that leads the report. */
  kind: string;
  /** A gate's outcome, a comparison's result over all its rows, `as_judged`, or a choice's. */
  outcome: string | null;
  /** A gate's verdict. */
  verdict: string | null;
  /** A receipt's last valid day, and what keeps it from holding. */
  expires: string | null;
  isExpired: boolean;
  isSuperseded: boolean;
  isUnsigned: boolean;
  /** The rows that lost or are not settled, where there are several rows. */
  decidedOn: string[];
  /** The row that the figures describe: the worst of those that decided the outcome. */
  name: string | null;
  /** The mean score of the candidate, or of the only system. */
  score: number | null;
  /** Candidate minus incumbent, in score units. */
  difference: number | null;
  lower: number | null;
  upper: number | null;
  range: [number, number];
  lowerIsBetter: boolean;
  isGraded: boolean;
  /** What the cost is on: `all cases`, or a row. */
  costOn: string | null;
  /** The candidate's cost per accepted task over the incumbent's, minus 1. */
  costChange: number | null;
  costLower: number | null;
  costUpper: number | null;
  /** The candidate's failed check results, of those run, and the checks that they belong to. */
  checksFailed: number | null;
  checksRun: number | null;
  failingChecks: string[];
  /**
   * What the charts draw: the mean score as a share of the best, the share of checks failed,
   * dollars.
   */
  measures: Record<Measure, ByArm<number | null>>;
  fingerprints: RunHashes;
}

/** What History charts. */
export type Measure = "quality" | "checks" | "cost";

/** Options for `runHistory`. */
export interface HistoryOptions {
  /** Counted from 1, newest runs first. Default: 1. */
  page?: number;
  /** Default: 10. */
  perPage?: number;
  /** The day on which receipts are read. Default: now. */
  now?: Date;
}

/** A run, numbered from the oldest, and the set of comparable runs that it belongs to. */
export interface HistoryRow extends SavedRun {
  run: number;
  /** `null` if the report does not say what it was measured on. */
  set: number | null;
  /** A few of its cases are not those of its set's first run. */
  casesDiffer: boolean;
}

/** Runs with the same cases, scorer and criteria: the only ones that a chart joins. */
export interface HistorySet {
  set: number;
  /** The row that its charts follow. */
  name: string | null;
  fingerprints: RunHashes;
  /** The scorer and the criteria are known to match, and not merely unrecorded in every run. */
  isConfirmed: boolean;
  /** Oldest first, over all pages. */
  runs: Pick<HistoryRow, "run" | "title" | "created" | "measures" | "casesDiffer">[];
}

/** The result of `runHistory`. */
export interface HistoryResult extends
  Result<
    "history",
    Required<Omit<HistoryOptions, "now">>,
    { runs: number; pages: number },
    HistoryRow
  > {
  /** The runs that may be compared with each other. */
  sets: HistorySet[];
}
