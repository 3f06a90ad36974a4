import type { Judging } from "../verdicts/judging.ts";
import { isReviewed, type PanelVotes, type Votes } from "./votes.ts";
import { isVote, NOT_ASKED, UNGRADED } from "../verdicts/votes.ts";

/** How the panel came to its verdicts on the chosen pairs, counted in items. */
export interface PanelCounts {
  items: number;
  /** Those that a rule decided, with no judge call. */
  byRule: number;
  /** The judges in the order that they are asked; `null` if pairs have different panels. */
  seats: string[] | null;
  /** In panels of two or three: the first two gave the same verdict, or different ones. */
  agreed: number;
  disagreed: number;
  /** One of the first two, or both, gave no steady verdict. */
  undecided: number;
  /** The first two did not agree, and the third sided with one. */
  settledByThird: number;
  /** Three judges gave three different verdicts. */
  threeWaySplits: number;
  /** The first two did not agree, and no third was asked. */
  awaitingThird: number;
  /** No majority for any reason, those above included; and no verdict from anyone. */
  unstable: number;
  ungraded: number;
  /** Settled by the panel, but part of a cycle within their case. */
  inCycles: number;
  /** Of all that need a person: those that are back from review, and those that a queue holds. */
  reviewed: number;
  toReview: number;
  /** Those of `toReview` that the table has a human label for already. The rest wait for one. */
  labelled: number;
}

/** Whether an item needs a person: the judges did not settle it, or contradicted themselves. */
export function needsPerson(
  { heard }: PanelVotes,
  inCycles: ReadonlySet<number>,
  item: number,
): boolean {
  return heard.vote[item] !== NOT_ASKED && (!isVote(heard.vote[item]) || inCycles.has(item));
}

/** Counts the ways in which items were settled, or not. */
export function countPanelVotes(
  judging: Judging,
  panel: PanelVotes,
  { byJudge, inCycles }: { byJudge: readonly Votes[]; inCycles: ReadonlySet<number> },
): PanelCounts {
  const { pairs, pairOfItem, judges } = judging;
  const [seats, ...others] = panel.members.filter((_, pair) => pairs[pair].isChosen)
    .sort((a, b) => b.length - a.length);
  const isShared = others.every((members) => members.every((judge, i) => judge === seats[i]));
  const counts: PanelCounts = {
    seats: isShared ? seats.map((judge) => judges[judge]) : null,
    byRule: 0,
    labelled: 0,
    undecided: 0,
    ...{ items: 0, agreed: 0, disagreed: 0, settledByThird: 0, threeWaySplits: 0 },
    ...{ awaitingThird: 0, unstable: 0, ungraded: 0, inCycles: 0, reviewed: 0, toReview: 0 },
  };
  panel.vote.forEach((vote, item) => {
    if (!pairs[pairOfItem[item]].isChosen) return;
    counts.items++;
    if (!isVote(vote)) counts[vote === UNGRADED ? "ungraded" : "unstable"]++;
    if (inCycles.has(item)) counts.inCycles++;
    if (needsPerson(panel, inCycles, item)) {
      const isBack = isReviewed(judging, item);
      counts[isBack ? "reviewed" : "toReview"]++;
      if (!isBack && isVote(judging.human[item])) counts.labelled++;
    }

    if (judging.rulings[item] !== NOT_ASKED) {
      counts.byRule++;
      return;
    }
    const members = panel.members[pairOfItem[item]];
    if (members.length !== 2 && members.length !== 3) return;
    const [first, second, third = NOT_ASKED] = members.map((judge) => byJudge[judge].vote[item]);
    const bothVoted = isVote(first) && isVote(second);
    counts[!bothVoted ? "undecided" : first === second ? "agreed" : "disagreed"]++;
    if (bothVoted && first === second) return;
    if (isVote(vote)) counts.settledByThird++;
    else if (bothVoted && isVote(third)) counts.threeWaySplits++;
    else if (third === NOT_ASKED && (isVote(first) || isVote(second))) counts.awaitingThird++;
  });
  return counts;
}
