import { type Random, randomNormal } from "../../core/random.ts";
import { mean, sampleVariance, sum } from "../../stats/descriptive.ts";
import type { Arm } from "../../trials/pairing/arms.ts";
import { againstTheClaim } from "../../trials/pairing/pairs.ts";

/** What screening looks for. With no cap and no margin, that is the best quality at any price. */
export interface ScreenObjective {
  /** The best quality at no more than this many dollars a call. */
  maxCost?: number;
  /** The best quality among those that cost at least this share less than the incumbent. */
  saving?: number;
  /** The cheapest whose quality is at most this far under the incumbent's. */
  margin?: number;
}

/**
 * One system's quality (higher is better) and dollars per case, in screening order. NaN is unknown.
 */
export interface Observed {
  quality: number[];
  cost: number[];
  /**
   * Quality is on [0, 1], and an unknown one counts against the claim. Unsettled verdicts do not.
   */
  countsGaps?: boolean;
}

/** A system's mean quality and dollars per call. NaN is unknown. */
export interface MeanStanding {
  quality: number;
  cost: number;
}

const DRAWS = 2000;
/** A few cases with no spread are no proof of none: each variance gets one case of this much. */
const PRIOR_VARIANCE = 0.25;
/** Costs have long tails, which a few cases understate. */
const COST_CAUTION = 1.5;

/** The means of what is known. Given the system's arm, its gaps count as they do in any pairing. */
export function meanStanding({ quality, cost, countsGaps }: Observed, arm?: Arm): MeanStanding {
  const scores = known(quality);
  return {
    quality: arm && countsGaps
      ? againstTheClaim(arm, sum(scores), scores.length, quality.length)
      : mean(scores),
    cost: mean(known(cost)),
  };
}

/** Whether a standing meets the objective's constraint. An unknown cost meets none. */
export function qualifies(
  own: MeanStanding,
  objective: ScreenObjective,
  incumbent?: MeanStanding,
): boolean {
  const { maxCost, saving, margin } = objective;
  return own.quality > -Infinity &&
    (maxCost === undefined || own.cost <= maxCost + 1e-12) &&
    (saving === undefined || own.cost <= (1 - saving) * incumbent!.cost + 1e-12) &&
    (margin === undefined || (own.quality >= incumbent!.quality - margin - 1e-12 && own.cost >= 0));
}

/** The place of the standing that best meets the objective; -1 if none qualifies. */
export function bestStanding(
  standings: readonly MeanStanding[],
  objective: ScreenObjective,
  incumbent?: MeanStanding,
): number {
  const lead = (a: MeanStanding, b: MeanStanding): number =>
    objective.margin === undefined
      ? a.quality - b.quality || b.cost - a.cost
      : b.cost - a.cost || a.quality - b.quality;
  let best = -1;
  standings.forEach((own, i) => {
    if (qualifies(own, objective, incumbent) && (best < 0 || lead(own, standings[best]) > 0)) {
      best = i;
    }
  });
  return best;
}

/**
 * Each system's chance of winning once all `cases` are in, by normal draws of the means still
 * unseen. All systems have seen the same cases, so what makes a case hard for all of them is taken
 * out of the noise. This steers spending; it is no significance test.
 */
export function winningChances(
  systems: readonly Observed[],
  options: { cases: number; objective: ScreenObjective; incumbent?: Observed; random: Random },
): number[] {
  const { cases, objective, incumbent, random } = options;
  const all = incumbent ? [...systems, incumbent] : systems;
  const ease = all[0].quality.map((_, c) => mean(known(all.map(({ quality }) => quality[c]))));
  const lostToEase = all.length / Math.max(1, all.length - 1);
  const beliefs = all.map((observed) => {
    const residuals = known(observed.quality.map((value, c) => value - ease[c]));
    const costs = known(observed.cost);
    const unseen = 1 - observed.quality.length / cases;
    const variance = (sampleVariance(residuals) || 0) * lostToEase +
      PRIOR_VARIANCE / residuals.length;
    return {
      ...meanStanding(observed),
      qualitySe: Math.sqrt(variance * unseen / residuals.length),
      costSe: COST_CAUTION * Math.sqrt((sampleVariance(costs) || 0) * unseen / costs.length),
    };
  });

  const wins = systems.map(() => 0);
  for (let draw = 0; draw < DRAWS; draw++) {
    const drawn = beliefs.map(({ quality, cost, qualitySe, costSe }) => ({
      quality: quality + qualitySe * randomNormal(random),
      cost: Math.max(0, cost + costSe * randomNormal(random)),
    }));
    const baseline = incumbent && drawn.pop();
    const winner = bestStanding(drawn, objective, baseline);
    if (winner >= 0) wins[winner]++;
  }
  return wins.map((count) => count / DRAWS);
}

function known(values: readonly number[]): number[] {
  return values.filter((value) => !Number.isNaN(value));
}
