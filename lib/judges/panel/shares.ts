import { testParity } from "../../analysis/compare/non_inferiority.ts";
import { orNull } from "../../core/result.ts";
import { shareBounds } from "../../stats/bounds/bounds.ts";
import type { Group } from "../../trials/scoring/groups.ts";
import {
  caseMeans,
  type Estimate,
  estimateMean,
  itemsIn,
  type VerdictLayout,
} from "../verdicts/layout.ts";
import { VERDICT_SCALE } from "../verdicts/schema.ts";
import {
  isVote,
  type Judged,
  NOT_ASKED,
  UNGRADED,
  UNSTABLE,
  voteOrNaN,
} from "../verdicts/votes.ts";

/** Where the judged difference lies. None of these is a finding about the systems themselves. */
export type AsJudged = "within_margin" | "beyond_margin" | "inconclusive";

/** One judge's verdicts, or the panel's, on one group of cases. */
export interface Shares {
  /** Cases with a verdict, and the families that they come from. */
  cases: number;
  families: number;
  /** Verdicts of each kind. For single answers these are accept, abstain and reject. */
  better: number;
  same: number;
  worse: number;
  /** Left out of the shares: the verdict changed with the order, or the panel had no majority. */
  unstable: number;
  ungraded: number;
  betterShare: Estimate;
  sameShare: Estimate;
  worseShare: Estimate;
  /** The share better, plus half the share the same. Single answers have none of what follows. */
  winRate: number | null;
  winRateSe: number | null;
  /** The share better minus the share worse. */
  difference: number | null;
  lower: number | null;
  upper: number | null;
  /** The lower bound with every unstable and ungraded verdict counted as worse. */
  worstCaseBound: number | null;
  asJudged: AsJudged | null;
  /** Verdicts alone never show that a candidate is non-inferior. */
  result: "as_judged";
  reason: string | null;
}

const AS_JUDGED = {
  non_inferior: "within_margin",
  inferior: "beyond_margin",
  inconclusive: "inconclusive",
} as const;

const NO_VERDICT = "no case has a settled verdict";

/**
 * A function from a group of cases to the shares of these votes; `undefined` if none was asked for.
 */
export function voteShares(
  votes: Int8Array,
  layout: VerdictLayout,
  { judged, margin, alpha }: { judged: Judged; margin: number; alpha: number },
): (group: Group) => Shares | undefined {
  const [worse, same, better] = [-1, 0, 1].map((kind) =>
    caseMeans(layout, (item) => isVote(votes[item]) ? Number(votes[item] === kind) : NaN)
  );
  const difference = caseMeans(layout, (item) => voteOrNaN(votes[item]));
  const worstDifference = votes.includes(UNSTABLE) || votes.includes(UNGRADED)
    ? caseMeans(layout, (i) => isVote(votes[i]) ? votes[i] : votes[i] === NOT_ASKED ? NaN : -1)
    : difference;

  return (group) => {
    const items = itemsIn(layout, group);
    const counted = (code: number): number =>
      items.reduce((total, item) => total + Number(votes[item] === code), 0);
    if (counted(NOT_ASKED) === items.length) return undefined;
    const share = (perCase: Float64Array): Estimate =>
      estimateMean(perCase, group, { bounds: shareBounds, alpha, reason: NO_VERDICT });
    const settings = { ...VERDICT_SCALE, margin, alpha };
    const { test, bounds } = testParity({ difference, worstDifference }, group, settings);
    const compared = <T>(value: T): T | null => judged === "single" ? null : value;
    return {
      cases: test.cases,
      families: test.families,
      better: counted(1),
      same: counted(0),
      worse: counted(-1),
      unstable: counted(UNSTABLE),
      ungraded: counted(UNGRADED),
      betterShare: share(better),
      sameShare: share(same),
      worseShare: share(worse),
      winRate: compared(orNull((1 + bounds.mean) / 2)),
      winRateSe: compared(orNull(bounds.se / 2)),
      difference: compared(test.difference),
      lower: compared(test.lower),
      upper: compared(test.upper),
      worstCaseBound: compared(test.worstCaseBound),
      asJudged: compared(AS_JUDGED[test.result]),
      result: "as_judged",
      reason: judged === "single"
        ? "single answers are not compared"
        : test.cases === 0
        ? NO_VERDICT
        : test.result === "inconclusive" && bounds.safeLower > -margin
        ? "it would not be within the margin if the unsettled verdicts were worse"
        : test.reason,
    };
  };
}
