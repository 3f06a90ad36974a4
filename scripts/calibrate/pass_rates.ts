import { type Random, seededRandom } from "../../lib/core/random.ts";
import { isShownAbove, testDesign } from "../../lib/stats/bounds/bounds.ts";
import { pairedT } from "../../lib/stats/bounds/paired_t.ts";
import { FAMILY_SIZES, SHAPES } from "./shapes.ts";

export const ALPHA = 0.05;

/** One simulated setting. */
export interface Cell {
  shape: string;
  sizes: string;
  families: number;
  margin: number;
  /** The true difference. */
  delta: number;
}

/** The share of draws that each method passes. */
export type PassRates = Record<"kit" | "t" | "bootstrap", number>;

const RESAMPLES = 199;

/**
 * Runs the kit's bound and paired t on the same draws, and the slower bootstrap on the first of
 * them.
 */
export function passRates(cell: Cell, runs: number, bootstrapRuns = 0): PassRates {
  const random = seededRandom(JSON.stringify(cell));
  const resampler = seededRandom("bootstrap");
  const weights = FAMILY_SIZES[cell.sizes](cell.families);
  const design = testDesign(weights, ALPHA);
  const values = new Float64Array(cell.families);
  const draw = SHAPES[cell.shape];
  const passes = { kit: 0, t: 0, bootstrap: 0 };
  for (let run = 0; run < runs; run++) {
    for (let g = 0; g < values.length; g++) values[g] = draw(random, cell.delta);
    if (isShownAbove(values, design, -cell.margin)) passes.kit++;
    if (pairedT(values, ALPHA).lower > -cell.margin) passes.t++;
    if (run < bootstrapRuns && bootstrapPasses(values, weights, cell.margin, resampler)) {
      passes.bootstrap++;
    }
  }
  return {
    kit: passes.kit / runs,
    t: passes.t / runs,
    bootstrap: passes.bootstrap / bootstrapRuns,
  };
}

/**
 * The percentile bootstrap over families: it passes when under alpha of resampled means are past
 * the margin.
 */
function bootstrapPasses(
  values: Float64Array,
  weights: number[],
  margin: number,
  random: Random,
): boolean {
  let beyond = 0;
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let excess = 0;
    for (let i = 0; i < values.length; i++) {
      const g = Math.floor(random() * values.length);
      excess += weights[g] * (values[g] + margin);
    }
    if (excess <= 1e-12 && ++beyond >= ALPHA * (RESAMPLES + 1)) return false;
  }
  return true;
}
