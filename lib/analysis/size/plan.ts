import {
  powerAt,
  realFamilies,
  requiredFamilies,
  type SizePlan,
  textbookPairs,
} from "../../stats/sizing/sizing.ts";

/** The noise of one row that must pass, in quality. */
export interface RowNoise {
  /** The variance that the recommendation plans with. */
  variance: number;
  /** The variance of case differences, as the textbook formula takes it. */
  textbookVariance: number;
  /** Effective families per real family. */
  efficiency: number;
}

/**
 * What the holdout should show, in quality. `power` is the chance that all `rows` pass together.
 */
export interface Goal extends Omit<SizePlan, "variance"> {
  rows: number;
}

/**
 * The plan for one row. Every row must pass, so each is sized for the `rows`-th root of the power.
 */
export function rowPlan(noise: RowNoise, goal: Goal): SizePlan {
  return { ...goal, variance: noise.variance, power: goal.power ** (1 / goal.rows) };
}

/** The recommended and the textbook size of one row. The sliders call this too. */
export function sizeRow(
  noise: RowNoise,
  goal: Goal,
): { families: number; effectiveFamilies: number; textbookPairs: number } {
  const effectiveFamilies = requiredFamilies(rowPlan(noise, goal));
  return {
    families: realFamilies(effectiveFamilies, noise.efficiency),
    effectiveFamilies,
    textbookPairs: textbookPairs({ ...goal, variance: noise.textbookVariance }),
  };
}

/** The chance that one row passes with this many real families. */
export function rowPower(families: number, noise: RowNoise, goal: Goal): number {
  return powerAt(families * noise.efficiency, rowPlan(noise, goal));
}

/** The same row with its SD multiplied by `factor`. */
export function scaleNoise(noise: RowNoise, factor: number): RowNoise {
  return {
    ...noise,
    variance: noise.variance * factor ** 2,
    textbookVariance: noise.textbookVariance * factor ** 2,
  };
}
