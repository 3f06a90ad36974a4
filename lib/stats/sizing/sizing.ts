import { normalCdf, normalQuantile, tQuantile } from "../distributions.ts";
import { familyShares, type FamilyValues } from "../family_mean.ts";
import { bisect, smallestInteger } from "../search.ts";

/** A planned test, with scores put on [0, 1] and higher being better. */
export interface SizePlan {
  /** Of one family's mean difference. */
  variance: number;
  margin: number;
  /** The assumed true difference; above `-margin`. */
  delta: number;
  alpha: number;
  power: number;
}

/**
 * The variance to plan with, from development families. The differences are not centred, because a
 * proxy run's mean is not to be trusted.
 */
export function planningVariance({ values, weights }: FamilyValues): number {
  let squares = 0;
  let squaredWeights = 0;
  for (let g = 0; g < values.length; g++) {
    squares += (weights[g] * values[g]) ** 2;
    squaredWeights += weights[g] ** 2;
  }
  return withPrior(squares / squaredWeights, familyShares(weights).effectiveFamilies);
}

/** Adds half a family of total disagreement, so that a run of ties never sizes a holdout at 0. */
export function withPrior(variance: number, effectiveFamilies: number): number {
  return (effectiveFamilies * variance + 0.5) / (effectiveFamilies + 0.5);
}

/**
 * The effective families that give the kit's bound the planned power: the sample size of the score
 * test, for the least favourable distribution on [-1, 1] with this variance.
 */
export function requiredFamilies(plan: SizePlan): number {
  const { atMargin, atTruth } = spreads(plan);
  const reach = normalQuantile(plan.power) * atTruth;
  const needed = (critical: number): number =>
    ((critical * atMargin + reach) / (plan.margin + plan.delta)) ** 2;
  return smallestInteger((n) => n >= needed(tQuantile(1 - plan.alpha, n - 1)), 2);
}

/** The power that the same formula gives `n` effective families. */
export function powerAt(n: number, plan: Omit<SizePlan, "power">): number {
  if (n < 2) return 0;
  const { atMargin, atTruth } = spreads(plan);
  const slack = Math.sqrt(n) * (plan.margin + plan.delta) -
    tQuantile(1 - plan.alpha, n - 1) * atMargin;
  return atTruth === 0 ? Number(slack >= 0) : normalCdf(slack / atTruth);
}

/** The smallest margin that `n` effective families show with the planned power; NaN if none. */
export function smallestMargin(n: number, plan: Omit<SizePlan, "margin">): number {
  const isEnough = (margin: number): boolean => powerAt(n, { ...plan, margin }) >= plan.power;
  return isEnough(1) ? bisect(isEnough, 1, Math.max(0, -plan.delta), 1e-9) : NaN;
}

/** Real families that carry `effective` families, when one real family counts as `efficiency`. */
export function realFamilies(effective: number, efficiency: number): number {
  return Math.ceil(effective / efficiency - 1e-9);
}

/** The normal-theory sample size. About half of the plans made with it miss their power. */
export function textbookPairs({ variance, margin, delta, alpha, power }: SizePlan): number {
  const z = normalQuantile(1 - alpha) + normalQuantile(power);
  return Math.max(0, Math.ceil(z ** 2 * variance / (margin + delta) ** 2 - 1e-9));
}

/** The SD of one difference if the candidate were a full margin worse, and as assumed. */
function spreads(plan: Omit<SizePlan, "power">): { atMargin: number; atTruth: number } {
  const { variance, margin, delta } = plan;
  const disagreement = Math.min(1, Math.max(variance + delta ** 2, Math.abs(delta)));
  const b = disagreement + (2 - delta) * margin;
  const discriminant = b ** 2 - 4 * (disagreement - delta) * margin * (1 + margin);
  const lossRate = (b + Math.sqrt(Math.max(0, discriminant))) / 4;
  return {
    atMargin: Math.sqrt(Math.max(0, 2 * lossRate - margin * (1 + margin))),
    atTruth: Math.sqrt(disagreement - delta ** 2),
  };
}
