import { sum } from "./descriptive.ts";

/** One value per family, the independent unit, weighted by the family's number of cases. */
export interface FamilyValues {
  values: ArrayLike<number>;
  weights: ArrayLike<number>;
}

/** What follows from family sizes alone. */
export interface FamilyShares {
  /** Each family's share of the cases. */
  shares: Float64Array;
  /** How many equal families would carry as much evidence: 1 / sum(share²). */
  effectiveFamilies: number;
  largestShare: number;
  /** Satterthwaite degrees of freedom of the CR2 standard error; fractional. */
  df: number;
}

/** The shares, effective number and degrees of freedom of families with these sizes. */
export function familyShares(weights: ArrayLike<number>): FamilyShares {
  const cases = sum(weights);
  const shares = new Float64Array(weights.length);
  let squaredWeights = 0;
  let largestShare = 0;
  let sumA = 0;
  let sumASquared = 0;
  for (let g = 0; g < shares.length; g++) {
    const share = shares[g] = weights[g] / cases;
    const a = share ** 2 / (1 - share);
    squaredWeights += weights[g] ** 2;
    sumA += a;
    sumASquared += a ** 2;
    if (share > largestShare) largestShare = share;
  }
  const effectiveFamilies = cases === 0 ? 0 : cases ** 2 / squaredWeights;
  const df = 1 / (1 / effectiveFamilies + sumA ** 2 - sumASquared);
  return { shares, effectiveFamilies, largestShare, df };
}

/**
 * The mean over cases, and its standard error with cases clustered in families (CR2: Bell and
 * McCaffrey, 2002). The error is NaN for fewer than two families.
 */
export function familyMean(
  values: ArrayLike<number>,
  shares: Float64Array,
): { mean: number; se: number } {
  let mean = shares.length === 0 ? NaN : 0;
  for (let g = 0; g < shares.length; g++) mean += shares[g] * values[g];
  let variance = shares.length < 2 ? NaN : 0;
  for (let g = 0; g < shares.length; g++) {
    variance += (shares[g] * (values[g] - mean)) ** 2 / (1 - shares[g]);
  }
  return { mean, se: Math.sqrt(variance) };
}
