import { overallResult } from "../../analysis/compare/overall_result.ts";
import { ParityError } from "../../core/error.ts";
import { capitalized, count } from "../../core/format.ts";
import { option, warned } from "../../core/notice.ts";
import { requireNumber } from "../../core/options.ts";
import type { Result } from "../../core/result.ts";
import { sum } from "../../stats/descriptive.ts";
import { firstItems } from "../../table/codes.ts";
import type { Table } from "../../table/table.ts";
import { costPerRow } from "../../trials/cost/row_costs.ts";
import { type ByArm, byArm, requireArms } from "../../trials/pairing/arms.ts";
import { isJudged } from "../../trials/pairing/scoring_flaw.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import { type Scored, scoreTrials } from "../../trials/scoring/scored.ts";
import { perCase, tallySystem } from "../../trials/scoring/tally.ts";
import { decidingBenefits } from "../claim.ts";
import {
  type Contract,
  costRules,
  eventGates,
  REGRESSION_GATE,
  regressionLimit,
  scoreOptions,
  systemNames,
} from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import { readCaseFacts } from "../evidence/case_facts.ts";
import type { CaseFacts, Evidence } from "../evidence/evidence.ts";
import { align, gatherEvidence } from "../evidence/gather_evidence.ts";
import type { Receipt } from "../records.ts";
import { checkRules } from "../rules/apply_rules.ts";
import type { RuleResult } from "../rules/rule.ts";
import { RULES } from "../rules/rules.ts";
import { unfitScores } from "../unfit_results.ts";
import { monitoredRows } from "./monitored_rows.ts";
import { productionLog, requireTrafficKind } from "./production_log.ts";
import { type CostTest, type MonitorRow, testCost, testQuality } from "./quality_and_cost.ts";

/** Options for `monitor`. */
export interface MonitorOptions {
  /** The log is a randomised split of live traffic, not shadow traffic. Default: false. */
  live?: boolean;
  /**
   * The most that one task can cost, in dollars, where the contract has no cap. Default: the
   * receipt's ceiling.
   */
  costCap?: number;
}

/** What a production test ran under. */
export interface MonitorSettings extends Scale, ByArm<string> {
  evalId: string;
  receiptId: string;
  alpha: number;
  live: boolean;
  costCap: number | null;
  /** Units were taken by start time. Otherwise they were taken in the order of the file. */
  isTimed: boolean;
}

/** The result of `monitor`. */
export interface MonitorResult
  extends Result<"monitor", MonitorSettings, { rows: number; cases: number }, MonitorRow> {
  /** On the log as it stands. */
  verdict: "pass" | "fail" | "undecided";
  /** Whether the candidate costs less per task, over all the traffic. */
  cost: CostTest;
  /**
   * The gate's own rules on the log. One on harm fails it, and one on validity keeps it from
   * passing.
   */
  gates: Pick<RuleResult, "name" | "stage" | "result" | "summary">[];
  /** The candidate's events; `null` where the log does not count them. */
  blocking: { gate: string; limit: number; events: number | null }[];
}

/** The production test on a log as it stands, under a decision that still holds. */
export function testProduction(
  receipt: Receipt,
  trials: Table,
  options: MonitorOptions,
): MonitorResult {
  const { contract } = receipt.preregistration;
  if (receipt.outcome === "hold") {
    throw new ParityError(
      "receipt_not_usable",
      `That receipt's outcome is hold, by the ${receipt.decidedBy} rule, and no ` +
        "production test overturns that.",
    );
  }
  if (isJudged(trials)) {
    throw new ParityError(
      "unfit_results",
      "These scores are judges' verdicts, which cannot show parity.",
    );
  }
  const scored = scoreTrials(trials, { ...scoreOptions(contract), by: "none" });
  if (scored.leftOut.holdoutRows > 0) {
    throw new ParityError(
      "unfit_results",
      `The partition of ${count(scored.leftOut.holdoutRows, "row")} is holdout. If they are ` +
        "production traffic, clear that column. If they are the gate's results, take them out.",
    );
  }
  const systems = requireArms(scored, systemNames(contract));
  const { live = false } = options;
  const kind = requireTrafficKind(scored, systems, live);
  const cases = loggedCases(scored, systems);
  const aligned = align(contract, cases, { scored, systems }, kind);
  const log = productionLog(aligned.pairs, costPerRow(scored.frame, costRules(contract)), kind);
  const settings: MonitorSettings = {
    evalId: contract.eval_id,
    receiptId: receipt.id,
    ...systems,
    ...scored.scale,
    alpha: contract.parity_gate.alpha,
    live,
    costCap: resolveCostCap(contract, options.costCap),
    isTimed: log.isTimed,
  };
  const groups = monitoredRows(receipt, cases, aligned);
  const testing = { ...settings, rows: groups.length, flaw: aligned.pairs.flaw };
  const traffic = groups.map((group) => log.trafficOf(group.cases));
  const rows = groups.map(({ name, margin }, g) => testQuality(name, margin, traffic[g], testing));
  const deciding = groups.filter(({ decides }) => decides);
  // Every request is paid for, whichever row it is in. A limited go speaks only for its segment.
  const monitored = receipt.outcome === "limited_go"
    ? [...new Set(deciding.flatMap((group) => group.cases))]
    : Array.from(aligned.places);
  const ceiling = settings.costCap ?? receipt.cost?.ceiling ?? null;
  const tested = testCost(
    groups[0].cases.length === monitored.length ? traffic[0] : log.trafficOf(monitored),
    ceiling,
    testing,
  );
  const cost: CostTest = needsLowerCost(receipt)
    ? tested
    : { ...tested, result: "not_required", reason: null };
  const evidence = gatherEvidence(contract, cases, aligned);
  const gates = trafficGates(receipt, evidence, unfitScores(cases, aligned.pairs), kind);
  const broken = gates.filter(({ result }) => result === "fail");
  const quality = overallResult(rows, deciding.map(({ name }) => name)).result;
  const fails = quality === "inferior" || cost.result === "higher" ||
    broken.some(({ stage }) => stage === "harm");
  const holds = quality === "non_inferior" && ["lower", "not_required"].includes(cost.result) &&
    broken.length === 0;
  return {
    kind: "monitor",
    verdict: fails ? "fail" : holds ? "pass" : "undecided",
    settings,
    denominators: { rows: scored.frame.length, cases: monitored.length },
    rows,
    cost,
    gates,
    blocking: eventGates(contract).map(([gate, limit]) => {
      const { events, unknown } = evidence.blocking[gate];
      return { gate, limit, events: sum(events) || (sum(unknown) > 0 ? null : 0) };
    }),
    ...warned(scored.frame.warnings),
  };
}

function loggedCases(scored: Scored, systems: ByArm<string>): CaseFacts {
  const attempted = byArm((arm) => perCase(tallySystem(scored, systems[arm]).attempted, scored));
  const rows = firstItems(scored.frame.cases).filter((_, c) =>
    attempted.incumbent[c] + attempted.candidate[c] > 0
  );
  return readCaseFacts(scored.frame, rows);
}

/** No adverse case is owed in production, and a limit on regressions grows with the traffic. */
function trafficGates(
  receipt: Receipt,
  evidence: Evidence,
  unfit: string[],
  kind: "shadow" | "split",
): MonitorResult["gates"] {
  const { contract } = receipt.preregistration;
  const coreCases = ({ cases }: Evidence): number => caseGroups(contract, cases).core.cases.length;
  const limit = regressionLimit(contract);
  const growth = Math.max(1, coreCases(evidence) / coreCases(receipt.evidence));
  const inProduction: Contract = {
    ...contract,
    parity_gate: { ...contract.parity_gate, adverse_cases: 0 },
    blocking_gates: {
      ...Object.fromEntries(eventGates(contract)),
      // On a live split no request has both answers, so none can be seen to regress.
      ...limit !== undefined && kind === "shadow" &&
        { [REGRESSION_GATE]: Math.floor(limit * growth) },
    },
  };
  const input = { contract: inProduction, evidence, facts: { ...receipt.facts, stage: undefined } };
  const rules = checkRules(RULES.filter(({ onTraffic }) => onTraffic), input).results.filter((
    { result },
  ) => result !== "not_applicable");
  return [
    ...unfit.map((
      fault,
    ) => ({
      name: "fit_scores",
      stage: "validity",
      result: "fail",
      summary: `${capitalized(fault)}.`,
    } as const)),
    ...rules.map(({ name, stage, result, summary }) => ({ name, stage, result, summary })),
  ];
}

function resolveCostCap(
  { production_test: { cost_cap } }: Contract,
  given: number | undefined,
): number | null {
  if (given === undefined || given === cost_cap) return cost_cap;
  if (cost_cap !== null) {
    throw new ParityError(
      "conflicting_options",
      `The contract froze a cost cap of ${cost_cap}. Drop ${option("costCap")}.`,
      { cost_cap },
    );
  }
  return requireNumber(option("costCap"), given, { least: 1e-12 });
}

/**
 * Cost is waived only for a benefit other than cost: the one shown, or else the only kind declared.
 */
function needsLowerCost(receipt: Receipt): boolean {
  const declared = decidingBenefits(receipt);
  const shown = declared.filter(({ result }) => result === "shown");
  return declared.length === 0 ||
    (shown.length > 0 ? shown : declared).some(({ name }) => name === "lower_accepted_task_cost");
}
