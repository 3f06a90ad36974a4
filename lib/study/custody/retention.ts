import { listOf } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import { parseTime } from "../../table/times.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { entriesWithType } from "../ledger/state.ts";

/** The last day on which a case's text may be kept. */
export const RETAIN_UNTIL = "retain_until";
/** Marks the rows of a cases file whose text was deleted. */
export const TEXT_DELETED = "text_deleted";

const DAY_MS = 86_400_000;

/**
 * The cases whose text is due for deletion: their last day, in UTC, is over, or the ledger records
 * a deletion that the cases file does not show.
 */
export function retention(
  cases: CaseFrame,
  ledger: readonly LedgerEntry[],
  now: Date,
): { due: string[]; warnings: Notice[] } {
  const recorded = new Set(entriesWithType(ledger, "delete").flatMap((entry) => entry.cases));
  const dates = cases.columns.get(RETAIN_UNTIL);
  const marks = cases.columns.get(TEXT_DELETED);
  const today = Math.floor(now.getTime() / DAY_MS);
  const passed = new Set<string>();
  const unfinished = new Set<string>();
  const unreadable = new Set<string>();
  for (let row = 0; row < cases.length; row++) {
    if (marks?.at(row)) continue;
    const id = cases.cases.at(row) as string;
    const date = dates?.at(row) ?? null;
    if (recorded.has(id)) unfinished.add(id);
    else if (date !== null) {
      const lastDay = /^\d{4}-\d\d-\d\d/.test(`${date}`) ? parseTime(`${date}`) / DAY_MS : NaN;
      if (Number.isNaN(lastDay)) unreadable.add(id);
      else if (Math.floor(lastDay) < today) passed.add(id);
    }
  }
  const warning = (code: string, ids: Set<string>, text: (some: string) => string): Notice[] =>
    ids.size === 0 ? [] : [
      notice(code, text(`${count(ids.size, "case")} (${listOf([...ids], 3)})`), {
        cases: ids.size,
      }),
    ];
  const command = "parity ledger STUDY delete --due";
  return {
    due: [...passed.union(unfinished)],
    warnings: [
      ...warning(
        "retention_passed",
        passed,
        (some) => `The ${RETAIN_UNTIL} of ${some} has passed. Delete the text with ${command}.`,
      ),
      ...warning(
        "deletion_unfinished",
        unfinished,
        (some) => `The deletion of ${some} was interrupted or undone. Finish it with ${command}.`,
      ),
      ...warning(
        "retention_unreadable",
        unreadable,
        (some) => `The ${RETAIN_UNTIL} of ${some} is no date such as 2027-06-30, so never passes.`,
      ),
    ],
  };
}
