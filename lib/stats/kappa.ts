import { sum } from "./descriptive.ts";

/** How much a near miss between ordered categories counts as agreement. */
export type KappaWeights = "unweighted" | "linear" | "quadratic";

/**
 * Cohen's (1960, 1968) kappa from a square table of counts, one rater in the rows and the other in
 * the columns: 1 is perfect agreement and 0 is what chance gives. NaN when chance alone would agree
 * every time, as when both raters use one category.
 */
export function cohenKappa(
  counts: readonly (readonly number[])[],
  weights: KappaWeights = "unweighted",
): number {
  const power = { unweighted: 0, linear: 1, quadratic: 2 }[weights];
  const rowTotals = counts.map((row) => sum(row));
  const columnTotals = counts.map((_, j) => sum(counts.map((row) => row[j])));
  const total = sum(rowTotals);
  let observed = 0;
  let expected = 0;
  counts.forEach((row, i) =>
    row.forEach((n, j) => {
      const penalty = i === j ? 0 : Math.abs(i - j) ** power;
      observed += penalty * n;
      expected += penalty * rowTotals[i] * columnTotals[j] / total;
    })
  );
  return 1 - observed / expected;
}
