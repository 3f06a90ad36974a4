/** A test that looks at its data in equal stages, and keeps its error rate over all the looks. */

import { sum } from "../descriptive.ts";
import { normalCdf, normalQuantile } from "../distributions.ts";
import type { FamilyValues } from "../family_mean.ts";
import { bisect } from "../search.ts";
import { planningVariance } from "../sizing/sizing.ts";

/** The most stages that a test can have. */
export const MOST_STAGES = 8;

/** A test stops when a candidate that is equal from here on would pass less often than this. */
export const FUTILITY_CHANCE = 0.25;

/** Simpson's rule on this many intervals gives the levels to six decimals. */
const INTERVALS = 96;

const knownLevels = new Map<string, number[]>();

/**
 * The one-sided level of each stage. Together they spend `alpha · t²` by the time that a share `t`
 * of the families is in (Lan and DeMets, 1983). A stage that is skipped, or that comes later than
 * planned, only makes them cautious.
 */
export function stageLevels(alpha: number, stages: number): number[] {
  if (stages === 1) return [alpha];
  const key = `${alpha} ${stages}`;
  if (!knownLevels.has(key)) {
    const walk = new Walk(stages);
    const levels = Array.from({ length: stages }, (_, before) => {
      const toSpend = alpha * ((before + 1) ** 2 - before ** 2) / stages ** 2;
      const bar = bisect((height) => walk.chanceAbove(height) <= toSpend, 8, 0, 1e-8);
      walk.step(bar);
      return normalCdf(-bar / Math.sqrt((before + 1) / stages));
    });
    knownLevels.set(key, levels.map((level) => Number(level.toPrecision(5))));
  }
  return knownLevels.get(key)!;
}

/**
 * The chance that the last stage would pass, at `level`, if the candidate were equal on the families
 * still to come. `whole` is the size of all stages together.
 */
export function chanceToPass(
  seen: FamilyValues,
  whole: { cases: number; effectiveFamilies: number },
  { margin, level }: { margin: number; level: number },
): number {
  let total = 0;
  let squaredSizes = 0;
  for (let g = 0; g < seen.values.length; g++) {
    total += seen.weights[g] * seen.values[g];
    squaredSizes += seen.weights[g] ** 2;
  }
  const variance = seen.values.length === 0 ? 1 : planningVariance(seen);
  const allSquaredSizes = whole.cases ** 2 / whole.effectiveFamilies;
  const needed = normalQuantile(1 - level) * Math.sqrt(variance * allSquaredSizes) -
    margin * whole.cases;
  const spreadToCome = Math.sqrt(variance * Math.max(1e-9, allSquaredSizes - squaredSizes));
  return normalCdf((total - needed) / spreadToCome);
}

/** Where a Brownian motion on [0, 1] may be at each stage, on the paths that have not stopped. */
class Walk {
  #heights = [0];
  #chances = [1];
  readonly #sd: number;

  constructor(stages: number) {
    this.#sd = Math.sqrt(1 / stages);
  }

  /** The chance to reach the next stage, and be above this height there. */
  chanceAbove(height: number): number {
    return sum(
      this.#heights.map((from, i) => this.#chances[i] * normalCdf((from - height) / this.#sd)),
    );
  }

  /** Moves on one stage, and keeps the paths that are below this height. */
  step(bar: number): void {
    const bottom = Math.max(this.#heights[0] - 6 * this.#sd, -6);
    const width = (bar - bottom) / INTERVALS;
    const heights = Array.from({ length: INTERVALS + 1 }, (_, i) => bottom + i * width);
    this.#chances = heights.map((to, i) => {
      const simpsonWeight = (i % INTERVALS === 0 ? 1 : i % 2 === 1 ? 4 : 2) * width / 3;
      let density = 0;
      this.#heights.forEach((from, j) => {
        density += this.#chances[j] * Math.exp(-(((to - from) / this.#sd) ** 2) / 2);
      });
      return simpsonWeight * density / (this.#sd * Math.sqrt(2 * Math.PI));
    });
    this.#heights = heights;
  }
}
