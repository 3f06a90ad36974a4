import {
  type Differences,
  parityResult,
  type ParityTest,
  type TestSettings,
} from "../../analysis/compare/non_inferiority.ts";
import { orNull } from "../../core/result.ts";
import { type CorrectedMean, correctedMean } from "../../judges/trust/corrected_mean.ts";
import { differenceBounds } from "../../stats/bounds/bounds.ts";
import { familyShares } from "../../stats/family_mean.ts";
import { familyMeans, familySizes, type Group } from "../../trials/scoring/groups.ts";
import type { LabelEvidence } from "./evidence.ts";

/**
 * A row's test where a panel judged every case and people labelled a random sample. It counts lost
 * trials against the claim, as the labels' own test does.
 */
export function testCorrected(
  differences: Differences,
  group: Group,
  settings: TestSettings & { panel: NonNullable<LabelEvidence["panel"]> },
): ParityTest {
  const { panel, margin, alpha } = settings;
  const onSample = (values: ArrayLike<number>): Float64Array =>
    Float64Array.from(values, (value, c) => panel.drawn[c] ? value : NaN);
  const corrected = (values: ArrayLike<number>): CorrectedMean => {
    const label = onSample(values);
    return correctedMean(
      {
        predicted: Float64Array.from(panel.verdict),
        label,
        predictedOfLabel: label.map((value, c) => Number.isNaN(value) ? NaN : panel.verdict[c]),
      },
      group,
      alpha,
    );
  };
  const found = corrected(differences.difference);
  const worst = differences.worstDifference === differences.difference
    ? found
    : corrected(differences.worstDifference);
  const safeLower = Math.min(found.lower, worst.lower);
  const result = parityResult({ safeLower, safeUpper: found.upper }, margin);
  const { effectiveFamilies, largestShare } = familyShares(familySizes(group));
  return {
    cases: group.cases.length,
    families: group.families,
    effectiveFamilies,
    largestFamilyShare: largestShare,
    difference: orNull(found.mean),
    se: null,
    lower: orNull(found.lower),
    upper: orNull(found.upper),
    worstCaseBound: orNull(safeLower),
    passesAtMargin: orNull(Math.max(0, -safeLower)),
    result,
    // A panel cannot show parity alone, but what it sees of a loss must not go unheard.
    mayHideLoss: result === "inconclusive" &&
      (worst.upper < -margin ||
        differenceBounds(familyMeans(panel.verdict, group), alpha).safeUpper < -margin),
    reason: Number.isNaN(found.lower) ? "too few of its cases are in the labelled sample" : null,
  };
}
