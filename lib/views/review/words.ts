import { count, decimal, integer } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { LabelAgreement } from "../../judges/labels/labels.ts";
import type { ReviewResult } from "../../results/study.ts";
import { nextStep, shortPath } from "../runner/next_step.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

/** The state of a review in words. */
export function wordReview(result: ReviewResult): Wording {
  const { denominators: { cases, casesToLabel, needed, left }, settings, appeals, queue, next } =
    result;
  const { stage, labels, owner } = settings;
  const subject = stage && stage.of > 1 ? `Stage ${stage.number} of ${stage.of}` : "The review";
  return {
    title: "Review",
    headline: needed === 0
      ? `${subject} needs no label.`
      : left === 0
      ? `${subject} has all its ${count(needed, "label")}.`
      : `${subject} needs ${left < needed ? `${integer(left)} more of its ` : ""}${
        count(needed, "label")
      }, ` +
        `on ${integer(casesToLabel)} of its ${count(cases, "case")}.`,
    tone: left === 0 ? "good" : "open",
    findings: sentences(
      queue &&
        `Wrote ${shortPath(queue)}. Under human, people write accept or reject for one answer, ` +
          `1, 2 or tie for two, or abstain. Then take it in with ${
            option("reviews", shortPath(queue))
          }.`,
      left < needed && `The labels are in ${shortPath(labels)}.`,
      agreementSentence("Two reviewers", result.agreement),
      agreementSentence("The results' own scores and people", result.grader),
      appeals.length > 0 &&
        `${count(appeals.length, "appeal")} for ${
            owner ?? "the owner"
          }: a reviewer holds that the ` +
          "answer key or rubric is wrong. " +
          (stage
            ? "A holdout's key is frozen, but parity ledger can quarantine an appealed case until the gate looks."
            : "To correct it, fill in the line and add it under corrections in the run file."),
    ),
    commands: sentences(left === 0 && next.length > 0 && nextStep(...next)),
    tables: [
      ...tableView("Appeals", appeals, {
        Case: (row) => row.case_id,
        By: (row) => row.reviewer,
        Reason: (row) => row.reason,
        "As a correction": !stage && correctionLine,
      }),
      ...tableView("Reviewers", result.rows, {
        Reviewer: (row) => row.reviewer,
        Labels: (row) => integer(row.labels),
      }),
    ],
    notes: [],
    method: [],
  };
}

function agreementSentence(who: string, agreement: LabelAgreement | null): string | undefined {
  if (!agreement) return undefined;
  const { items, agreed, kappa } = agreement;
  return `${who} agree on ${integer(agreed)} of ${count(items, "label")}` +
    (kappa === null ? "." : ` (kappa ${decimal(kappa, 2)}).`);
}

function correctionLine({ case_id, reviewer }: ReviewResult["appeals"][number]): string {
  const [id, by] = [case_id, reviewer].map((text) => JSON.stringify(text));
  return `- { check: CHECK, case: ${id}, by: ${by}, value: RIGHT_KEY }`;
}
