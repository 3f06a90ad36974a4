import { ParityError, quote } from "../core/error.ts";
import { itemsOf } from "../trials/codes.ts";
import type { Judging } from "./judging.ts";
import { panelVerdict } from "./panel.ts";
import { requireName } from "./require_name.ts";
import { isVote, NOT_ASKED, UNGRADED, UNSTABLE } from "./votes.ts";

/** Which systems and judges to use. */
export interface PanelOptions {
  /** The system in use. Default: the `incumbent` column, or side A. */
  incumbent?: string;
  /** The system that might replace it. Default: every one that was judged. */
  candidate?: string;
  /** The judges that decide: two, then the third. Default: all that judged the pair. */
  panel?: readonly string[];
}

/** The panel's say on every item. */
export interface PanelVotes {
  /** The members for each pair of systems, as places in the list of judges. */
  members: number[][];
  /** Per item: a vote, `UNSTABLE` with no majority, or `UNGRADED` if no member had a say. */
  votes: Int8Array;
  /** The same, with the label of a person who was sent the item in place of a missing vote. */
  settled: Int8Array;
}

/** Applies the panel rule to every item. */
export function panelVotesOf(judging: Judging, panel?: readonly string[]): PanelVotes {
  const { ballots, ballotsByItem: { items, starts }, pairOfItem, human, labelSource } = judging;
  const named = panel && namedMembers(judging, panel);
  const members = named ? judging.pairs.map(() => named) : judgesOfPairs(judging);
  const votes = new Int8Array(pairOfItem.length);
  for (let item = 0; item < votes.length; item++) {
    const seats = members[pairOfItem[item]];
    const given: (number | null)[] = seats.map(() => null);
    let hasSay = false;
    for (let at = starts[item]; at < starts[item + 1]; at++) {
      const [seat, vote] = [seats.indexOf(ballots.judge[items[at]]), ballots.vote[items[at]]];
      if (seat < 0) continue;
      hasSay ||= vote !== UNGRADED;
      if (isVote(vote)) given[seat] = vote;
    }
    votes[item] = panelVerdict(given) ?? (hasSay ? UNSTABLE : UNGRADED);
  }
  const settled = votes.map((vote, item) =>
    !isVote(vote) && labelSource[item] && isVote(human[item]) ? human[item] : vote
  );
  return { members, votes, settled };
}

/** One judge's vote on every item, or the vote in one order. */
export function judgeVotes(
  { ballots, ballotsByJudge, items }: Judging,
  judge: number,
  which: "vote" | "incumbentFirst" | "candidateFirst" = "vote",
): Int8Array {
  const votes = new Int8Array(items.count).fill(NOT_ASKED);
  for (const b of itemsOf(ballotsByJudge, judge)) votes[ballots.item[b]] = ballots[which][b];
  return votes;
}

function namedMembers({ judges }: Judging, panel: readonly string[]): number[] {
  const names = [panel].flat().map((name) => requireName(judges, name, "--panel", "judge"));
  if (names.length === 0) throw new ParityError("--panel needs at least one judge.");
  const twice = names.find((name, i) => names.indexOf(name) !== i);
  if (twice !== undefined) throw new ParityError(`--panel names ${quote(twice)} twice. Keep one.`);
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
