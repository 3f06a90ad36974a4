import { orNull } from "../../core/result.ts";
import { differenceBounds, shareBounds } from "../../stats/bounds/bounds.ts";
import { cohenKappa } from "../../stats/kappa.ts";
import type { Group } from "../../trials/scoring/groups.ts";
import { firstWins, flipped, type ItemValue, leaning } from "./biases.ts";
import { measureAgreement } from "./grader_agreement.ts";
import type { Judging } from "../verdicts/judging.ts";
import type { Votes } from "../panel/votes.ts";
import {
  caseMeans,
  type Estimate,
  estimateMean,
  itemsIn,
  type VerdictLayout,
} from "../verdicts/layout.ts";
import { isVote, NOT_ASKED, UNSTABLE, voteOrNaN } from "../verdicts/votes.ts";

/** How far one judge, or the panel, can be trusted on one group of cases. */
export interface JudgeRow {
  name: string;
  judge: string;
  /** Items that it was asked about. */
  asked: number;
  /** Items graded in both orders: those with one verdict, and those with two. */
  swapped: number;
  consistent: number;
  flips: number;
  flipRate: Estimate;
  /** How often the answer shown first wins, and the longer one. A tie counts half; 0.5 is even. */
  firstWins: Estimate;
  longerWins: Estimate;
  /** How much more often than with people the longer answer wins, on the same items. */
  longerGain: Estimate;
  /** The same for its own provider's answer, against people or else neutral judges. */
  ownProviderGain: Estimate;
  /**
   * Distinct cases with a human label that it graded, that it matched, and that it left ungraded.
   */
  labelled: number;
  agreed: number;
  ungraded: number;
  agreement: Estimate;
  /** Matches in each order on its own; `null` if it never saw that order. */
  agreedIncumbentFirst: number | null;
  agreedCandidateFirst: number | null;
  /** Cohen's kappa, and with linear weights over the steady verdicts. `null` when undefined. */
  kappa: number | null;
  weightedKappa: number | null;
  /** How often it passes what people found worse or rejected: the error that hides harm. */
  missedLosses: Estimate;
}

/** What is the same for every judge. */
export interface JudgeContext {
  judging: Judging;
  layout: VerdictLayout;
  alpha: number;
  longerSide: Float64Array;
}

const NO_LABELS = "no human labels";

/** One judge's rows, for each of these groups in which it was asked anything. */
export function judgeRows(
  { judging, layout, alpha, longerSide }: JudgeContext,
  { judge, votes, ownGain }: { judge: string; votes: Votes; ownGain: ItemValue },
  groups: readonly Group[],
): JudgeRow[] {
  const { human, judged } = judging;
  const { vote } = votes;
  const flip = flipped(votes);
  const lean = leaning(votes);
  const measure = (value: ItemValue, reason: string, bounds = shareBounds) => {
    const perCase = caseMeans(layout, value);
    return (group: Group): Estimate => estimateMean(perCase, group, { bounds, alpha, reason });
  };
  const flipRate = measure(flip, "no answers were judged in both orders");
  const first = measure(firstWins(votes), "the order was neither swapped nor dealt evenly");
  const longer = measure((i) => (1 + longerSide[i] * lean(i)) / 2, "no answer lengths differ");
  const longerGain = measure(
    (i) => longerSide[i] * (lean(i) - voteOrNaN(human[i])) / 2,
    "it needs answer lengths and human labels",
    differenceBounds,
  );
  const own = measure(
    ownGain,
    "no answer of its own provider has a human label or a neutral judge",
    differenceBounds,
  );
  const hasSay = (item: number): boolean => isVote(vote[item]) || vote[item] === UNSTABLE;
  const agreement = measure(
    (i) => isVote(human[i]) && hasSay(i) ? Number(vote[i] === human[i]) : NaN,
    NO_LABELS,
  );
  const passes = (item: number): boolean =>
    vote[item] === 1 || (vote[item] === 0 && judged === "side_by_side");
  const missedLosses = measure(
    (i) => human[i] === -1 && hasSay(i) ? Number(passes(i)) : NaN,
    "people found no answer worse",
  );

  return groups.flatMap((group): JudgeRow[] => {
    const items = itemsIn(layout, group).filter((item) => vote[item] !== NOT_ASKED);
    if (items.length === 0) return [];
    const [consistent, flips] = [0, 1].map((value) =>
      items.filter((i) => flip(i) === value).length
    );
    const { cases, agreed, ungraded, kappa, counts } = measureAgreement(judging, vote, items);
    const agreedIn = (order: Int8Array): number | null =>
      cases > 0 && items.some((item) => isVote(order[item]))
        ? measureAgreement(judging, order, items).agreed
        : null;
    return [{
      name: group.name,
      judge,
      asked: items.length,
      swapped: consistent + flips,
      consistent,
      flips,
      flipRate: flipRate(group),
      firstWins: first(group),
      longerWins: longer(group),
      longerGain: longerGain(group),
      ownProviderGain: own(group),
      labelled: cases,
      agreed,
      ungraded,
      agreement: agreement(group),
      agreedIncumbentFirst: agreedIn(votes.incumbentFirst),
      agreedCandidateFirst: agreedIn(votes.candidateFirst),
      kappa,
      weightedKappa: orNull(cohenKappa(counts.map((row) => row.slice(0, 3)), "linear")),
      missedLosses: missedLosses(group),
    }];
  });
}
