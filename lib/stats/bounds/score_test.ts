import type { FamilyShares } from "../family_mean.ts";

/** Family differences on [-1, 1], seen from one side. */
export interface ScoreTestInput {
  values: ArrayLike<number>;
  families: FamilyShares;
  /** The weighted mean of `values`. */
  mean: number;
  critical: number;
  /** 1 tests the values as they are; -1 tests their negatives, for an upper bound. */
  side: 1 | -1;
}

/**
 * Do the data show that the true mean is above `mu`?
 *
 * A score test whose variance comes from the most likely distribution on [-1, 1] with mean `mu`.
 * That distribution may put mass on -1 although none was seen, which is what keeps a small, clean
 * sample from passing. On pass/fail data with a normal critical value it is Tango's (1998) test.
 */
export function scoreTestRejects(input: ScoreTestInput, mu: number): boolean {
  const { values, families: { shares, effectiveFamilies }, critical, side } = input;
  const mean = side * input.mean;
  if (mean <= mu) return false;

  const lambda = critical ** 2 / (mean - mu);
  const couldHideTotalFailures = lambda * (1 + mu) >= effectiveFamilies;
  if (couldHideTotalFailures) return false;

  let slope = 0;
  for (let g = 0; g < shares.length; g++) {
    const y = shares[g] * (side * values[g] - mu);
    const denominator = 1 + lambda * y;
    if (denominator <= 0) return false;
    slope += y / denominator;
  }
  return slope > 0;
}
