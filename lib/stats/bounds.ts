import { tQuantile } from "./distributions.ts";
import { familyMean, type FamilyShares, familyShares, type FamilyValues } from "./family_mean.ts";
import { type ScoreTestInput, scoreTestRejects } from "./score_test.ts";
import { bisect } from "./search.ts";

/** A mean with one-sided bounds. With fewer than two families the bounds are NaN. */
export interface Bounds {
  mean: number;
  se: number;
  df: number;
  lower: number;
  upper: number;
  families: number;
  effectiveFamilies: number;
  largestShare: number;
}

/**
 * The mean of family differences on [-1, 1], with a lower and an upper bound, each one-sided at
 * `alpha`.
 *
 * The score test is too generous on right-skewed differences and t on left-skewed ones, so each
 * bound is the more cautious of the two. The error rate is measured, not proved: see
 * docs/methods.md.
 */
export function differenceBounds({ values, weights }: FamilyValues, alpha: number): Bounds {
  const families = familyShares(weights);
  const { mean, se } = familyMean(values, families.shares);
  const { df, effectiveFamilies, largestShare } = families;
  const known = { mean, se, df, families: values.length, effectiveFamilies, largestShare };
  if (values.length < 2) return { ...known, lower: NaN, upper: NaN };

  const test = { values, families, mean, critical: tQuantile(1 - alpha, df) };
  return {
    ...known,
    lower: lowerBound({ ...test, side: 1 }, se),
    upper: -lowerBound({ ...test, side: -1 }, se),
  };
}

/** The same bounds for a mean of values on [0, 1], such as a pass rate. */
export function shareBounds({ values, weights }: FamilyValues, alpha: number): Bounds {
  const stretched = Float64Array.from(values).map((share) => 2 * share - 1);
  const bounds = differenceBounds({ values: stretched, weights }, alpha);
  const [mean, lower, upper] = [bounds.mean, bounds.lower, bounds.upper].map((x) => (x + 1) / 2);
  return { ...bounds, mean, lower, upper, se: bounds.se / 2 };
}

/**
 * Whether the lower bound is above `mu`, in one pass with no root finding: for simulations, which
 * keep the family sizes and the critical value from draw to draw.
 */
export function isShownAbove(
  values: ArrayLike<number>,
  design: { families: FamilyShares; critical: number },
  mu: number,
): boolean {
  const { families, critical } = design;
  const { mean, se } = familyMean(values, families.shares);
  return mean - critical * se > mu &&
    scoreTestRejects({ values, families, mean, critical, side: 1 }, mu);
}

function lowerBound(test: ScoreTestInput, se: number): number {
  const tBound = test.side * test.mean - test.critical * se;
  const rejects = (mu: number): boolean => scoreTestRejects(test, mu);
  if (tBound <= -1) return -1;
  if (rejects(tBound)) return tBound;

  // The two bounds are close in large samples, so a widening bracket saves passes over the data.
  let step = 1 / test.families.effectiveFamilies;
  while (tBound - step > -1 && !rejects(tBound - step)) step *= 4;
  return bisect(rejects, Math.max(-1, tBound - step), tBound);
}
