import { mean, sampleVariance } from "../descriptive.ts";
import { tQuantile } from "../distributions.ts";

/**
 * The textbook one-sided t bounds on the mean of paired differences. They are shown beside the
 * kit's own bounds and decide nothing: in small samples they pass worse candidates far too often.
 */
export function pairedT(
  differences: ArrayLike<number>,
  alpha: number,
): { mean: number; se: number; lower: number; upper: number } {
  const n = differences.length;
  const centre = mean(differences);
  const se = Math.sqrt(sampleVariance(differences) / n);
  const reach = n < 2 ? NaN : tQuantile(1 - alpha, n - 1) * se;
  return { mean: centre, se, lower: centre - reach, upper: centre + reach };
}
