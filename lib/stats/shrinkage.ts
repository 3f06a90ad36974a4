import { sum } from "./descriptive.ts";
import type { FamilyValues } from "./family_mean.ts";

/**
 * Each group's mean, pulled toward the mean of all by as much as it could be noise (empirical
 * Bayes, with DerSimonian and Laird's estimate of the spread between groups). The noise is the
 * spread of families within groups. If the groups differ no more than that, all get the same mean.
 */
export function shrunkMeans(groups: readonly FamilyValues[]): Float64Array {
  let squares = 0;
  let df = 0;
  const stats = groups.map(({ values, weights }) => {
    let total = 0;
    let squaredWeights = 0;
    for (let f = 0; f < values.length; f++) {
      total += weights[f] * values[f];
      squaredWeights += weights[f] ** 2;
    }
    const cases = sum(weights);
    const mean = total / cases;
    for (let f = 0; f < values.length; f++) squares += (values[f] - mean) ** 2;
    df += values.length - 1;
    return { mean, cases, families: cases ** 2 / squaredWeights };
  });
  const total = (of: (group: typeof stats[0]) => number): number => sum(stats.map(of));
  const overall = total((g) => g.cases * g.mean) / total((g) => g.cases);
  if (df === 0 || groups.length < 2) return new Float64Array(groups.length).fill(overall);

  const within = squares / df;
  const families = total((g) => g.families);
  const centre = total((g) => g.families * g.mean) / families;
  const excess = total((g) => g.families * (g.mean - centre) ** 2) - (groups.length - 1) * within;
  const between = excess / (families - total((g) => g.families ** 2) / families);
  // The threshold keeps rounding in equal values, such as a flat price, from looking like a spread.
  if (between <= 1e-20 * overall ** 2) return new Float64Array(groups.length).fill(overall);
  return Float64Array.from(
    stats,
    ({ mean, families }) => overall + (mean - overall) * between / (between + within / families),
  );
}
