import { warned } from "../core/notice.ts";
import { checkOptions } from "../core/options.ts";
import { orNull, type Result } from "../core/result.ts";
import { shareBounds } from "../stats/bounds/bounds.ts";
import { sum } from "../stats/descriptive.ts";
import type { Table } from "../table/table.ts";
import { attemptedGroups } from "../trials/pairing/pairs.ts";
import { familyMeans, totalIn } from "../trials/scoring/groups.ts";
import { toScore } from "../trials/scoring/scale.ts";
import { type Scored, type ScoreOptions, scoreTrials } from "../trials/scoring/scored.ts";
import { caseQuality, perCase, tallySystem } from "../trials/scoring/tally.ts";
import { measureReliability, type ReliabilityRow } from "./compare/reliability.ts";
import {
  ANALYSIS_OPTIONS,
  type RowCounts,
  rowCounts,
  type ScoreSettings,
  scoreSettings,
} from "./settings.ts";

/** One system on one bank, on the cases that it was scored on. */
export interface SummaryRow extends ReliabilityRow {
  cases: number;
  families: number;
  attempted: number;
  scored: number;
  outputFailures: number;
  excluded: number;
  /** Over cases, in score units; `null` when no trial was scored. */
  mean: number | null;
  /** Each one-sided at alpha; `null` with fewer than two families. */
  lower: number | null;
  upper: number | null;
}

/** The result of `summarize`. */
export type SummaryResult = Result<"summary", ScoreSettings, RowCounts, SummaryRow>;

/**
 * Each system on its own: mean score, pass^k and flips. Nothing here is paired.
 *
 * ```ts
 * import { readTrials, summarize } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * for (const { system, name, mean } of summarize(trials).rows) console.log(system, name, mean);
 * ```
 */
export function summarize(
  trials: Table,
  options: ScoreOptions & { alpha?: number } = {},
): SummaryResult {
  options = checkOptions("summarize", options, ANALYSIS_OPTIONS);
  const scored = scoreTrials(trials, options);
  const settings = scoreSettings(scored, options);
  return {
    kind: "summary",
    settings,
    denominators: rowCounts(scored),
    rows: scored.systems.flatMap((system) => summaryRows(scored, system, settings.alpha)),
    ...warned(scored.frame.warnings),
  };
}

function summaryRows(source: Scored, system: string, alpha: number): SummaryRow[] {
  const tally = tallySystem(source, system);
  const [attempted, scored, outputFailures] = [tally.attempted, tally.scored, tally.outputFailures]
    .map((counts) => perCase(counts, source));
  const quality = caseQuality(source, system);
  const groups = attemptedGroups(source, [attempted]);
  const reliability = measureReliability(source, system, groups);
  return groups.map((group, i) => {
    const families = familyMeans(quality, group);
    const bounds = shareBounds(families, alpha);
    const ends = [toScore(bounds.lower, source.scale), toScore(bounds.upper, source.scale)];
    return {
      ...reliability[i],
      cases: sum(families.weights),
      families: bounds.families,
      attempted: totalIn(attempted, group),
      scored: totalIn(scored, group),
      outputFailures: totalIn(outputFailures, group),
      excluded: totalIn(attempted, group) - totalIn(scored, group),
      mean: orNull(toScore(bounds.mean, source.scale)),
      lower: orNull(Math.min(...ends)),
      upper: orNull(Math.max(...ends)),
    };
  });
}
