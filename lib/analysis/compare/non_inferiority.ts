import { orNull } from "../../core/result.ts";
import { type Bounds, differenceBounds } from "../../stats/bounds/bounds.ts";
import { sum } from "../../stats/descriptive.ts";
import type { FamilyValues } from "../../stats/family_mean.ts";
import { familyMeans, type Group } from "../../trials/scoring/groups.ts";
import {
  type Scale,
  spanOf,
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
   * The bound on the harmful side that decides: with untrusted trials against the claim, and allowing for failures that a few large families could hide.
   */
  worstCaseBound: number | null;
  /** The row is non-inferior at any margin above this. */
  passesAtMargin: number | null;
  result: ParityResult;
  /** Why there are no bounds, or why bounds that clear the margin are not enough. */
  reason: string | null;
}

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
 * Tests one group of cases against the margin. It is non-inferior only if it stays so with the untrusted trials counted against it: failures may hide among them.
 */
export function testParity(
  differences: Differences,
  group: Group,
  settings: TestSettings,
): { test: ParityTest; bounds: Bounds; families: FamilyValues } {
  const { alpha } = settings;
  const margin = settings.margin / spanOf(settings);
  const families = familyMeans(differences.difference, group);
  const bounds = differenceBounds(families, alpha);
  const worst = differences.worstDifference === differences.difference
    ? bounds
    : differenceBounds(familyMeans(differences.worstDifference, group), alpha);
  const safeLower = Math.min(bounds.safeLower, worst.safeLower);
  const { lower, upper } = toScoreBounds(bounds, settings);

  const result = safeLower > -margin && !settings.asJudged && !differences.flaw
    ? "non_inferior"
    : bounds.safeUpper < -margin
    ? "inferior"
    : "inconclusive";
  const test: ParityTest = {
    cases: sum(families.weights),
    families: bounds.families,
    effectiveFamilies: bounds.effectiveFamilies,
    largestFamilyShare: bounds.largestShare,
    difference: orNull(toScoreDifference(bounds.mean, settings)),
    se: orNull(bounds.se * spanOf(settings)),
    lower: orNull(lower),
    upper: orNull(upper),
    worstCaseBound: orNull(toScoreDifference(safeLower, settings)),
    passesAtMargin: orNull(Math.max(0, -safeLower) * spanOf(settings)),
    result,
    reason: result === "inconclusive"
      ? (bounds.families > 1 && differences.flaw) || reasonFor(bounds, { margin, safeLower })
      : null,
  };
  return { test, bounds, families };
}

function reasonFor(
  bounds: Bounds,
  { margin, safeLower }: { margin: number; safeLower: number },
): string | null {
  if (bounds.families === 0) return "no case was scored in both arms";
  if (bounds.families === 1) return "one family gives no bounds";
  if (safeLower > -margin) return "that is as judged, and verdicts alone cannot show parity";
  if (bounds.safeLower > -margin) {
    return "it would not pass with the excluded, missing, rejected or other models' trials counted against it";
  }
  return bounds.lower > -margin || bounds.upper < -margin
    ? "a few large families hold too many of the cases to be sure"
    : null;
}
