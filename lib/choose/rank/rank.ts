import { brokenChecks, type CheckRow } from "../../analysis/compare/broken_checks.ts";
import { decidingRows, overallResult } from "../../analysis/compare/overall_result.ts";
import type { SpendRatio } from "../../analysis/cost/spend_ratio.ts";
import { type RowCounts, rowCounts } from "../../analysis/settings.ts";
import { warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import type { Result } from "../../core/result.ts";
import { shareAlpha } from "../../stats/bounds/share_alpha.ts";
import type { Table } from "../../table/table.ts";
import { byGroupName } from "../../trials/scoring/groups.ts";
import {
  CANDIDATE_SET_OPTIONS,
  type CandidateSetOptions,
  type CandidateSetSettings,
  type ChoiceResult,
  isWithinMargin,
  loadCandidates,
  resolveMargin,
} from "../candidate_set.ts";
import {
  candidateRows,
  incumbentPoints,
  markFrontier,
  type RankPoint,
  type RankRow,
} from "./rows.ts";

/** Options for `rank`. */
export interface RankOptions extends CandidateSetOptions {
  /** How much worse a candidate may be, in score units. Default: 5% of the range. */
  margin?: number;
}

/** The first thing that keeps a candidate from being recommended. */
export type Obstacle =
  | "inferior"
  | "broken_check"
  | "not_cheaper"
  | "inconclusive"
  | "unmeasured_check"
  | "cost_unknown"
  | "saving_not_shown";

/** One candidate over all its rows. */
export interface Standing {
  system: string;
  result: ChoiceResult;
  /** The row on which it is inferior or inconclusive. */
  bank: string | null;
  /** Over the deciding rows. */
  cost: SpendRatio;
  obstacle: Obstacle | null;
}

/** How a ranking was made. */
export interface RankSettings extends CandidateSetSettings {
  margin: number;
  /** The alpha of each candidate's bounds. */
  sharedAlpha: number;
  /** The rows on which a candidate must be non-inferior, and on which its cost is compared. */
  deciding: string[];
}

/** The result of `rank`. */
export interface RankResult extends Result<"rank", RankSettings, RowCounts, RankRow> {
  /** Always true: only the gate decides. */
  exploratory: true;
  /** The candidate to take to the gate; `null` means keep the incumbent. */
  recommended: string | null;
  /** The cheapest with no obstacle. From verdicts, it is worth human labels but not recommended. */
  leader: string | null;
  /** The incumbent on each bank. */
  incumbent: RankPoint[];
  /** The cheapest first, and those with no price last. */
  standings: Standing[];
  /** Checks that the incumbent passes and a candidate does not. */
  checks: CheckRow[];
}

/**
 * Compares every candidate with the incumbent, with alpha shared among them, and recommends the
 * cheapest that is shown non-inferior and shown cheaper, and that breaks no check.
 *
 * ```ts
 * import { loadPrices, priceTrials, rank, readTrials } from "@parity-kit/parity";
 *
 * const prices = await loadPrices({ priceFile: "data/candidates/prices.yaml" });
 * const trials = priceTrials(await readTrials("data/candidates/trials.csv"), prices);
 * console.log(rank(trials, { incumbent: "large" }).recommended);
 * ```
 */
export function rank(trials: Table, options: RankOptions = {}): RankResult {
  options = checkOptions("rank", options, [...CANDIDATE_SET_OPTIONS, "margin"]);
  const candidateSet = loadCandidates(trials, options);
  const { scored, settings } = candidateSet;
  const margin = resolveMargin(options.margin, settings);
  const alpha = shareAlpha(settings.alpha, settings.candidates.length, "candidate");
  const incumbent = incumbentPoints(candidateSet);
  const deciding = decidingRows(incumbent.map(({ bank }) => bank), settings.by);

  const found = settings.candidates.map((system) => {
    const { rows, cost, warnings } = candidateRows(candidateSet, system, {
      margin,
      alpha,
      incumbent,
      deciding,
    });
    // A larger alpha finds more breaks, so sharing it here would favour the candidates.
    const arms = { incumbent: settings.incumbent, candidate: system };
    const checks = brokenChecks(scored, arms, settings).map(({ row }) => row);
    const overall = overallResult(
      rows.map((row) => ({ ...row, name: row.bank })),
      deciding,
    );
    const standing = {
      system,
      result: overall.result,
      bank: isWithinMargin(overall.result) ? null : overall.rows[0],
      cost,
      obstacle: firstObstacle(overall.result, cost, checks),
    };

    const price = [cost.ratio ?? Infinity, rows[0].costPerAccepted ?? Infinity];
    return { rows, checks, standing, warnings, price };
  }).sort((a, b) => a.price[0] - b.price[0] || a.price[1] - b.price[1] || 0);

  const rows = found.flatMap(({ rows }) => rows).sort((a, b) => byGroupName(a.bank, b.bank));
  markFrontier([...incumbent, ...rows], settings.lowerIsBetter);
  const standings = found.map(({ standing }) => standing);
  const leader = standings.find(({ obstacle }) => obstacle === null)?.system ?? null;
  return {
    kind: "rank",
    exploratory: true,
    settings: { ...settings, margin, sharedAlpha: alpha, deciding },
    denominators: rowCounts(scored),
    recommended: settings.asJudged ? null : leader,
    leader,
    incumbent,
    standings,
    rows,
    checks: found.flatMap(({ checks }) => checks),
    ...warned([...scored.frame.warnings, ...found.flatMap(({ warnings }) => warnings)]),
  };
}

function firstObstacle(
  result: ChoiceResult,
  cost: SpendRatio,
  checks: CheckRow[],
): Obstacle | null {
  if (result === "inferior") return "inferior";
  if (checks.some((check) => check.result === "broken")) return "broken_check";
  if (cost.ratio !== null && cost.ratio >= 1 - 1e-9) return "not_cheaper";
  if (result === "inconclusive") return "inconclusive";
  if (checks.some((check) => check.result === "unmeasured")) return "unmeasured_check";
  if (cost.ratio === null) return "cost_unknown";
  return cost.upper !== null && cost.upper < 1 ? null : "saving_not_shown";
}
