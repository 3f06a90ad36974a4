import { canVeto } from "../../analysis/compare/overall_result.ts";
import { type Bounds, differenceBounds } from "../../stats/bounds/bounds.ts";
import { bisect } from "../../stats/search.ts";
import { familyMeans, type Group } from "../../trials/scoring/groups.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import { bestMix, type Mix } from "./best_mix.ts";
import type { CandidateSet } from "../candidate_set.ts";
import { mixedValues, type MixShares } from "./answers.ts";
import { budgetSteps, type Fit, mixShares } from "./fit.ts";

/** How the test families will judge a mix. */
export interface MarginTest {
  margin: number;
  alpha: number;
  testShare: number;
}

/**
 * The room to leave, in lengths of the bound: one for the bound itself, and the rest so that it
 * passes four times in five when both the fit and the test are noisy (1 + 0.84 √2 / 1.645).
 */
const HEADROOM = 1.72;
const BUDGET_STEPS = 8;
/** A share this close to 0 or 1 is left over from the search, and not worth running. */
const SLIVER = 0.05;

/**
 * Whether these shares of the fitting cases should be shown within the margin on the test families.
 * Aiming at the margin itself would almost never show it.
 */
export function shouldPass(
  { settings }: CandidateSet,
  fit: Fit,
  shareOf: MixShares,
  test: MarginTest,
): boolean {
  const span = rangeWidth(settings);
  const stretch = settings.asJudged ? span : 1;
  const losses = fit.evidence.answers.map(({ worstDifference }) => worstDifference);
  const least = -test.margin / span * stretch;
  const boundsOn = (row: Group): Bounds => {
    const { values, weights } = familyMeans(mixedValues(losses, row.cases, shareOf), row);
    return differenceBounds(
      { values: values.map((value) => value * stretch), weights },
      test.alpha,
    );
  };
  const hasRoom = (row: Group): boolean => {
    const { mean, safeLower } = boundsOn(row);
    const reach = (mean - safeLower) * Math.sqrt((1 - test.testShare) / test.testShare);
    return mean - HEADROOM * reach > least;
  };
  return [...fit.deciding, ...fit.pooled].every(hasRoom) &&
    !fit.others.some((row) => canVeto(row.name) && boundsOn(row).safeUpper < least);
}

/**
 * The cheapest mix that should be shown within the margin; `null` if there is none. A mix looks too
 * good on the cases that chose it, so each budget is judged by cross-validation.
 */
export function mixWithinMargin(
  candidateSet: CandidateSet,
  fit: Fit,
  test: MarginTest,
): Mix | null {
  const { fits, foldOf } = fit.inner();
  const passes = (budget: number): boolean => {
    const shares = fits.map((inner) => mixShares(inner, bestMix(inner.estimates, budget)));
    return shouldPass(candidateSet, fit, (s, c) => shares[foldOf[c]](s, c), test);
  };
  const budgets = budgetSteps(fit, BUDGET_STEPS);
  const step = budgets.findIndex(passes);
  if (step < 0) return null;
  const enough = budgets[step];
  const tooLittle = budgets[Math.max(0, step - 1)];
  const budget = bisect(passes, enough, tooLittle, Math.abs(enough - tooLittle) / 15);
  return bestMix(fit.estimates, budget).map((shares) =>
    shares.map((share) => share > 1 - SLIVER ? 1 : share < SLIVER ? 0 : share)
  );
}
