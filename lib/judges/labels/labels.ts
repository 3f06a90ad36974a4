/** People's labels, and what several people's come to. */

import { rollup } from "../../core/order.ts";
import { orNull } from "../../core/result.ts";
import { sum } from "../../stats/descriptive.ts";
import { cohenKappa } from "../../stats/kappa.ts";
import { isSameName } from "../../table/cells.ts";
import { panelVerdict } from "../panel/panel.ts";
import { QUEUE_WORDS } from "../review/review_queue.ts";

/** One thing that a reviewer said. A later one of theirs on the same item takes its place. */
export interface HumanLabel {
  review_id: string;
  reviewer: string;
  /**
   * `accept` or `reject` for one answer; `1`, `2` or `tie` for two; or `abstain`. `null` takes the
   * reviewer's earlier label back.
   */
  human: string | null;
  case_id?: string;
  /** In ISO 8601. */
  date?: string;
  reason?: string;
  /** The reviewer holds that the case's answer key or rubric is wrong. */
  appeal?: boolean;
}

/** What is asked: whether each answer is acceptable, or which of two is better. */
export type ReviewQuestion = "accept" | "preference";

/** The labels that each question takes, besides `abstain`. */
export const LABEL_WORDS: Record<ReviewQuestion, readonly string[]> = {
  accept: ["accept", "reject"],
  preference: QUEUE_WORDS,
};

/** What an item comes to when its reviewers have no majority. */
export const SPLIT = "split";

/** The labels that stand, by item: each reviewer's latest, unless it was taken back. */
export function standingLabels(labels: readonly HumanLabel[]): Map<string, HumanLabel[]> {
  const byItem = new Map<string, HumanLabel[]>();
  for (const label of labels) {
    const others = byItem.get(label.review_id)
      ?.filter(({ reviewer }) => !isSameName(reviewer, label.reviewer)) ?? [];
    if (label.human !== null) others.push(label);
    if (others.length > 0) byItem.set(label.review_id, others);
    else byItem.delete(label.review_id);
  }
  return byItem;
}

/** The majority of those who did not abstain; else `SPLIT`, or `abstain` if all did. */
export function settledLabel(standing: readonly HumanLabel[]): string {
  const votes = standing.map(({ human }) => human).filter((word) => word !== "abstain");
  return votes.length === 0 ? "abstain" : panelVerdict(votes) ?? SPLIT;
}

/** How often two people, or a grader and people, said the same of one item. */
export interface LabelAgreement {
  items: number;
  agreed: number;
  /** Cohen's; `null` when all gave one and the same label. */
  kappa: number | null;
}

/** The agreement within these pairs of labels; `null` if there are none. */
export function labelAgreement(pairs: readonly (readonly string[])[]): LabelAgreement | null {
  if (pairs.length === 0) return null;
  const words = [...new Set(pairs.flat())];
  const counts = words.map(() => words.map(() => 0));
  for (const [first, second] of pairs) counts[words.indexOf(first)][words.indexOf(second)]++;
  return {
    items: pairs.length,
    agreed: sum(counts.map((row, i) => row[i])),
    kappa: orNull(cohenKappa(counts)),
  };
}

/** Who labelled a set of items, and how well they agree. */
export interface LabelRecord {
  reviewers: { reviewer: string; labels: number }[];
  /** Between the first two reviewers of each item that has two; `null` if none has. */
  agreement: LabelAgreement | null;
  appeals: { case_id: string; reviewer: string; reason: string }[];
}

/** The record of these items' labels. It says nothing of how either system did. */
export function labelRecord(items: readonly (readonly HumanLabel[])[]): LabelRecord {
  const all = items.flat();
  const votes = items.map((standing) =>
    standing.map(({ human }) => human!).filter((word) => word !== "abstain").slice(0, 2)
  );
  return {
    reviewers: rollup(
      all,
      ({ reviewer }) => reviewer.toLowerCase(),
      (own) => ({ reviewer: own[0].reviewer, labels: own.length }),
    ),
    agreement: labelAgreement(votes.filter(({ length }) => length === 2)),
    appeals: all.filter(({ appeal }) => appeal)
      .map(({ case_id = "", reviewer, reason = "" }) => ({ case_id, reviewer, reason })),
  };
}
