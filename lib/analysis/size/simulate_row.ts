import { seededRandom } from "../../core/random.ts";
import type { FamilyValues } from "../../stats/family_mean.ts";
import {
  likeDevelopment,
  passFailHoldout,
  type SimulatedHoldout,
  simulatedPower,
  smoothHoldout,
} from "../../stats/sizing/simulated_power.ts";
import type { Goal, RowNoise } from "./plan.ts";

/** Family draws over all rows: enough for about a point of error, and quick. */
const DRAW_BUDGET = 600_000;
const FEWEST_RUNS = 200;
const MOST_RUNS = 2000;
const MOST_FAMILIES = 12_000;

/** What a simulation of one row found. */
export interface SimulatedRow {
  simulatedPower: number | null;
  simulatedPowerSmooth: number | null;
  /** The mean share of the families that was run. */
  used: number | null;
  reason: string | null;
}

/**
 * Checks the formula's size by simulating the kit's bound on holdouts of that size. Seeded. A rough
 * simulation is enough for the share that is run.
 */
export function simulateRow(
  families: number,
  noise: RowNoise,
  goal: Goal,
  { development, isRough = false }: { development?: FamilyValues; isRough?: boolean } = {},
): SimulatedRow {
  const rows = development ? goal.rows : 1;
  const reason = development?.values.length === 0
    ? "no development case pairs, so the size assumes the most noise possible"
    : families * rows > MOST_FAMILIES
    ? "the holdout is too large for its power to be simulated"
    : null;
  if (reason) return { simulatedPower: null, simulatedPowerSmooth: null, used: null, reason };

  const affordable = Math.floor(DRAW_BUDGET / families / rows);
  const runs = isRough ? FEWEST_RUNS : Math.min(MOST_RUNS, Math.max(FEWEST_RUNS, affordable));
  const simulate = (holdout: SimulatedHoldout): { power: number; used: number } =>
    simulatedPower(holdout, { ...goal, runs, random: seededRandom("size") });
  const { power, used } = simulate(
    development
      ? likeDevelopment(development, families, goal.delta)
      : passFailHoldout(noise.variance, families, goal.delta),
  );
  const smooth = development || isRough
    ? null
    : simulate(smoothHoldout(noise.variance, families, goal.delta)).power;
  return { simulatedPower: power, simulatedPowerSmooth: smooth, used, reason };
}
