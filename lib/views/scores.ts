/**
 * The product's words for scores. A pass rate is in percent and points, and any other score in its
 * own unit. A difference says "worse" or "better", never a bare sign, and a change in cost
 * "cheaper" or "dearer". There is one confidence, that of each one-sided bound.
 */

import type { ParityResult } from "../analysis/compare/non_inferiority.ts";
import type { RowCounts } from "../analysis/settings.ts";
import { count, decimal, percent, plain, UNKNOWN } from "../core/format.ts";
import type { Tone } from "../results/report.ts";
import { rangeWidth, type Scale } from "../trials/scoring/scale.ts";
import { sentences } from "./wording.ts";

/** A scale, and whether some scores lie between its ends. */
export interface Unit extends Scale {
  isGraded?: boolean;
}

/** Bounds on a figure; `null` where there are none. */
export interface Interval {
  lower: number | null;
  upper: number | null;
}

/** Each result of a test against the margin, in words. */
export const RESULT_CELLS: Record<ParityResult, { text: string; tone: Tone }> = {
  non_inferior: { text: "within margin", tone: "good" },
  inferior: { text: "beyond margin", tone: "bad" },
  inconclusive: { text: "not settled", tone: "open" },
};

/** A row's result. One that is shown worse says so, whichever side of the margin it is on. */
export function resultCell(
  row: Interval & { result: ParityResult },
  unit: Unit,
): { text: string; tone: Tone } {
  const { result } = row;
  if (result === "inferior" || shownSide(row, unit) !== "worse") return RESULT_CELLS[result];
  return result === "inconclusive"
    ? { text: "worse, size unsure", tone: "open" }
    : { text: "worse, in margin", tone: "good" };
}

/** Which side of no difference the bounds are on; `null` if they reach it, or there are none. */
export function shownSide({ lower, upper }: Interval, unit: Unit): "worse" | "better" | null {
  return lower === null || upper === null || lower * upper <= 0 ? null : direction(lower, unit);
}

/** Whether a mean of these scores is a share of the trials, to be read in percent. */
export function isRate({ range, isGraded }: Unit): boolean {
  return range[0] === 0 && range[1] === 1 && !isGraded;
}

/** A mean score: `59.8%`, or `7.35`. */
export function score(value: number | null, unit: Unit): string {
  return isRate(unit) ? percent(value, 1) : decimal(value, digitsFor(unit));
}

/** The size of a difference or an SD, with no direction: `5.2 points`, or `0.35`. */
export function amount(value: number | null, unit: Unit): string {
  return value === null ? UNKNOWN : withUnit(sizeText(value, unit), unit);
}

/** A margin, or another size that was chosen and not measured, with all its digits. */
export function exactAmount(value: number, unit: Unit): string {
  return withUnit(plain(Math.abs(value) * perUnit(unit)), unit);
}

/** A margin rounded up, so that a test at the printed margin does pass. */
export function marginAbove(value: number, unit: Unit): string {
  const steps = 10 ** digitsFor(unit);
  return amount(Math.ceil(value * steps - 1e-9) / steps, unit);
}

/** Candidate minus incumbent: `5.2 points worse`, `0.35 better` or `no change`. */
export function difference(value: number | null, unit: Unit): string {
  if (value === null) return UNKNOWN;
  return Math.abs(value) < 1e-12 ? "no change" : `${amount(value, unit)} ${direction(value, unit)}`;
}

/** Bounds on a difference, for a table: `2.3 to 8.3 points worse`, `8.3 worse to 2.1 better`. */
export function differenceRange({ lower, upper }: Interval, unit: Unit): string {
  if (lower === null || upper === null) return UNKNOWN;
  const [worst, best] = worstFirst(lower, upper, unit);
  if (best < 0) return `${sizeText(best, unit)} to ${amount(worst, unit)} worse`;
  if (worst > 0) return `${sizeText(worst, unit)} to ${amount(best, unit)} better`;
  return `${sizeText(worst, unit)} worse to ${sizeText(best, unit)} better`;
}

/** The same, as the end of a sentence that starts "The candidate is". */
export function whatBoundsShow(lower: number, upper: number, unit: Unit): string {
  const [worst, best] = worstFirst(lower, upper, unit);
  if (best < 0) return `worse by ${sizeText(best, unit)} to ${amount(worst, unit)}`;
  if (worst > 0) return `better by ${sizeText(worst, unit)} to ${amount(best, unit)}`;
  return `between ${amount(worst, unit)} worse and ${amount(best, unit)} better`;
}

/** Bounds on anything else: `55.1% to 64.2%`, or a dash when there are none. */
export function interval({ lower, upper }: Interval, format: (value: number) => string): string {
  return lower === null || upper === null ? UNKNOWN : `${format(lower)} to ${format(upper)}`;
}

/** A ratio of costs: `60% cheaper`, `269% dearer` or `no change`. */
export function costChange(ratio: number | null): string {
  if (ratio === null) return UNKNOWN;
  if (Math.abs(ratio - 1) < 1e-9) return "no change";
  return ratio < 1 ? `${percent(1 - ratio)} cheaper` : `${percent(ratio - 1)} dearer`;
}

/** Bounds on a ratio of costs, rounded outward: `62% cheaper to 55% cheaper`. */
export function costRange(lower: number | null, upper: number | null): string {
  if (lower === null || upper === null) return UNKNOWN;
  const outward = (ratio: number, round: (value: number) => number): string =>
    costChange(ratio < 0.01 ? ratio : round(Number(plain(100 * ratio, 9))) / 100);
  return `${outward(lower, Math.floor)} to ${outward(upper, Math.ceil)}`;
}

/** `95% confidence`: that of each bound by itself. */
export function confidence(alpha: number): string {
  return `${plain(100 * (1 - alpha), 4)}% confidence`;
}

/** The header of a column of bounds. */
export function boundsHeader(alpha: number): string {
  return `Bounds, ${confidence(alpha)}`;
}

/** An axis of mean scores. */
export function scoreAxis(unit: Unit): (value: number) => string {
  return (value) => plain(value * perUnit(unit)) + (isRate(unit) ? "%" : "");
}

/** An axis of differences: its label says which way is worse, and its ticks have no sign. */
export function differenceAxis(unit: Unit): { axis: string; format(value: number): string } {
  const [left, right] = unit.lowerIsBetter ? ["better", "worse"] : ["worse", "better"];
  return {
    axis: `← ${left}    ${isRate(unit) ? "Points" : "Score"}    ${right} →`,
    format: (value) => plain(Math.abs(value) * perUnit(unit)),
  };
}

/** The header of the column that names a result's rows. */
export function rowHeader(by: string): string {
  return by === "none" ? "Cases" : by === "bank" ? "Bank" : `By ${by}`;
}

/** What one group of cases is called: `bank`, or the column that they are grouped by. */
export function groupNoun(by: string): string {
  return by === "bank" ? by : `${by} group`;
}

/** The range and direction of scores. */
export function scaleNote(unit: Unit): string {
  const better = `${unit.lowerIsBetter ? "lower" : "higher"} is better`;
  return isRate(unit)
    ? `Scores are in percent, and ${better}; a point is one case in a hundred.`
    : `Scores run from ${unit.range.join(" to ")}, and ${better}.`;
}

/** What was left out because of its partition. */
export function leftOutNotes({ holdoutRows, otherRows }: Partial<RowCounts>): string[] {
  return sentences(
    holdoutRows && `Left out: ${count(holdoutRows, "holdout row")}, which only the gate may read.`,
    otherRows && `Left out: ${count(otherRows, "row")} of cases that are not in development.`,
  );
}

/** Decimals that resolve a thousandth of the range. */
function digitsFor(unit: Unit): number {
  return Math.max(0, 3 - Math.round(Math.log10(rangeWidth(unit))));
}

function perUnit(unit: Unit): number {
  return isRate(unit) ? 100 : 1;
}

/** A size above 0 never reads as 0. */
function sizeText(value: number, unit: Unit): string {
  const size = Math.abs(value) * perUnit(unit);
  const text = decimal(size, isRate(unit) ? 1 : digitsFor(unit));
  return Number(text) === 0 && size > 1e-9 ? plain(size, 1) : text;
}

function withUnit(size: string, unit: Unit): string {
  return isRate(unit) ? `${size} ${size === "1" ? "point" : "points"}` : size;
}

function direction(value: number, { lowerIsBetter }: Unit): "worse" | "better" {
  return value < 0 === lowerIsBetter ? "better" : "worse";
}

/** As gains, so that below 0 is worse whichever way the scores run. */
function worstFirst(lower: number, upper: number, unit: Unit): [worst: number, best: number] {
  return unit.lowerIsBetter ? [-upper, -lower] : [lower, upper];
}
