import type { CompareResult, CompareRow, TrialCounts } from "../../analysis/compare/compare.ts";
import { plain } from "../../core/format.ts";
import { sum } from "../../stats/descriptive.ts";
import { type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { rangeWidth, toQualityDifference } from "../../trials/scoring/scale.ts";
import { shownSide } from "../scores.ts";

/** The one reading of a comparison, from which every sentence and tile about it is made. */
export interface Standing {
  /**
   * `failing`: the candidate's lost calls are what holds it back. `slightly_worse` is a pass with a
   * loss inside the margin, and `worse_elsewhere` one on core with a loss that may be beyond it.
   * `worse` is no pass, with a row that is shown worse; in `worse_in_all` only the total is.
   */
  verdict:
    | "better"
    | "as_good"
    | "slightly_worse"
    | "worse_elsewhere"
    | "worse"
    | "worse_in_all"
    | "failing"
    | "unsettled";
  /** The row that the verdict rests on. */
  row: CompareRow;
  /** The rows that are shown worse at all, the largest loss first. */
  worse: CompareRow[];
  /** Each system's trials, over all rows. */
  trials: ByArm<TrialCounts>;
}

/** More than this many times the present evidence is no advice that anyone could follow. */
const MOST_GROWTH = 20;
const ALWAYS_PRACTICAL = 2000;

/** Reads a comparison. */
export function readStanding({ rows, overall, settings, total }: CompareResult): Standing {
  const gain = (value: number | null): number => toQualityDifference(value ?? NaN, settings);
  const byLoss = rows.toSorted((a, b) => (gain(a.difference) || 0) - (gain(b.difference) || 0));
  const deciding = byLoss.filter(({ name }) => overall.rows.includes(name));
  const worse = byLoss.filter(({ isWorse }) => isWorse);
  const trials = byArm((arm) => totalTrials(rows.map((row) => row[`${arm}Trials`])));
  const inAll = total && shownSide(total, settings);
  const standing = (verdict: Standing["verdict"], row: CompareRow): Standing => ({
    verdict,
    row,
    worse,
    trials,
  });
  if (overall.result === "inferior") return standing("worse", deciding[0]);
  if (overall.result === "non_inferior") {
    const lost = worse.find(({ result }) => result !== "non_inferior");
    const isBeyondInAll = inAll === "worse" &&
      Math.min(gain(total!.lower), gain(total!.upper)) < -settings.margin / rangeWidth(settings);
    if (lost || isBeyondInAll) return standing("worse_elsewhere", lost ?? byLoss[0]);
    if (worse.length > 0) return standing("slightly_worse", worse[0]);
    const isBetter = inAll === "better" &&
      deciding.some(({ passesAtMargin }) => passesAtMargin === 0);
    return standing(isBetter ? "better" : "as_good", deciding[0]);
  }
  const failing = deciding.find((row) =>
    lostTrials(row.candidateTrials) > lostTrials(row.incumbentTrials) &&
    (row.mayHideLoss || row.mayBeWorse || row.reason !== null)
  );
  if (failing) return standing("failing", failing);
  if (worse.length > 0) return standing("worse", worse[0]);
  return standing(inAll === "worse" ? "worse_in_all" : "unsettled", deciding[0]);
}

/** Trials that have no score: failed calls, ungraded answers and missing rows. */
export function lostTrials({ excluded, missing }: TrialCounts): number {
  return excluded + missing;
}

/** About how many cases in all would settle a row; `null` if no practical number would. */
export function casesToSettle({ familiesToSettle, families, cases }: CompareRow): number | null {
  if (familiesToSettle === null) return null;
  const needed = familiesToSettle * cases / families;
  if (needed > Math.max(ALWAYS_PRACTICAL, MOST_GROWTH * cases)) return null;
  const rounded = Number(plain(needed, 2));
  return rounded > cases ? rounded : Math.ceil(needed);
}

/**
 * Whether more cases would help: they would settle it, or its bounds are still two margins apart.
 */
export function needsMoreCases(row: CompareRow, margin: number): boolean {
  return casesToSettle(row) !== null || row.lower === null || row.upper! - row.lower > 2 * margin;
}

function totalTrials(counts: readonly TrialCounts[]): TrialCounts {
  const total = (key: keyof TrialCounts): number => sum(counts.map((count) => count[key]));
  return {
    attempted: total("attempted"),
    scored: total("scored"),
    outputFailures: total("outputFailures"),
    excluded: total("excluded"),
    missing: total("missing"),
  };
}
