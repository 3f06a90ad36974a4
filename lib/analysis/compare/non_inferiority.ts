import { orNull } from "../../core/result.ts";
import { type Bounds, differenceBounds } from "../../stats/bounds/bounds.ts";
import { sum } from "../../stats/descriptive.ts";
import type { FamilyValues } from "../../stats/family_mean.ts";
import { planningVariance, realFamilies, requiredFamilies } from "../../stats/sizing/sizing.ts";
import { familyMeans, type Group } from "../../trials/scoring/groups.ts";
import {
  rangeWidth,
  type Scale,
  toScoreBounds,
  toScoreDifference,
} from "../../trials/scoring/scale.ts";

/** What the bounds say about the margin. */
export type ParityResult = "non_inferior" | "inferior" | "inconclusive";

/** The test of one row. Differences are candidate minus incumbent, in score units. */
export interface ParityTest {
  /** Paired cases, and the families that they come from. */
  cases: number;
  families: number;
  effectiveFamilies: number;
  largestFamilyShare: number;
  difference: number | null;
  /** Clustered by family. */
  se: number | null;
  /** Each one-sided at alpha. */
  lower: number | null;
  upper: number | null;
  /**
   * The bound on the harmful side that decides: with untrusted trials against the claim, and
   * allowing for failures that a few large families could hide.
   */
  worstCaseBound: number | null;
  /** The row is non-inferior at any margin above this. */
  passesAtMargin: number | null;
  result: ParityResult;
  /** It is not shown inferior, but would be with the untrusted trials counted against it. */
  mayHideLoss: boolean;
  /** Why there are no bounds, or why bounds that clear the margin are not enough. */
  reason: string | null;
}

/** Means of the same scores in another order can differ by rounding. */
export const TIE = 1e-12;

/** Whether a case's difference in quality is a loss for the candidate. */
export function isLoss(difference: number): boolean {
  return difference < -TIE;
}

/** What `mayHideLoss` means, said of a candidate. */
export const MAY_HIDE_LOSS =
  "is worse by more than the margin once the trials with no trusted score count against it";

/** Per-case differences in quality; NaN where a case does not pair. */
export interface Differences {
  difference: ArrayLike<number>;
  worstDifference: ArrayLike<number>;
  /** Why these scores cannot show parity, however they come out. */
  flaw?: string | null;
}

/** The test's margin, in score units, and its one-sided alpha. */
export interface TestSettings extends Scale {
  margin: number;
  alpha: number;
  /** The scores are judges' verdicts, whose errors hide differences: no row can pass. */
  asJudged?: boolean;
}

/**
 * Tests one group of cases against the margin. It is non-inferior only if it stays so with the
 * untrusted trials counted against it: failures may hide among them.
 */
export function testParity(
  differences: Differences,
  group: Group,
  settings: TestSettings,
): { test: ParityTest; bounds: Bounds; worst: Bounds; families: FamilyValues } {
  const { alpha } = settings;
  const margin = settings.margin / rangeWidth(settings);
  const families = familyMeans(differences.difference, group);
  const bounds = differenceBounds(families, alpha);
  const worst = differences.worstDifference === differences.difference
    ? bounds
    : differenceBounds(familyMeans(differences.worstDifference, group), alpha);
  const safeLower = Math.min(bounds.safeLower, worst.safeLower);
  const { lower, upper } = toScoreBounds(bounds, settings);

  const canPass = !settings.asJudged && !differences.flaw;
  const result = parityResult({ ...bounds, safeLower: canPass ? safeLower : -1 }, margin);
  const test: ParityTest = {
    cases: sum(families.weights),
    families: bounds.families,
    effectiveFamilies: bounds.effectiveFamilies,
    largestFamilyShare: bounds.largestShare,
    difference: orNull(toScoreDifference(bounds.mean, settings)),
    se: orNull(bounds.se * rangeWidth(settings)),
    lower: orNull(lower),
    upper: orNull(upper),
    worstCaseBound: orNull(toScoreDifference(safeLower, settings)),
    passesAtMargin: orNull(Math.max(0, -safeLower) * rangeWidth(settings)),
    result,
    mayHideLoss: result === "inconclusive" && worst.safeUpper < -margin,
    reason: result === "inconclusive"
      ? (bounds.families > 1 && differences.flaw) || reasonFor(bounds, { margin, safeLower })
      : null,
  };
  return { test, bounds, worst, families };
}

/** What safe bounds say about a margin, all in quality. Unknown bounds say nothing. */
export function parityResult(
  { safeLower, safeUpper }: Pick<Bounds, "safeLower" | "safeUpper">,
  margin: number,
): ParityResult {
  return safeLower > -margin ? "non_inferior" : safeUpper < -margin ? "inferior" : "inconclusive";
}

function reasonFor(
  bounds: Bounds,
  { margin, safeLower }: { margin: number; safeLower: number },
): string | null {
  if (bounds.families === 0) return "no case was scored for both systems";
  if (bounds.families === 1) return "one family gives no bounds";
  if (safeLower > -margin) return "that is as judged, and verdicts alone cannot show parity";
  if (bounds.safeLower > -margin) {
    return "it would not pass once the trials with no trusted score count against it";
  }
  return bounds.lower > -margin || bounds.upper < -margin
    ? "a few large families hold too many of the cases to be sure"
    : null;
}

/** How a test's cases fall into families. */
export type FamilyCounts = Pick<
  ParityTest,
  "cases" | "families" | "effectiveFamilies" | "largestFamilyShare"
>;

/** Whether a test is open because its cases are in few families, or mostly in one. */
export function hasFewFamilies(test: FamilyCounts & { result: string }): boolean {
  const { cases, families, effectiveFamilies, largestFamilyShare } = test;
  return test.result === "inconclusive" && cases > 0 && cases >= 4 * effectiveFamilies &&
    (largestFamilyShare >= 0.2 || effectiveFamilies < 0.6 * families || cases >= 20 * families);
}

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
