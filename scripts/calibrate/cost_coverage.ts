import { randomNormal, seededRandom } from "../../lib/core/random.ts";
import { costRatio } from "../../lib/stats/cost_ratio.ts";
import { ALPHA } from "./pass_rates.ts";

/** The chance that one of the candidate's families costs 15 times as much. */
export const RUNAWAYS: Record<string, number> = {
  "log-normal costs": 0,
  "3% of the candidate's run away 15×": 0.03,
};

/** How often the ratio's interval holds the truth, and how often it overstates the saving. */
export function costCoverage(
  runaway: number,
  families: number,
  runs: number,
): { covered: number; overstated: number } {
  const random = seededRandom(`cost ${runaway} ${families}`);
  const [price, rates] = [{ incumbent: 1, candidate: 0.5 }, { incumbent: 0.9, candidate: 0.85 }];
  const truth = price.candidate * (1 + 14 * runaway) / rates.candidate /
    (price.incumbent / rates.incumbent);
  let [covered, overstated] = [0, 0];
  for (let run = 0; run < runs; run++) {
    const sizes = Array.from({ length: families }, () => Math.exp(0.5 * randomNormal(random)));
    const arm = (
      name: keyof typeof price,
      runaway: number,
    ): { cost: number[]; accepted: number[] } => ({
      cost: sizes.map((size) =>
        size * price[name] * Math.exp(0.3 * randomNormal(random)) * (random() < runaway ? 15 : 1)
      ),
      accepted: sizes.map(() => [1, 2, 3].filter(() => random() < rates[name]).length / 3),
    });
    const { lower, upper } = costRatio({
      incumbent: arm("incumbent", 0),
      candidate: arm("candidate", runaway),
    }, ALPHA);
    // An unbounded interval claims nothing, so it covers.
    if (upper < truth) overstated++;
    else if (!(lower > truth)) covered++;
  }
  return { covered: covered / runs, overstated: overstated / runs };
}
