import { betaQuantile } from "../distributions.ts";
import { smallestInteger } from "../search.ts";

/** Exact (Clopper-Pearson) bounds on a rate, each one-sided at `alpha`, for independent draws. */
export function binomialBounds(
  events: number,
  draws: number,
  alpha: number,
): { lower: number; upper: number } {
  return {
    lower: events === 0 ? 0 : betaQuantile(alpha, events, draws - events + 1),
    upper: events === draws ? 1 : betaQuantile(1 - alpha, events + 1, draws - events),
  };
}

/** The fewest draws with no event that put the rate's upper bound at or below `bound`. */
export function drawsForBound(bound: number, alpha: number): number {
  return smallestInteger((draws) => (1 - bound) ** draws <= alpha, 1);
}

/**
 * The chance that `k` of the trials, drawn without replacement, all pass: the unbiased estimate of
 * pass^k, C(passes, k) / C(trials, k).
 */
export function allPassChance(passes: number, trials: number, k: number): number {
  let chance = 1;
  for (let i = 0; i < k; i++) chance *= Math.max(0, passes - i) / (trials - i);
  return chance;
}
