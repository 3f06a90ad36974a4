import { seededRandom } from "../../lib/core/random.ts";
import { isShownAbove, testDesign } from "../../lib/stats/bounds.ts";
import { firstVerdict } from "../../lib/stats/sequential.ts";
import { ALPHA } from "./pass_rates.ts";
import { type Shape, SHAPES } from "./shapes.ts";

const UNITS = 2000;
const MARGIN = 0.05;

/** The fixed test's design after each ten units. */
const LOOKS = Array.from(
  { length: UNITS / 10 },
  (_, look) => testDesign(Array(10 * (look + 1)).fill(1), ALPHA),
);

/** The shapes of shadow traffic, and a live split, whose paired requests have nothing in common. */
export const TRAFFIC: Record<string, Shape> = {
  ...SHAPES,
  "live split, 90% pass": (random, delta) =>
    Number(random() < 0.9 + delta) - Number(random() < 0.9),
};

/** How often each passes at any look: the production test after every unit, the fixed one after every ten. */
export function peekingPassRates(
  shape: string,
  delta: number,
  runs: number,
): Record<"anytime" | "fixed", number> {
  const random = seededRandom(`peeking ${shape} ${delta}`);
  const draw = TRAFFIC[shape];
  const passes = { anytime: 0, fixed: 0 };
  for (let run = 0; run < runs; run++) {
    const values = new Float64Array(UNITS).map(() => draw(random, delta));
    const { result } = firstVerdict({ toPass: values, toFail: values }, {
      margin: MARGIN,
      alpha: ALPHA,
    });
    if (result === "non_inferior") passes.anytime++;
    if (LOOKS.some((design) => isShownAbove(values, design, -MARGIN))) passes.fixed++;
  }
  return { anytime: passes.anytime / runs, fixed: passes.fixed / runs };
}
