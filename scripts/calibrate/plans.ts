import { seededRandom } from "../../lib/core/random.ts";
import { mean, sampleVariance } from "../../lib/stats/descriptive.ts";
import { sdBounds } from "../../lib/stats/bounds/sd_bounds.ts";
import { smallestInteger } from "../../lib/stats/search.ts";
import {
  planningVariance,
  requiredFamilies,
  textbookPairs,
} from "../../lib/stats/sizing/sizing.ts";
import { ALPHA, passRates } from "./pass_rates.ts";
import { SHAPES } from "./shapes.ts";

const GOAL = { margin: 0.05, delta: 0, alpha: ALPHA, power: 0.8 };

/** The families at which the kit's bound really has the planned power, on this shape. */
export function enoughFamilies(shape: string, runs: number): number {
  const cell = { shape, sizes: "equal", margin: GOAL.margin, delta: 0 };
  return smallestInteger((families) => passRates({ ...cell, families }, runs).kit >= GOAL.power, 2);
}

/**
 * Of development sets of this size: how many give a plan that is large enough, and an SD interval
 * that covers.
 */
export function planShares(
  shape: string,
  { cases, enough, plans }: { cases: number; enough: number; plans: number },
): Record<"kit" | "textbook" | "sdCovered", number> {
  const random = seededRandom(`plans ${shape} ${cases}`);
  const draw = (length: number): number[] => Array.from({ length }, () => SHAPES[shape](random, 0));
  const trueSd = Math.sqrt(sampleVariance(draw(400_000)));
  const weights = Array(cases).fill(1);
  const found = Array.from({ length: plans }, () => {
    const values = draw(cases);
    const sd = sdBounds({ values: values.map((value) => value ** 2), weights }, {
      mean: mean(values),
      cases,
    }, ALPHA);
    return {
      kit: requiredFamilies({ ...GOAL, variance: planningVariance({ values, weights }) }) >= enough,
      textbook: textbookPairs({ ...GOAL, variance: sampleVariance(values) }) >= enough,
      sdCovered: sd.lower <= trueSd && trueSd <= sd.upper,
    };
  });
  const share = (key: keyof typeof found[number]): number =>
    mean(found.map((plan) => Number(plan[key])));
  return { kit: share("kit"), textbook: share("textbook"), sdCovered: share("sdCovered") };
}
