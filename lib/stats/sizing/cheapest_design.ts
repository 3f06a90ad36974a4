import { realFamilies, requiredFamilies, type SizePlan, withPrior } from "./sizing.ts";
import type { VarianceComponents } from "./variance_components.ts";

/** Dollars to write one case, to write one wording, and to run one trial in both arms. */
export interface DesignCosts {
  case: number;
  variant: number;
  pairedTrial: number;
}

/** How many of each a family has. */
export interface FamilyShape {
  casesPerFamily: number;
  variantsPerCase: number;
  trialsPerVariant: number;
}

/** A holdout that reaches the planned power. */
export interface Design {
  families: number;
  cases: number;
  variants: number;
  repeats: number;
  /** In both arms together. */
  trials: number;
  dollars: number;
}

/** What a development run showed. */
export interface DevelopmentNoise extends FamilyShape {
  components: VarianceComponents;
  families: number;
  effectiveFamilies: number;
}

const ONE_TO_TWELVE = Array.from({ length: 12 }, (_, i) => i + 1);

/**
 * The cheapest mix of cases, wordings and repeats that reaches the plan's power. A level that the
 * development run could not estimate keeps its count. The components are noisy, so this is advice.
 */
export function cheapestDesign(
  noise: DevelopmentNoise,
  plan: Omit<SizePlan, "variance">,
  costs: DesignCosts,
): Design {
  const { variant, trial } = noise.components;
  const variantCounts = variant === null ? [Math.round(noise.variantsPerCase)] : ONE_TO_TWELVE;
  const repeatCounts = trial === null ? [Math.round(noise.trialsPerVariant)] : ONE_TO_TWELVE;
  return variantCounts
    .flatMap((variants) => repeatCounts.map((repeats) => ({ variants, repeats })))
    .map((mix) => sizeDesign(noise, mix, plan, costs))
    .reduce((best, design) => design.dollars < best.dollars ? design : best);
}

function sizeDesign(
  noise: DevelopmentNoise,
  { variants, repeats }: { variants: number; repeats: number },
  plan: Omit<SizePlan, "variance">,
  costs: DesignCosts,
): Design {
  const part = (level: keyof VarianceComponents): number =>
    Math.max(0, noise.components[level] ?? 0);
  const k = noise.casesPerFamily;
  const familyVariance = part("family") + part("case") / k + part("variant") / (k * variants) +
    part("trial") / (k * variants * repeats);
  const variance = withPrior(familyVariance, noise.effectiveFamilies);
  const efficiency = noise.effectiveFamilies / noise.families;
  const families = realFamilies(requiredFamilies({ ...plan, variance }), efficiency);
  const cases = Math.ceil(families * k - 1e-9);
  const perCase = costs.case + variants * (costs.variant + repeats * costs.pairedTrial);
  const trials = 2 * cases * variants * repeats;
  return { families, cases, variants, repeats, trials, dollars: cases * perCase };
}
