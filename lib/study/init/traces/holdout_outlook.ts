import { USUAL_STAGES } from "../../../analysis/size/effort.ts";
import { sizeRow } from "../../../analysis/size/plan.ts";
import type { HoldoutOutlook } from "../../../results/init.ts";
import { familyShares } from "../../../stats/family_mean.ts";
import { smallestInteger } from "../../../stats/search.ts";
import { withPrior } from "../../../stats/sizing/sizing.ts";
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
    const goal = { margin, delta: 0, alpha: 0.05, power: 0.8, rows: 1, stages: USUAL_STAGES };
    return sizeRow({ variance, textbookVariance: variance, efficiency: 1 }, goal).families;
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
