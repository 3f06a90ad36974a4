import type { Codes } from "../../table/codes.ts";
import { type Frame, labelsOf } from "../../table/frame.ts";
import { NOT_ASKED, UNSTABLE } from "./votes.ts";

/**
 * Per item, the verdict that a rule gave with no judge call, such as `same` for identical answers.
 * It is `NOT_ASKED` where `decided_by` is `judge` or blank.
 */
export function rulingsOf(frame: Frame, items: Codes, votes: Int8Array): Int8Array {
  const rulings = new Int8Array(items.count).fill(NOT_ASKED);
  const decidedBy = labelsOf(frame, "decided_by");
  if (!decidedBy) return rulings;
  const isRule = decidedBy.values.map((by) => by !== null && by !== "judge");
  decidedBy.codes.forEach((code, row) => {
    if (!isRule[code]) return;
    const item = items.codes[row];
    const isAtOdds = rulings[item] !== NOT_ASKED && rulings[item] !== votes[row];
    rulings[item] = isAtOdds ? UNSTABLE : votes[row];
  });
  return rulings;
}
