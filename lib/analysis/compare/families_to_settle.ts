import type { Bounds } from "../../stats/bounds/bounds.ts";
import type { FamilyValues } from "../../stats/family_mean.ts";
import { planningVariance, realFamilies, requiredFamilies } from "../../stats/sizing/sizing.ts";

/** Past this, the honest answer is that the difference is too close to the margin to settle. */
const MOST_FAMILIES = 1e6;

/**
 * About how many families in all would settle an inconclusive row, four times in five, if the true
 * difference is the observed one. `margin` is in quality.
 */
export function familiesToSettle(
  { families, bounds }: { families: FamilyValues; bounds: Bounds },
  { margin, alpha }: { margin: number; alpha: number },
): number | null {
  if (bounds.families < 2 || Math.abs(bounds.mean + margin) < 1e-9) return null;
  const centred = Float64Array.from(families.values).map((value) => value - bounds.mean);
  const variance = planningVariance({ values: centred, weights: families.weights });
  // Showing "worse than the margin" is the same test on the negated differences.
  const side = bounds.mean > -margin ? 1 : -1;
  const plan = { variance, margin: side * margin, delta: side * bounds.mean, alpha, power: 0.8 };
  const needed = realFamilies(requiredFamilies(plan), bounds.effectiveFamilies / bounds.families);
  return needed > MOST_FAMILIES ? null : Math.max(needed, bounds.families + 1);
}
