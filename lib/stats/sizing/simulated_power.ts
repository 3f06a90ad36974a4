import { type Random, randomNormal } from "../../core/random.ts";
import { isShownAbove, testDesign } from "../bounds/bounds.ts";
import { chanceToPass, FUTILITY_CHANCE, stageLevels } from "../bounds/stages.ts";
import { sum } from "../descriptive.ts";
import { familyShares, type FamilyValues } from "../family_mean.ts";

/** A holdout to simulate: its family sizes, and how family `g` draws its difference. */
export interface SimulatedHoldout {
  weights: ArrayLike<number>;
  draw(g: number, random: Random): number;
}

/** The share of `runs` simulated holdouts that the kit's bound passes, and the mean share of one that it needs. */
export function simulatedPower(
  holdout: SimulatedHoldout,
  options: { margin: number; alpha: number; stages?: number; runs: number; random: Random },
): { power: number; used: number } {
  const { margin, alpha, stages = 1, runs, random } = options;
  // Families are dealt to the stages in turn, so that each stage is a start of this order.
  const order = Array.from(holdout.weights, (_, g) => g).sort((a, b) => a % stages - b % stages);
  const weights = Float64Array.from(order, (g) => holdout.weights[g]);
  const values = new Float64Array(weights.length);
  const whole = { ...familyShares(weights), cases: sum(weights) };
  const levels = stageLevels(alpha, stages);
  const looks = levels.map((level, before) => {
    const size = order.filter((g) => g % stages <= before).length;
    const seen = { values: values.subarray(0, size), weights: weights.subarray(0, size) };
    return { size, seen, design: testDesign(seen.weights, level) };
  });
  let passes = 0;
  let used = 0;
  for (let run = 0; run < runs; run++) {
    let drawn = 0;
    for (const { size, seen, design } of looks) {
      for (; drawn < size; drawn++) values[drawn] = holdout.draw(order[drawn], random);
      const isPass = isShownAbove(seen.values, design, -margin);
      passes += Number(isPass);
      if (isPass || size === values.length) break;
      if (chanceToPass(seen, whole, { margin, level: levels.at(-1)! }) < FUTILITY_CHANCE) break;
    }
    used += drawn / values.length;
  }
  return { power: passes / runs, used: used / runs };
}

/**
 * A holdout of `size` families like the development ones. Each takes the magnitude of a
 * development family with as many cases, and a random sign that makes the true mean `delta`.
 */
export function likeDevelopment(
  development: FamilyValues,
  size: number,
  delta: number,
): SimulatedHoldout {
  const { values, weights } = development;
  const magnitudesBySize = new Map<number, number[]>();
  let magnitude = 0;
  let cases = 0;
  for (let g = 0; g < values.length; g++) {
    if (!magnitudesBySize.has(weights[g])) magnitudesBySize.set(weights[g], []);
    magnitudesBySize.get(weights[g])!.push(Math.abs(values[g]));
    magnitude += weights[g] * Math.abs(values[g]);
    cases += weights[g];
  }
  // Sorting makes the draws independent of the order of the input rows.
  for (const pool of magnitudesBySize.values()) pool.sort((a, b) => a - b);
  const sizes = Float64Array.from(weights).sort();
  const planned = Float64Array.from(
    { length: size },
    (_, g) => sizes[Math.floor((g + 0.5) * sizes.length / size)],
  );
  const pools = Array.from(planned, (weight) => magnitudesBySize.get(weight)!);

  const meanMagnitude = magnitude / cases;
  const tilt = meanMagnitude === 0 ? 0 : clamp(delta / meanMagnitude);
  const shift = delta - tilt * meanMagnitude;
  return {
    weights: planned,
    draw(g, random) {
      const drawn = pools[g][Math.floor(random() * pools[g].length)];
      return clamp((random() < (1 + tilt) / 2 ? drawn : -drawn) + shift);
    },
  };
}

/** Single cases whose differences are -1, 0 or +1, with this variance and mean. */
export function passFailHoldout(variance: number, size: number, delta: number): SimulatedHoldout {
  const disagreement = Math.min(1, Math.max(variance + delta ** 2, Math.abs(delta)));
  const winRate = (disagreement + delta) / 2;
  return {
    weights: new Float64Array(size).fill(1),
    draw(_, random) {
      const u = random();
      return u < winRate ? 1 : u < disagreement ? -1 : 0;
    },
  };
}

/** Single cases with normal differences, cut to [-1, 1]. */
export function smoothHoldout(variance: number, size: number, delta: number): SimulatedHoldout {
  const sd = Math.sqrt(variance);
  return {
    weights: new Float64Array(size).fill(1),
    draw: (_, random) => clamp(delta + sd * randomNormal(random)),
  };
}

function clamp(value: number): number {
  return Math.max(-1, Math.min(1, value));
}
