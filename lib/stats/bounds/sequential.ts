import { bisect } from "../search.ts";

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
 * The anytime-valid test on the units as they stand: only the capital after the last one decides,
 * so a good start never outweighs what follows. `since` is the number of units from which that
 * verdict has held, and `passedAt` that at which a look would first have passed. The two lists
 * differ where a gap should count against a pass but not as harm; NaN is passed over.
 */
export function sequentialTest(
  { toPass, toFail }: { toPass: ArrayLike<number>; toFail: ArrayLike<number> },
  { margin, alpha }: { margin: number; alpha: number },
): {
  result: "non_inferior" | "inferior" | "inconclusive";
  since: number;
  passedAt: number | null;
} {
  const parity = betAbove(-margin);
  const harm = betAbove(margin);
  const test: ReturnType<typeof sequentialTest> = {
    result: "inconclusive",
    since: 0,
    passedAt: null,
  };
  let forParity = 1;
  let forHarm = 1;
  for (let i = 0; i < toPass.length; i++) {
    if (!Number.isNaN(toFail[i])) forHarm = harm.add(-toFail[i]);
    if (!Number.isNaN(toPass[i])) forParity = parity.add(toPass[i]);
    const result = forHarm >= 1 / alpha
      ? "inferior"
      : forParity >= 1 / alpha
      ? "non_inferior"
      : "inconclusive";
    if (result !== test.result) Object.assign(test, { result, since: i + 1 });
    if (result === "non_inferior") test.passedAt ??= i + 1;
  }
  return test;
}

/**
 * After how many units a stretch of them is first shown worse than the margin, however good the
 * ones before it; `null` if none is. NaN is passed over.
 *
 * A fresh bet against the margin starts at every unit k, with a share ln 2 (1 / ln(k + 1) -
 * 1 / ln(k + 2)) of one starting capital. The shares add up to 1, so by Ville's inequality a
 * stream that stays within the margin raises an alarm with chance at most alpha, however long it
 * runs (an e-detector: Shin, Ramdas and Rinaldo, 2023).
 */
export function firstBreak(
  differences: ArrayLike<number>,
  { margin, alpha }: { margin: number; alpha: number },
): number | null {
  const capital = new Float64Array(BETS.length);
  let unstaked = 1;
  for (let i = 0, k = 0; i < differences.length; i++) {
    if (Number.isNaN(differences[i])) continue;
    const stake = unstaked - Math.LN2 / Math.log(++k + 2);
    unstaked -= stake;
    const gain = (-differences[i] - margin) / (1 + margin);
    let total = 0;
    for (let j = 0; j < BETS.length; j++) {
      total += capital[j] = (capital[j] + stake) * (1 + BETS[j] * gain);
    }
    if (total / BETS.length >= 1 / alpha) return i + 1;
  }
  return null;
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
