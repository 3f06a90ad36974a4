import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { bucketItems } from "../../table/codes.ts";
import type { Judging } from "../verdicts/judging.ts";
import { RANDOM, requireName } from "../verdicts/schema.ts";
import { isVote, NOT_ASKED, UNGRADED, UNSTABLE } from "../verdicts/votes.ts";
import { panelVerdict } from "./panel.ts";

/** Which systems and judges to use. */
export interface PanelOptions {
  /** The system in use. Default: the `incumbent` column, or side A. */
  incumbent?: string;
  /** The system that might replace it. Default: every one that was judged. */
  candidate?: string;
  /** The judges that decide: two, then the third. Default: all that judged the pair. */
  panel?: readonly string[];
}

/** What one judge, or the panel, said of every item: over all orders, and in each. */
export type Votes = Record<"vote" | "incumbentFirst" | "candidateFirst", Int8Array>;

/**
 * The panel's say. A vote is `UNSTABLE` with no majority, and `UNGRADED` if no member had a say.
 */
export interface PanelVotes extends Pick<Votes, "vote"> {
  /** The members for each pair of systems, as places in the list of judges. */
  members: number[][];
  /** Its votes without the items that a rule settled, which say nothing of the judges. */
  heard: Votes;
  /** Like `vote`, with the label of a person who was sent the item to settle it. */
  settled: Int8Array;
}

/** Applies the panel rule to every item. */
export function castPanelVotes(judging: Judging, panel?: readonly string[]): PanelVotes {
  const { human, labelSource, rulings } = judging;
  const named = panel && namedMembers(judging, panel);
  const members = named ? judging.pairs.map(() => named) : judgesOfPairs(judging);
  const heard = byOrder((which) => majorities(judging, members, judging.ballots[which]));
  const votes = heard.vote.map((vote, item) => vote === NOT_ASKED ? rulings[item] : vote);
  const settled = votes.map((vote, item) => {
    const wasOnlySampled = labelSource[item] === RANDOM && isVote(vote);
    return isReviewed(judging, item) && !wasOnlySampled ? human[item] : vote;
  });
  return { vote: votes, members, heard, settled };
}

/** Whether the item has come back from the review queue with a label. */
export function isReviewed({ labelSource, human }: Judging, item: number): boolean {
  return labelSource[item] !== 0 && isVote(human[item]);
}

/** One judge's votes on every item. It was not asked about those that a rule settled. */
export function judgeVotes(judging: Judging, judge: number): Votes {
  const { ballots, ballotsByJudge, items, rulings } = judging;
  const own = bucketItems(ballotsByJudge, judge);
  return byOrder((which) => {
    const votes = new Int8Array(items.count).fill(NOT_ASKED);
    for (let i = 0; i < own.length; i++) {
      const item = ballots.item[own[i]];
      if (rulings[item] === NOT_ASKED) votes[item] = ballots[which][own[i]];
    }
    return votes;
  });
}

function byOrder(make: (which: keyof Votes) => Int8Array): Votes {
  return {
    vote: make("vote"),
    incumbentFirst: make("incumbentFirst"),
    candidateFirst: make("candidateFirst"),
  };
}

function majorities(judging: Judging, members: number[][], cast: Int8Array): Int8Array {
  const { ballots, ballotsByItem: { items, starts }, pairOfItem, rulings } = judging;
  const votes = new Int8Array(pairOfItem.length).fill(NOT_ASKED);
  for (let item = 0; item < votes.length; item++) {
    if (rulings[item] !== NOT_ASKED) continue;
    const seats = members[pairOfItem[item]];
    const given: (number | null)[] = seats.map(() => null);
    let hasSay = false;
    for (let at = starts[item]; at < starts[item + 1]; at++) {
      const seat = seats.indexOf(ballots.judge[items[at]]);
      const vote = cast[items[at]];
      if (seat < 0 || vote === UNGRADED || vote === NOT_ASKED) continue;
      hasSay = true;
      if (isVote(vote)) given[seat] = vote;
    }
    votes[item] = panelVerdict(given) ?? (hasSay ? UNSTABLE : UNGRADED);
  }
  return votes;
}

function namedMembers({ judges }: Judging, panel: readonly string[]): number[] {
  const names = [panel].flat().map((name) => requireName(judges, name, option("panel"), "judge"));
  if (names.length === 0) {
    throw new ParityError("missing_option", `${option("panel")} needs at least one judge.`);
  }
  const twice = names.find((name, i) => names.indexOf(name) !== i);
  if (twice !== undefined) {
    throw new ParityError(
      "invalid_option",
      `${option("panel")} names ${quote(twice)} twice. Keep one.`,
      { twice },
    );
  }
  return names.map((name) => judges.indexOf(name));
}

/** Those with the most verdicts come first, so a judge who only breaks ties is the third. */
function judgesOfPairs({ pairs, ballots, pairOfItem }: Judging): number[][] {
  const counts = pairs.map(() => new Map<number, number>());
  ballots.judge.forEach((judge, b) => {
    const ofPair = counts[pairOfItem[ballots.item[b]]];
    ofPair.set(judge, (ofPair.get(judge) ?? 0) + 1);
  });
  return counts.map((of) => [...of.keys()].sort((a, b) => of.get(b)! - of.get(a)! || a - b));
}
