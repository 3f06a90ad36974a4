import { stageLevels } from "../../stats/bounds/stages.ts";
import { sum } from "../../stats/descriptive.ts";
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
  /** Of the gate. Default: 1. */
  stages?: number;
}

/** The further families that make up for the few passes that stops for futility remove. */
const FUTILITY_ALLOWANCE = 1.02;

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
  const effectiveFamilies = familiesInStages(rowPlan(noise, goal), goal.stages);
  return {
    families: realFamilies(effectiveFamilies, noise.efficiency),
    effectiveFamilies,
    textbookPairs: textbookPairs({ ...goal, variance: noise.textbookVariance }),
  };
}

/** The chance that one row passes with this many real families. */
export function rowPower(families: number, noise: RowNoise, goal: Goal): number {
  const plan = rowPlan(noise, goal);
  return powerAt(families * noise.efficiency / stagesCost(plan, goal.stages), plan);
}

/** How many times the families of one stage these stages take in all. */
export function stagesCost(plan: SizePlan, stages = 1): number {
  return stages === 1 ? 1 : familiesInStages(plan, stages) / requiredFamilies(plan);
}

/** About how many of these families a gate in stages runs before it passes, or has run them all. */
export function familiesUsed(families: number, noise: RowNoise, goal: Goal): number {
  const levels = stageLevels(goal.alpha, goal.stages ?? 1);
  const perStage = families / levels.length;
  const goesOn = levels.slice(0, -1).map((alpha, before) => {
    const plan = { ...rowPlan(noise, goal), alpha };
    return 1 - powerAt((before + 1) * perStage * noise.efficiency, plan) ** goal.rows;
  });
  return Math.round(perStage * (1 + sum(goesOn)));
}

/** The last look must have the power nearly on its own, since the bound is most cautious when early. */
function familiesInStages(plan: SizePlan, stages = 1): number {
  if (stages === 1) return requiredFamilies(plan);
  const atLastLevel = requiredFamilies({ ...plan, alpha: stageLevels(plan.alpha, stages).at(-1)! });
  return Math.ceil(atLastLevel * FUTILITY_ALLOWANCE);
}

/** The same row with its SD multiplied by `factor`. */
export function scaleNoise(noise: RowNoise, factor: number): RowNoise {
  return {
    ...noise,
    variance: noise.variance * factor ** 2,
    textbookVariance: noise.textbookVariance * factor ** 2,
  };
}
