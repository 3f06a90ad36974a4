import type { HoldoutOutlook } from "../../../results/init.ts";
import { familyShares } from "../../../stats/family_mean.ts";
import { smallestInteger } from "../../../stats/search.ts";
import { requiredFamilies, withPrior } from "../../../stats/sizing/sizing.ts";
import { DEVELOPMENT_SHARE, type TraceCase } from "./case_rows.ts";

/**
 * What `freeze` will ask of the holdout at the default alpha and power, before any result exists.
 */
export function holdoutOutlook(cases: readonly TraceCase[], margin: number): HoldoutOutlook {
  const effectiveFamilies = (partition: string): number => {
    const own = cases.filter((one) => one.bank === "core" && one.partition === partition);
    const sizes = [...Map.groupBy(own, ({ family }) => family).values()].map((all) => all.length);
    return own.length === 0 ? 0 : familyShares(sizes).effectiveFamilies;
  };
  const needed = (disagreement: number, developmentFamilies: number): number => {
    const variance = withPrior(disagreement, developmentFamilies);
    return requiredFamilies({ variance, margin, delta: 0, alpha: 0.05, power: 0.8 });
  };
  const toSample = (disagreement: number): number =>
    smallestInteger(
      (n) => n * (1 - DEVELOPMENT_SHARE) >= needed(disagreement, n * DEVELOPMENT_SHARE),
      2,
    );
  const families = Math.floor(effectiveFamilies("holdout") + 1e-9);
  return {
    families,
    isTooSmall: families < needed(0, effectiveFamilies("development")),
    fewestToSample: toSample(0),
    likelyToSample: toSample(0.1),
  };
}
