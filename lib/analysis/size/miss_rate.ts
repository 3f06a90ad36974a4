import { option, warned } from "../../core/notice.ts";
import { checkOptions, requireNumber } from "../../core/options.ts";
import type { Result } from "../../core/result.ts";
import { binomialBounds, drawsForBound } from "../../stats/bounds/binomial.ts";
import { requireAlpha } from "../../stats/distributions.ts";

/** Options for `missRateBound`. Give either, or both. */
export interface MissRateOptions {
  /** Independent seeded adverse cases, none of them missed. */
  adverse?: number;
  /** A wanted upper bound on the miss rate, as a share. */
  missBound?: number;
  /** Default: 0.05. */
  alpha?: number;
}

/** So many adverse cases with no miss put the miss rate below `upper`. */
export interface MissRateRow {
  cases: number;
  upper: number;
  /** The bound that was asked for, if `cases` was found from one. */
  wanted: number | null;
}

/** The result of `missRateBound`. */
export type MissRateResult = Result<"miss_rate", { alpha: number }, object, MissRateRow>;

/**
 * The exact upper bound on a miss rate after no misses, and the cases that a wanted bound takes.
 *
 * ```ts
 * import { missRateBound } from "@parity-kit/parity";
 *
 * console.log(missRateBound({ adverse: 59 }).rows[0]);
 * ```
 */
export function missRateBound(options: MissRateOptions): MissRateResult {
  const { adverse, missBound } = checkOptions("missRateBound", options, [
    "adverse",
    "missBound",
    "alpha",
  ]);
  const alpha = requireAlpha(options.alpha);
  const row = (cases: number, wanted: number | null): MissRateRow => (
    { cases, upper: binomialBounds(0, cases, alpha).upper, wanted }
  );
  const rows: MissRateRow[] = [];
  if (adverse !== undefined || missBound === undefined) {
    rows.push(
      row(requireNumber(option("adverse"), adverse, { least: 1, most: 1e7, whole: true }), null),
    );
  }
  if (missBound !== undefined) {
    requireNumber(option("missBound"), missBound, { least: 1e-6, most: 0.99 });
    rows.push(row(drawsForBound(missBound, alpha), missBound));
  }
  return { kind: "miss_rate", settings: { alpha }, denominators: {}, rows, ...warned() };
}
