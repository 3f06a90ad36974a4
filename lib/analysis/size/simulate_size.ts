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
const [FEWEST_RUNS, MOST_RUNS] = [200, 2000];
const MOST_FAMILIES = 12_000;

/** Checks the formula's size by simulating the kit's bound on holdouts of that size. Seeded. */
export function simulateRow(
  families: number,
  noise: RowNoise,
  goal: Goal,
  development?: FamilyValues,
): { simulatedPower: number | null; simulatedPowerSmooth: number | null; reason: string | null } {
  const rows = development ? goal.rows : 1;
  const reason = development?.values.length === 0
    ? "no development case pairs, so the size assumes the most noise possible"
    : families * rows > MOST_FAMILIES
    ? "the holdout is too large for its power to be simulated"
    : null;
  if (reason) return { simulatedPower: null, simulatedPowerSmooth: null, reason };

  const runs = Math.min(
    MOST_RUNS,
    Math.max(FEWEST_RUNS, Math.floor(DRAW_BUDGET / families / rows)),
  );
  const powerOf = (holdout: SimulatedHoldout): number =>
    simulatedPower(holdout, { ...goal, runs, random: seededRandom("size") });
  return {
    simulatedPower: powerOf(
      development
        ? likeDevelopment(development, families, goal.delta)
        : passFailHoldout(noise.variance, families, goal.delta),
    ),
    simulatedPowerSmooth: development
      ? null
      : powerOf(smoothHoldout(noise.variance, families, goal.delta)),
    reason,
  };
}
