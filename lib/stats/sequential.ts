import { bisect } from "./search.ts";

/** The shares of its capital that each of ten bettors stakes on every difference. */
const BETS = Array.from({ length: 10 }, (_, j) => 0.05 + j / 10);

/** A running bet that the true mean of differences on [-1, 1] is above `mu`. */
export interface Bet {
  /** Takes the next difference and returns the bettors' mean capital, which starts at 1. */
  add(difference: number): number;
}

/**
 * While the true mean is `mu` or less, the capital reaches 1/alpha with chance at most alpha,
 * however often anyone looks (Ville's inequality). Differences must come in an order that has
 * nothing to do with their values: by start time, or in a seeded shuffle.
 */
export function betAbove(mu: number): Bet {
  // Capital is `factor * exp(logScale)`: products are quick, and the scale keeps them in range.
  const factor = new Float64Array(BETS.length).fill(1);
  const logScale = new Float64Array(BETS.length);
  const scale = new Float64Array(BETS.length).fill(1);
  return {
    add(difference) {
      const gain = (difference - mu) / (1 + mu);
      let capital = 0;
      for (let j = 0; j < BETS.length; j++) {
        factor[j] *= 1 + BETS[j] * gain;
        if (factor[j] > 1e50 || factor[j] < 1e-50) {
          logScale[j] += Math.log(factor[j]);
          scale[j] = Math.exp(logScale[j]);
          factor[j] = 1;
        }
        capital += factor[j] * scale[j];
      }
      return capital / BETS.length;
    },
  };
}

/**
 * The first verdict of the anytime-valid test, which is final, and after how many units. The two
 * lists differ where a gap should count against a pass but not as harm; NaN is passed over.
 *
 * Without `isTimed` the order is unknown, so only the capital after the last unit counts: it is
 * the same in any order.
 */
export function firstVerdict(
  { toPass, toFail }: { toPass: ArrayLike<number>; toFail: ArrayLike<number> },
  { margin, alpha, isTimed = true }: { margin: number; alpha: number; isTimed?: boolean },
): { result: "non_inferior" | "inferior" | "inconclusive"; units: number } {
  const [pass, fail] = [betAbove(-margin), betAbove(margin)];
  let [forParity, forHarm] = [1, 1];
  for (let i = 0; i < toPass.length; i++) {
    if (!Number.isNaN(toFail[i])) forHarm = fail.add(-toFail[i]);
    if (!Number.isNaN(toPass[i])) forParity = pass.add(toPass[i]);
    if (!isTimed && i < toPass.length - 1) continue;
    if (forHarm >= 1 / alpha) return { result: "inferior", units: i + 1 };
    if (forParity >= 1 / alpha) return { result: "non_inferior", units: i + 1 };
  }
  return { result: "inconclusive", units: toPass.length };
}

/** How often each difference has occurred. The final capital does not depend on their order. */
export type DifferenceCounts = ReadonlyMap<number, number>;

/** Anytime-valid bounds on the mean, each one-sided at `alpha` and each from its own counts. */
export function sequentialBounds(
  counts: { lower: DifferenceCounts; upper: DifferenceCounts },
  alpha: number,
  tolerance = 1e-11,
): { lower: number; upper: number } {
  const lowerOf = (own: DifferenceCounts, side: 1 | -1): number =>
    bisect((mu) => finalCapital(own, side, mu) >= 1 / alpha, -1, 1, tolerance);
  return { lower: lowerOf(counts.lower, 1), upper: -lowerOf(counts.upper, -1) };
}

function finalCapital(counts: DifferenceCounts, side: 1 | -1, mu: number): number {
  let capital = 0;
  for (const bet of BETS) {
    let logCapital = 0;
    for (const [difference, times] of counts) {
      logCapital += times * Math.log1p(bet * (side * difference - mu) / (1 + mu));
    }
    capital += Math.exp(logCapital);
  }
  return capital / BETS.length;
}
