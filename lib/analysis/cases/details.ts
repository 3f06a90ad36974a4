/** What a list of cases holds beyond its rows, and how to read it. The browser runs this too. */

import type { Arm } from "../../trials/pairing/arms.ts";
import type { Status } from "../../trials/schema/status.ts";
import { type Packed, unpack } from "./packed.ts";

/** One case. Scores are `null` when the case does not pair. */
export interface CaseRow {
  case_id: string;
  /** The row of the result that it belongs to. */
  name: string;
  family: string;
  incumbent: number | null;
  candidate: number | null;
  difference: number | null;
  /** Private text, present only as evidence. The two outputs answer the same wording. */
  input?: string | null;
  expected?: string | null;
  incumbentOutput?: string | null;
  candidateOutput?: string | null;
}

/** The private texts of a trial. */
export const TEXTS = ["input", "expected", "output", "transcript", "reason"] as const;

/** One of `TEXTS`. */
export type TextName = typeof TEXTS[number];

/** Stands for a text that the case's row already holds. */
export const IN_ROW = 0;

/** The slices and trials of the listed cases. Trials are by case, wording, arm and repeat. */
export interface CaseDetails {
  /** Per case. */
  slices: { name: string; labels: Packed<string | null> }[];
  trialCounts: Packed<number>;
  /** Per trial, as are all that follow. */
  arm: Packed<Arm>;
  wording: Packed<string | null>;
  repeat: Packed<number | null>;
  status: Packed<Status>;
  score: Packed<number | null>;
  cost: Packed<number | null>;
  tools: Packed<string | null>;
  checks: { name: string; passed: Packed<boolean | null>; reason?: Packed<string | null> }[];
  /** Only as evidence, and only those that some trial has. */
  texts: Partial<Record<TextName, Packed<string | null | typeof IN_ROW>>>;
}

/** The last attempt of one trial. */
export interface CaseTrial extends Record<TextName, string | null> {
  arm: Arm;
  wording: string | null;
  /** Its number in the `trial` column, if that has numbers. */
  repeat: number | null;
  status: Status;
  /** The worst end of the range for an output failure, and `null` for a trial that is left out. */
  score: number | null;
  /** Dollars for all its attempts. */
  cost: number | null;
  tools: string | null;
  checks: { name: string; passed: boolean | null; reason: string | null }[];
}

/** A case's trials are those from `start` up to `end`. */
export interface TrialSpan {
  start: number;
  end: number;
}

/** Where the trials of each of the first `cases` cases lie. */
export function trialSpans({ trialCounts }: CaseDetails, cases: number): TrialSpan[] {
  let end = 0;
  return Array.from(
    { length: cases },
    (_, i) => ({ start: end, end: end += unpack(trialCounts, i) }),
  );
}

/** The trials of one case. */
export function caseTrials(details: CaseDetails, row: CaseRow, span: TrialSpan): CaseTrial[] {
  return Array.from({ length: span.end - span.start }, (_, i): CaseTrial => {
    const t = span.start + i;
    const arm = unpack(details.arm, t);
    const text = (name: TextName): string | null => {
      const cell = details.texts[name] ? unpack(details.texts[name], t) : null;
      return cell === IN_ROW ? rowText(row, name, arm) : cell;
    };
    return {
      arm,
      wording: unpack(details.wording, t),
      repeat: unpack(details.repeat, t),
      status: unpack(details.status, t),
      score: unpack(details.score, t),
      cost: unpack(details.cost, t),
      tools: unpack(details.tools, t),
      checks: details.checks.map(({ name, passed, reason }) => (
        { name, passed: unpack(passed, t), reason: reason ? unpack(reason, t) : null }
      )).filter(({ passed, reason }) => passed !== null || reason !== null),
      input: text("input"),
      expected: text("expected"),
      output: text("output"),
      transcript: text("transcript"),
      reason: text("reason"),
    };
  });
}

/** The text of this name that a case's row holds for an arm. */
export function rowText(row: CaseRow, name: TextName, arm: Arm): string | null {
  if (name === "output") return row[`${arm}Output`] ?? null;
  return name === "input" || name === "expected" ? row[name] ?? null : null;
}
