import type { ParityResult } from "../analysis/compare/non_inferiority.ts";
import type { RowCounts } from "../analysis/settings.ts";
import { count, decimal, percent, plain, signed, UNKNOWN } from "../core/format.ts";
import type { Tone } from "../results/report.ts";
import { rangeWidth, type Scale } from "../trials/scoring/scale.ts";
import { sentences } from "./wording.ts";

/** Each result of a test against the margin, in words. */
export const RESULT_CELLS: Record<ParityResult, { text: string; tone: Tone }> = {
  non_inferior: { text: "non-inferior", tone: "good" },
  inferior: { text: "inferior", tone: "bad" },
  inconclusive: { text: "inconclusive", tone: "open" },
};

/** Decimals that resolve a thousandth of the range. */
function digitsFor(scale: Scale): number {
  return Math.max(0, 3 - Math.round(Math.log10(rangeWidth(scale))));
}

/** A score or an SD, in score units. */
export function score(value: number | null, scale: Scale): string {
  return decimal(value, digitsFor(scale));
}

/** A difference in score units, with its sign. */
export function difference(value: number | null, scale: Scale): string {
  return signed(value, digitsFor(scale));
}

/** `-0.083 to -0.023`, or a dash when there are no bounds. */
export function interval(
  { lower, upper }: { lower: number | null; upper: number | null },
  format: (value: number) => string,
): string {
  return lower === null || upper === null ? UNKNOWN : `${format(lower)} to ${format(upper)}`;
}

/** A margin rounded up, so that a test at the printed margin does pass. */
export function marginAbove(value: number, scale: Scale): string {
  const steps = 10 ** digitsFor(scale);
  return score(Math.ceil(value * steps - 1e-9) / steps, scale);
}

/**
 * The size of one or two differences for a sentence: `2 to 8 points`. On 0 to 1, a point is 0.01.
 */
export function points(scale: Scale, ...values: number[]): string {
  const perUnit = rangeWidth(scale) === 1 ? 100 : 1;
  const sizes = values.map((value) => Math.abs(value) * perUnit).sort((a, b) => a - b);
  const texts = [
    ...new Set(sizes.map((size) => {
      const isCoarse = rangeWidth(scale) * perUnit >= 100 && values.length > 1 && size >= 1;
      return isCoarse || size >= 100 ? decimal(size, 0) : plain(Number(size.toFixed(4)), 2);
    })),
  ];
  return `${texts.join(" to ")} ${texts.join() === "1" ? "point" : "points"}`;
}

/** What bounds on a difference show, as the end of a sentence that starts "The candidate is". */
export function whatBoundsShow(lower: number, upper: number, scale: Scale): string {
  const [worst, best] = scale.lowerIsBetter ? [-upper, -lower] : [lower, upper];
  if (best < 0) return `worse by ${points(scale, best, worst)}`;
  if (worst > 0) return `better by ${points(scale, worst, best)}`;
  return `between ${points(scale, worst)} worse and ${points(scale, best)} better`;
}

/** The two-sided level of a pair of one-sided bounds: `90%`. */
export function level(alpha: number): string {
  return percent(1 - 2 * alpha, Number.isInteger(Number(plain(200 * alpha))) ? 0 : 1);
}

/** The header of the column that names a result's rows. */
export function rowHeader(by: string): string {
  return by === "none" ? "Rows" : by === "bank" ? "Bank" : `By ${by}`;
}

/** The range and direction of scores. */
export function scaleNote(scale: Scale): string {
  return `Scores run from ${scale.range.join(" to ")}, and ` +
    `${scale.lowerIsBetter ? "lower" : "higher"} is better` +
    (rangeWidth(scale) === 1 ? "; a point is 0.01." : ".");
}

/** What was left out because of its partition. */
export function leftOutNotes({ holdoutRows, otherRows }: Partial<RowCounts>): string[] {
  return sentences(
    holdoutRows && `Left out: ${count(holdoutRows, "holdout row")}, which only the gate may read.`,
    otherRows && `Left out: ${count(otherRows, "row")} of cases that are not in development.`,
  );
}
