import { pairedCaseCosts } from "../../lib/analysis/cost/accepted_task_cost.ts";
import { type SpendRatio, spendRatio } from "../../lib/analysis/cost/spend_ratio.ts";
import { randomNormal, seededRandom } from "../../lib/core/random.ts";
import { mean, sum } from "../../lib/stats/descriptive.ts";
import { ARMS, byArm } from "../../lib/trials/pairing/arms.ts";
import { groupCases } from "../../lib/trials/scoring/groups.ts";
import { pairArms } from "../../lib/trials/pairing/pairs.ts";
import { costPerRow } from "../../lib/trials/cost/row_costs.ts";
import { scoreTrials } from "../../lib/trials/scoring/scored.ts";
import type { Table } from "../../lib/table/table.ts";
import { ALPHA } from "./pass_rates.ts";

/** How the candidate's costs run away, and how cases fall into families. */
export interface CostShape {
  /** The share of tasks that cost `times` the usual amount. */
  chance: number;
  times: number;
  /** Cases per family, taken in turn. A family's cases run away together. */
  sizes?: number[];
}

/** Each of these runs away to about the ceiling of 20 times the mean, or less. */
export const COST_SHAPES: Record<string, CostShape> = {
  "log-normal costs": { chance: 0, times: 1 },
  "10% run away 5×": { chance: 0.1, times: 5 },
  "3% run away 15×": { chance: 0.03, times: 15 },
  "0.5% run away 20×": { chance: 0.005, times: 20 },
  "3% run away 15×, in families of 1 to 8": { chance: 0.03, times: 15, sizes: [1, 2, 4, 8] },
};

/** Beyond the ceiling, which is why a claim names it. */
export const UNCOVERED_SHAPE: CostShape = { chance: 0.01, times: 50 };

const PASS_RATES = { incumbent: 0.9, candidate: 0.85 };

/**
 * The kit's ratio on each of `runs` samples whose true ratio of costs per accepted task is `truth`.
 */
export function simulatedRatios(
  { chance, times, sizes = [1] }: CostShape,
  { families, runs, truth }: { families: number; runs: number; truth: number },
): SpendRatio[] {
  const random = seededRandom(`cost ${chance} ${times} ${sizes} ${families}`);
  const codes = Int32Array.from(
    Array.from({ length: families }, (_, g) => Array(sizes[g % sizes.length]).fill(g)).flat(),
  );
  const [group] = groupCases(new Int32Array(codes.length), ["all"], { codes, count: families });
  const price = {
    incumbent: 1,
    candidate: truth * PASS_RATES.candidate / PASS_RATES.incumbent / (1 + (times - 1) * chance),
  };
  return Array.from({ length: runs }, () => {
    const lengths = Array.from({ length: families }, () => Math.exp(0.5 * randomNormal(random)));
    const factors = lengths.map(() => random() < chance ? times : 1);
    const arms = byArm((arm) => ({
      spend: Float64Array.from(
        codes,
        (g) =>
          lengths[g] * price[arm] * Math.exp(0.3 * randomNormal(random)) *
          (arm === "candidate" ? factors[g] : 1),
      ),
      accepted: Float64Array.from(
        codes,
        () => [1, 2, 3].filter(() => random() < PASS_RATES[arm]).length / 3,
      ),
    }));
    return spendRatio(arms, group, { alpha: ALPHA });
  });
}

/** How often the saving that is claimed is more than the true one. No bound claims nothing. */
export function overstatedShare(ratios: readonly SpendRatio[], truth: number): number {
  return mean(ratios.map(({ upper }) => Number(upper !== null && upper < truth)));
}

/** The same for each other system of real trials against one, over cases drawn with replacement. */
export function overstatedOnResamples(
  trials: Table,
  incumbent: string,
  { cases, runs }: { cases: number; runs: number },
): number[] {
  const scored = scoreTrials(trials, { by: "none" });
  const perRow = costPerRow(scored.frame);
  const own = Int32Array.from({ length: cases }, (_, c) => c);
  const [sample] = groupCases(new Int32Array(cases), ["all"], { codes: own, count: cases });
  return scored.systems.filter((system) => system !== incumbent).flatMap((candidate) => {
    const pairs = pairArms(scored, { incumbent, candidate });
    const costs = pairedCaseCosts(pairs, perRow);
    if (ARMS.some((arm) => sum(costs[arm].unpriced) > 0)) return [];
    const pool = pairs.groups[0].cases;
    const perAccepted = byArm((arm) => sum(costs[arm].cost) / sum(costs[arm].accepted));
    const random = seededRandom(`${candidate} ${cases}`);
    const ratios = Array.from({ length: runs }, () => {
      const drawn = own.map(() => pool[Math.floor(random() * pool.length)]);
      const pick = (values: Float64Array): Float64Array =>
        Float64Array.from(drawn, (c) => values[c]);
      return spendRatio(
        byArm((arm) => ({ spend: pick(costs[arm].cost), accepted: pick(costs[arm].accepted) })),
        sample,
        { alpha: ALPHA },
      );
    });
    return overstatedShare(ratios, perAccepted.candidate / perAccepted.incumbent);
  });
}
