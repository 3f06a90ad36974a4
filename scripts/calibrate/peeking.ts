import { seededRandom } from "../../lib/core/random.ts";
import { isShownAbove, testDesign } from "../../lib/stats/bounds/bounds.ts";
import { betAbove, firstBreak, sequentialTest } from "../../lib/stats/bounds/sequential.ts";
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

/**
 * How often each passes at any look: the production test after every unit, the fixed one after
 * every ten.
 */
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
    const { passedAt } = sequentialTest({ toPass: values, toFail: values }, {
      margin: MARGIN,
      alpha: ALPHA,
    });
    if (passedAt !== null) passes.anytime++;
    if (LOOKS.some((design) => isShownAbove(values, design, -MARGIN))) passes.fixed++;
  }
  return { anytime: passes.anytime / runs, fixed: passes.fixed / runs };
}

/** The share of equal streams of this length that the production test fails at any look. */
export function falseAlarmRate(shape: string, units: number, runs: number): number {
  const random = seededRandom(`alarms ${shape}`);
  let alarms = 0;
  for (let run = 0; run < runs; run++) {
    const values = new Float64Array(units).map(() => TRAFFIC[shape](random, 0));
    const harm = betAbove(MARGIN);
    const isInferior = values.some((value) => harm.add(-value) >= 1 / ALPHA);
    if (isInferior || firstBreak(values, { margin: MARGIN, alpha: ALPHA }) !== null) alarms++;
  }
  return alarms / runs;
}

/**
 * For each run, the requests from a total break until the alarm, where the incumbent passes this
 * often.
 */
export function breakDelays(passRate: number, goodUnits: number, runs: number): number[] {
  const random = seededRandom(`break ${passRate}`);
  const passes = (): number => Number(random() < passRate);
  return Array.from({ length: runs }, () => {
    const values = new Float64Array(goodUnits + 1000).map((_, i) =>
      (i < goodUnits ? passes() : 0) - passes()
    );
    return (firstBreak(values, { margin: MARGIN, alpha: ALPHA }) ?? Infinity) - goodUnits;
  });
}
