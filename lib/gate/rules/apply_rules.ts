import type { Contract } from "../contract/contract.ts";
import type { Evidence, Facts } from "../evidence/evidence.ts";
import { measure, type Measures } from "../evidence/measure.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Finding, RuleInput, RuleResult, ScoredInput, Stage } from "./rule.ts";
import { adverseMeasured } from "./validity/adverse_measured.ts";
import { adverseMisses } from "./harm/adverse_misses.ts";
import { benefit } from "./promotion/benefit.ts";
import { blockingEvents } from "./harm/blocking_events.ts";
import { blockingMeasured } from "./validity/blocking_measured.ts";
import { coreRegressions } from "./harm/core_regressions.ts";
import { earlyStop } from "./harm/early_stop.ts";
import { exclusions } from "./validity/exclusions.ts";
import { frozenModels } from "./validity/frozen_models.ts";
import { graderCalibrated } from "./validity/grader_calibrated.ts";
import { holdoutUnused } from "./validity/holdout_unused.ts";
import { incumbentAdverse } from "./validity/incumbent_adverse.ts";
import { incumbentFloor } from "./validity/incumbent_floor.ts";
import { noInferiorRow } from "./harm/no_inferior_row.ts";
import { parity } from "./promotion/parity.ts";
import { segment } from "./promotion/segment.ts";

export type Verdict = "pass" | "fail" | "invalid";
export type Outcome = "promote" | "limited_go" | "shadow" | "hold";
export const OUTCOMES: readonly Outcome[] = ["promote", "limited_go", "shadow", "hold"];

/** What the rules come to. */
export interface Ruling {
  verdict: Verdict;
  outcome: Outcome;
  /** The rule that settled the outcome. */
  decidedBy: string;
  rules: RuleResult[];
}

const WITHHELD: Finding = {
  result: "withheld",
  summary: "This run is invalid, and its scores are withheld.",
  next: null,
  figures: {},
};

/** Applies every rule, then the table of outcomes. `decide` adds the words of the claim. */
export function applyRules(
  contract: Contract,
  evidence: Evidence,
  facts: Facts,
): Ruling & { measures?: Measures } {
  const { scores } = evidence;
  const input: RuleInput = {
    contract,
    evidence,
    facts,
    groups: caseGroups(contract, evidence.cases),
  };
  const scored = scores &&
    { ...input, scores, measures: measure(contract, evidence, { ...input, scores }) };
  const onScores = (rule: (input: ScoredInput) => Finding): Finding =>
    scored ? rule(scored) : WITHHELD;
  const stages: Record<Stage, Record<string, Finding>> = {
    validity: {
      holdout_unused: holdoutUnused(input),
      exclusions: exclusions(input),
      frozen_models: frozenModels(input),
      adverse_measured: adverseMeasured(input),
      blocking_measured: blockingMeasured(input),
      grader_calibrated: graderCalibrated(input),
      incumbent_floor: onScores(incumbentFloor),
      incumbent_adverse: incumbentAdverse(input),
    },
    harm: {
      early_stop: earlyStop(input),
      blocking_events: blockingEvents(input),
      adverse_misses: adverseMisses(input),
      core_regressions: onScores(coreRegressions),
      no_inferior_row: onScores(noInferiorRow),
    },
    promotion: { parity: onScores(parity), benefit: onScores(benefit), segment: onScores(segment) },
  };
  const rules = Object.entries(stages).flatMap(([stage, findings]) =>
    Object.entries(findings).map(([name, finding]) => ({ name, stage: stage as Stage, ...finding }))
  );
  const [verdict, outcome, decidedBy] = outcomeOf(contract, rules);
  return { verdict, outcome, decidedBy, rules, measures: scored?.measures };
}

/** The first line that applies decides. */
function outcomeOf(contract: Contract, rules: readonly RuleResult[]): [Verdict, Outcome, string] {
  const result = (name: string): Finding["result"] =>
    rules.find((rule) => rule.name === name)!.result;
  const firstFailure = (stage: Stage): RuleResult | undefined =>
    rules.find((rule) =>
      rule.stage === stage && (rule.result === "fail" || rule.result === "withheld")
    );

  // A run that stopped for harm has gaps by design.
  if (result("early_stop") === "fail" && result("holdout_unused") === "pass") {
    return ["fail", "hold", "early_stop"];
  }
  const [invalid, harm] = [firstFailure("validity"), firstFailure("harm")];
  if (invalid) return ["invalid", "hold", invalid.name];
  if (harm) return ["fail", "hold", harm.name];

  const hasParity = result("parity") === "pass";
  if (hasParity && result("benefit") === "pass") return ["pass", "promote", "benefit"];
  if (result("segment") === "pass") return ["fail", "limited_go", "segment"];

  const verdict = hasParity ? "pass" : "fail";
  const holdsWhenUnsure = contract.benefit_gate.uncertainty_rule.startsWith("hold");
  if (result("benefit") === "fail" || (holdsWhenUnsure && result("benefit") === "inconclusive")) {
    return [verdict, "hold", "benefit"];
  }
  return [verdict, "shadow", hasParity ? "benefit" : "parity"];
}
