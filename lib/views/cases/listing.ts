/** What the explorer knows of each listed case, read from the packed details. */

import {
  type CaseRow,
  type CaseTrial,
  caseTrials,
  type TrialSpan,
  trialSpans,
} from "../../analysis/cases/details.ts";
import { type Packed, unpack } from "../../analysis/cases/packed.ts";
import { type CaseOutcome, caseOutcome } from "../../analysis/cases/shown_pair.ts";
import type { CasesResult } from "../../analysis/cases/paired_cases.ts";
import type { Arm } from "../../trials/pairing/arms.ts";

/** The part of a result that the explorer needs. */
export type Listing = Pick<CasesResult, "rows" | "settings" | "details">;

/** One case of a listing. */
export interface ListedCase extends TrialSpan {
  place: number;
  row: CaseRow;
  /** Its bank or other group, unless all cases have the same. */
  group: string | null;
  outcome: CaseOutcome;
}

/** Every case of a listing, in order. */
export function listCases({ rows, settings, details }: Listing): ListedCase[] {
  const spans = details && trialSpans(details, rows.length);
  const isGrouped = rows.some(({ name }) => name !== rows[0].name);
  return rows.map((row, place) => ({
    place,
    row,
    group: isGrouped ? row.name : null,
    outcome: caseOutcome(row, settings),
    start: spans?.[place].start ?? 0,
    end: spans?.[place].end ?? 0,
  }));
}

/** A case's trials; none where the listing has only rows. */
export function trialsOf({ details }: Listing, item: ListedCase): CaseTrial[] {
  return details ? caseTrials(details, item.row, item) : [];
}

/** Whether the listing holds any private text. */
export function hasText(listing: Listing): boolean {
  return textColumns(listing).length > 0 || listing.rows.some((row) => rowTexts(row).some(Boolean));
}

/** The private texts of a case's row. */
export function rowTexts(row: CaseRow): (string | null | undefined)[] {
  return [row.input, row.expected, row.incumbentOutput, row.candidateOutput];
}

/** The columns of private text that the trials have. */
export function textColumns({ details }: Listing): Packed<unknown>[] {
  const reasons = details?.checks.flatMap(({ reason }) => reason ?? []) ?? [];
  return [...Object.values(details?.texts ?? {}), ...reasons];
}

/** Whether any trial of the case, by its place in the details, passes the test. */
export function someTrial({ start, end }: TrialSpan, test: (t: number) => boolean): boolean {
  for (let t = start; t < end; t++) if (test(t)) return true;
  return false;
}

/** Whether a call of either system failed, and so has no score. */
export function hasFailedCall({ details }: Listing, item: ListedCase): boolean {
  return someTrial(item, (t) => unpack(details!.score, t) === null);
}

/** Whether an output of either system was empty, invalid, refused or cut short. */
export function hasUnusableAnswer({ details }: Listing, item: ListedCase): boolean {
  return someTrial(
    item,
    (t) => unpack(details!.status, t) !== "ok" && unpack(details!.score, t) !== null,
  );
}

/** Whether one system's repeats of one wording got different scores. */
export function isFlaky({ details }: Listing, item: ListedCase): boolean {
  let previous = -1;
  return someTrial(item, (t) => {
    const { arm, wording, score } = details!;
    if (unpack(score, t) === null) return false;
    const isAlike = (column: Packed<unknown>): boolean =>
      unpack(column, t) === unpack(column, previous);
    const differs = previous >= 0 && !isAlike(score) && isAlike(arm) && isAlike(wording);
    previous = t;
    return differs;
  });
}

/** Whether some trial of an arm had this result on a check. */
export function hasCheckResult(
  { details }: Listing,
  item: ListedCase,
  { check, arm, passed }: { check: number; arm: Arm; passed: boolean },
): boolean {
  return someTrial(
    item,
    (t) => unpack(details!.checks[check].passed, t) === passed && unpack(details!.arm, t) === arm,
  );
}
