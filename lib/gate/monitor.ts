import { ParityError } from "../core/error.ts";
import { requireNumber } from "../core/require_number.ts";
import type { Result } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import { type ByArm, requireArms } from "../trials/arms.ts";
import { isJudged } from "../trials/as_judged.ts";
import type { Scale } from "../trials/scale.ts";
import { scoreTrials } from "../trials/scored.ts";
import type { Table } from "../trials/table.ts";
import { decidingBenefits } from "./claim.ts";
import { type Contract, eventGates, scoreOptions, systemNames } from "./contract.ts";
import { eventCounts } from "./gather_counts.ts";
import { productionLog } from "./production_arms.ts";
import { type CostTest, type MonitorRow, testCost, testQuality } from "./production_test.ts";
import type { Receipt } from "./records.ts";
import { monitoredRows } from "./monitored_rows.ts";

/** Options for `monitor`. */
export interface MonitorOptions {
  /** The log is a randomised split of live traffic, not shadow traffic. Default: false. */
  live?: boolean;
  /** The most that one task can cost, in dollars, where the contract has no `production_test.cost_cap`. */
  costCap?: number;
}

/** What a production test ran under. */
export interface MonitorSettings extends Scale, ByArm<string> {
  evalId: string;
  receiptId: string;
  alpha: number;
  live: boolean;
  costCap: number | null;
  /** Units were taken by start time. Otherwise a verdict holds for the log as it stands. */
  isTimed: boolean;
}

/** The result of `monitor`. */
export interface MonitorResult
  extends Result<"monitor", MonitorSettings, { rows: number; cases: number }, MonitorRow> {
  verdict: "pass" | "fail" | "undecided";
  cost: CostTest;
  /** The candidate's events; `null` where the log has no such column. */
  blocking: { gate: string; limit: number; events: number | null }[];
}

/**
 * The production test: anytime-valid non-inferiority under the receipt's margins, together with
 * strictly lower cost unless the receipt's benefit was another. Rerun it as often as you like.
 */
export function monitor(
  receipt: Receipt,
  trials: Table,
  options: MonitorOptions = {},
): MonitorResult {
  const { contract } = receipt.preregistration;
  if (receipt.outcome === "hold") {
    throw new ParityError(
      `That receipt's outcome is hold, by the ${receipt.decidedBy} rule, and no production test overturns that.`,
    );
  }
  if (isJudged(trials)) {
    throw new ParityError("These scores are judges' verdicts, which cannot show parity.");
  }
  const scored = scoreTrials(trials, { ...scoreOptions(contract), by: "none" });
  const systems = requireArms(scored, systemNames(contract));
  const { live = false } = options;
  const log = productionLog(scored, systems, {
    live,
    reviewRate: contract.scoring.review_rate ?? undefined,
  });
  const settings: MonitorSettings = {
    evalId: contract.eval_id,
    receiptId: receipt.id,
    ...systems,
    ...scored.scale,
    alpha: contract.parity_gate.alpha,
    live,
    costCap: costCapOf(contract, options.costCap),
    isTimed: log.isTimed,
  };

  const groups = monitoredRows(receipt, scored);
  const rows = groups.map(({ name, margin, cases }) =>
    testQuality(name, margin, log.unitsOf(cases), settings)
  );
  const monitored = [...new Set(groups.flatMap(({ cases }) => cases))];
  const tested = testCost(log.unitsOf(monitored), settings.costCap, settings);
  const cost: CostTest = needsLowerCost(receipt)
    ? tested
    : { ...tested, result: "not_required", reason: null };
  const holds = rows.every((row) => row.result === "non_inferior") &&
    ["lower", "not_required"].includes(cost.result);
  const blocking = eventGates(contract).map(([gate, limit]) => (
    {
      gate,
      limit,
      events: scored.frame.columns.has(gate)
        ? sum(eventCounts({ scored, systems }, "candidate", gate).events)
        : null,
    }
  ));
  const fails = rows.some((row) => row.result === "inferior" || row.hasDrifted) ||
    blocking.some(({ events, limit }) => (events ?? 0) > limit) || cost.result === "higher";
  return {
    kind: "monitor",
    verdict: fails ? "fail" : holds ? "pass" : "undecided",
    settings,
    denominators: { rows: scored.frame.length, cases: monitored.length },
    rows,
    cost,
    blocking,
    warnings: scored.frame.warnings,
  };
}

function costCapOf(
  { production_test: { cost_cap } }: Contract,
  given: number | undefined,
): number | null {
  if (given === undefined || given === cost_cap) return cost_cap;
  if (cost_cap !== null) {
    throw new ParityError(`The contract froze a cost cap of ${cost_cap}. Drop --cost-cap.`);
  }
  return requireNumber("--cost-cap", given, { least: 1e-12 });
}

/** Cost is waived only for a benefit other than cost: the one shown, or else the only kind declared. */
function needsLowerCost(receipt: Receipt): boolean {
  const declared = decidingBenefits(receipt);
  const shown = declared.filter(({ result }) => result === "shown");
  return declared.length === 0 ||
    (shown.length > 0 ? shown : declared).some(({ name }) => name === "lower_accepted_task_cost");
}
