import { shareBounds } from "./bounds.ts";
import type { FamilyValues } from "../family_mean.ts";

/**
 * Bounds on the SD of differences on [-1, 1], from the family means of their squares.
 *
 * The chi-square interval assumes normal differences, which scores are not, and collapses to 0 on
 * a run of ties. The mean square lies on [0, 1], so the kit's own bound applies to it, and allows
 * for total disagreements that were not seen.
 */
export function sdBounds(
  squares: FamilyValues,
  sample: { mean: number; cases: number },
  alpha: number,
): { lower: number; upper: number } {
  const { lower, upper } = shareBounds(squares, alpha);
  const toSd = (meanSquare: number): number =>
    Math.sqrt(Math.max(0, meanSquare - sample.mean ** 2) * sample.cases / (sample.cases - 1));
  return { lower: toSd(lower), upper: toSd(upper) };
}
