import { orNull } from "../core/result.ts";
import { costRatio, type FamilySpend } from "../stats/cost_ratio.ts";
import { sum } from "../stats/descriptive.ts";
import { type ByArm, byArm } from "../trials/arms.ts";
import type { Group } from "../trials/groups.ts";

/** The candidate's spend per accepted task over the incumbent's. Bounds are one-sided at alpha. */
export interface SpendRatio {
  families: number;
  incumbent: number | null;
  candidate: number | null;
  ratio: number | null;
  lower: number | null;
  upper: number | null;
  /** Candidate minus incumbent. Claims rest on the ratio, whose interval covers better. */
  difference: number | null;
  differenceLower: number | null;
  differenceUpper: number | null;
  /** The costliest family's share of the candidate's spend. No interval survives rare runaways. */
  costliestFamilyShare: number | null;
  /** Why there is no ratio, or no bounds. */
  reason: string | null;
}

/**
 * Compares what an accepted task takes in each arm, in dollars or in minutes, over the cases that
 * both attempted. `unknown` says why the inputs are incomplete, if they are: then nothing is claimed.
 */
export function spendRatio(
  perCase: ByArm<{ spend: ArrayLike<number>; accepted: ArrayLike<number> }>,
  group: Group,
  { alpha, unknown = null }: { alpha: number; unknown?: string | null },
): SpendRatio {
  const arms = byArm((arm): FamilySpend => ({
    cost: familySums(perCase[arm].spend, group),
    accepted: familySums(perCase[arm].accepted, group),
  }));
  const found = costRatio(arms, alpha);
  const known = (value: number): number | null => unknown ? null : orNull(value);
  let costliest = 0;
  for (let g = 0; g < group.families; g++) costliest = Math.max(costliest, arms.candidate.cost[g]);
  return {
    families: group.families,
    incumbent: known(found.incumbent),
    candidate: known(found.candidate),
    ratio: known(found.ratio),
    lower: known(found.lower),
    upper: known(found.upper),
    difference: known(found.candidate - found.incumbent),
    differenceLower: known(found.differenceLower),
    differenceUpper: known(found.differenceUpper),
    costliestFamilyShare: known(costliest / sum(arms.candidate.cost)),
    reason: unknown ?? reasonFor(found),
  };
}

function familySums(
  perCase: ArrayLike<number>,
  { cases, familyOf, families }: Group,
): Float64Array {
  const sums = new Float64Array(families);
  for (let i = 0; i < cases.length; i++) sums[familyOf[i]] += perCase[cases[i]];
  return sums;
}

function reasonFor(found: ReturnType<typeof costRatio>): string | null {
  if (Number.isNaN(found.incumbent)) return "the incumbent had no accepted task";
  if (Number.isNaN(found.candidate)) return "the candidate had no accepted task";
  if (found.incumbent === 0) return "the incumbent spent nothing";
  return Number.isNaN(found.upper) ? "too few families to bound the ratio" : null;
}
