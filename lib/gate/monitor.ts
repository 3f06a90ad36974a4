import { ParityError } from "../core/error.ts";
import { requireNumber } from "../core/require_number.ts";
import type { Result } from "../core/result.ts";
import { type ByArm, requireArms } from "../trials/arms.ts";
import { isJudged } from "../trials/as_judged.ts";
import { firstItems } from "../trials/codes.ts";
import type { Scale } from "../trials/scale.ts";
import { type Scored, scoreTrials } from "../trials/scored.ts";
import type { Table } from "../trials/table.ts";
import { caseFactsOf } from "./case_facts.ts";
import { type Contract, scoreOptions, systemNames } from "./contract.ts";
import { caseGroups } from "./parity_rows.ts";
import { productionLog } from "./production_arms.ts";
import { type CostTest, type MonitorRow, testCost, testQuality } from "./production_test.ts";
import type { Receipt } from "./records.ts";
import type { BenefitTest } from "./rules/benefit.ts";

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
  if (receipt.verdict === "invalid") {
    throw new ParityError(
      "That receipt is invalid, so it earns no production test. Decide on valid evidence first.",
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
  const fails = rows.some((row) => row.result === "inferior") || cost.result === "higher";
  return {
    kind: "monitor",
    verdict: fails ? "fail" : holds ? "pass" : "undecided",
    settings,
    denominators: { rows: scored.frame.length, cases: monitored.length },
    rows,
    cost,
    warnings: [
      ...scored.frame.warnings,
      ...receipt.outcome === "hold"
        ? ["The receipt's outcome is hold, and no production test overturns that."]
        : [],
    ],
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
function needsLowerCost({ rules, outcome }: Receipt): boolean {
  const { figures } = rules.find(({ name }) =>
    name === (outcome === "limited_go" ? "segment" : "benefit")
  )!;
  const declared = (figures.benefits ?? []) as BenefitTest[];
  const shown = declared.filter(({ result }) => result === "shown");
  return declared.length === 0 ||
    (shown.length > 0 ? shown : declared).some(({ name }) => name === "lower_accepted_task_cost");
}

/** The receipt's rows, where the log has the columns that they select on; else all its traffic. */
function monitoredRows(
  { preregistration: { contract }, outcome, parity }: Receipt,
  { frame, layout }: Scored,
): { name: string; margin: number; cases: number[] }[] {
  const rowOfId = firstItems(frame.cases);
  const present = [...layout.ids.keys()].filter((c) => layout.ids[c] !== 0);
  const facts = caseFactsOf(frame, Int32Array.from(present, (c) => rowOfId[layout.ids[c]]));
  const claimed = parity.filter((row) => row.isSegment || outcome !== "limited_go");
  const { rows, banks } = caseGroups(contract, facts);
  const casesOf = (name: string): number[] =>
    Array.from(rows.find(({ group }) => group.name === name)?.group.cases ?? [], (i) => present[i]);
  const { rows: listed, segment } = contract.parity_gate;
  const selectsOn = (column: "condition" | "request_type"): boolean =>
    [...listed ?? [], ...segment ? [segment] : []].some((row) => row[column] !== null) ||
    (column === "condition" && listed === null &&
      claimed.some(({ name }) => name.startsWith("core/")));
  const canTellRows =
    (["condition", "request_type"] as const).every((column) =>
      !selectsOn(column) || frame.caseColumns.has(column)
    ) &&
    (frame.caseColumns.has("bank") ||
      claimed.every(({ name }) => casesOf(name).length > 0 || name.startsWith("core/")));
  if (canTellRows) {
    return claimed.map(({ name, margin }) => ({ name, margin, cases: casesOf(name) }));
  }
  const cases = banks.flatMap((bank) => Array.from(bank.cases, (i) => present[i]));
  return [{ name: "all traffic", margin: Math.min(...claimed.map((row) => row.margin)), cases }];
}
