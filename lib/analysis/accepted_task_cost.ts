import { count } from "../core/format.ts";
import type { Result } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import { ARMS, type ByArm, byArm, findArms, requireArms } from "../trials/arms.ts";
import { caseCostsOf } from "../trials/case_costs.ts";
import { byGroupName } from "../trials/groups.ts";
import { attemptedGroups, pairArms } from "../trials/pairs.ts";
import { type RowCosts, rowCostsOf } from "../trials/row_costs.ts";
import { rowsOf, type Scored, scoreTrials } from "../trials/scored.ts";
import type { Table } from "../trials/table.ts";
import { perCase, tallyOf } from "../trials/tally.ts";
import { type SpendRatio, spendRatio } from "./cost_comparison.ts";
import { type CostRow, costRows } from "./cost_rows.ts";
import {
  type PairOptions,
  type RowCounts,
  rowCounts,
  type ScoreSettings,
  scoreSettings,
} from "./settings.ts";

/** Options for `acceptedTaskCost`. */
export interface CostOptions extends PairOptions {
  /** Dollars per hour of human review. Without it, `review_minutes` leaves the cost unknown. */
  reviewRate?: number;
}

/** The candidate's cost per accepted task over the incumbent's, on one bank. */
export interface CostRatioRow extends SpendRatio {
  bank: string;
}

/** How a cost was calculated. Without two clear arms, both are `null`. */
export interface CostSettings extends ScoreSettings, ByArm<string | null> {
  reviewRate: number | null;
}

/** The result of `acceptedTaskCost`. */
export interface CostResult extends Result<"cost", CostSettings, RowCounts, CostRow> {
  /** Empty without two clear arms. */
  ratios: CostRatioRow[];
  /** Set by a gate that did not find parity: no saving is then stated as a finding. */
  lacksParity?: boolean;
}

/**
 * What an accepted task costs, by bank and system: all spend, failures and retries included, over
 * the tasks that were accepted. Two arms are costed on the cases that both attempted, and compared;
 * otherwise each system is costed on its own cases.
 *
 * ```ts
 * import { acceptedTaskCost, trialsFrom } from "@parity-kit/parity";
 *
 * const trials = trialsFrom([
 *   { case_id: "a", system: "small", score: 1, cost_usd: 1 },
 *   { case_id: "b", system: "small", score: 0, cost_usd: 1 },
 * ]);
 * console.log(acceptedTaskCost(trials).rows[0].costPerAccepted); // 2
 * ```
 */
export function acceptedTaskCost(trials: Table, options: CostOptions = {}): CostResult {
  const scored = scoreTrials(trials, options);
  const namesAnArm = (options.incumbent ?? options.candidate) !== undefined;
  const arms = (namesAnArm && scored.systems.length > 1 ? requireArms : findArms)(scored, options);
  const settings: CostSettings = {
    ...byArm((arm) => arms?.[arm] ?? null),
    ...scoreSettings(scored, options),
    reviewRate: options.reviewRate ?? null,
  };
  const perRow = rowCostsOf(scored.frame, options.reviewRate);
  const { rows, ratios, warnings } = arms
    ? pairedCosts(scored, perRow, { ...arms, alpha: settings.alpha })
    : { rows: separateCosts(scored, perRow), ratios: [], warnings: [] };
  return {
    kind: "cost",
    settings,
    denominators: rowCounts(scored),
    rows,
    ratios,
    warnings: [...scored.frame.warnings, ...warnings],
  };
}

/** Two arms on the cases that both attempted. */
export function pairedCosts(
  scored: Scored,
  perRow: RowCosts,
  { alpha, ...systems }: ByArm<string> & { alpha: number },
): Pick<CostResult, "rows" | "ratios" | "warnings"> {
  const { tallies } = pairArms(scored, systems);
  const inBoth = tallies.incumbent.attempted.map((n, v) => n && tallies.candidate.attempted[v]);
  const groups = attemptedGroups(scored, [perCase(inBoth, scored)]);
  const costs = byArm((arm) => {
    const pairedWith = systems[arm === "incumbent" ? "candidate" : "incumbent"];
    return caseCostsOf(scored, perRow, { system: systems[arm], arm, pairedWith });
  });
  const rows = byArm((arm) =>
    costRows(scored, systems[arm], { groups, perCase: costs[arm], perRow })
  );
  const spends = byArm((arm) => ({ spend: costs[arm].cost, accepted: costs[arm].accepted }));
  const ratios = groups.map((group, g) => {
    const gap = ARMS.map((arm) => rows[arm][g]).find((row) =>
      row.unpriced || row.accepted === null
    );
    return { bank: group.name, ...spendRatio(spends, group, { alpha, unknown: gap?.reason }) };
  });
  const unpaired = sum(
    ARMS.map((arm) => rowsOf(scored, systems[arm]).length - costs[arm].rows.length),
  );
  const warnings = unpaired === 0 ? [] : [
    `Cost leaves out ${
      count(unpaired, "row")
    } of cases or wordings that only one system attempted.`,
  ];
  return { rows: [...rows.incumbent, ...rows.candidate].sort(byBank), ratios, warnings };
}

function separateCosts(scored: Scored, perRow: RowCosts): CostRow[] {
  return scored.systems.flatMap((system) =>
    costRows(scored, system, {
      groups: attemptedGroups(scored, [perCase(tallyOf(scored, system).attempted, scored)]),
      perCase: caseCostsOf(scored, perRow, { system, arm: "candidate" }),
      perRow,
    })
  ).sort(byBank);
}

function byBank(a: CostRow, b: CostRow): number {
  return byGroupName(a.bank, b.bank);
}
