import type { Contract } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Evidence, Facts } from "../evidence/evidence.ts";
import { measure, type Measures } from "../evidence/measure.ts";
import { isEarly } from "../stages/schedule.ts";
import type { Finding, RuleInput, RuleResult, Stage } from "./rule.ts";
import { type Rule, RULES } from "./rules.ts";

export type Verdict = "pass" | "fail" | "invalid";
export type Outcome = "promote" | "limited_go" | "shadow" | "hold";
export const OUTCOMES: readonly Outcome[] = ["promote", "limited_go", "shadow", "hold"];

/** What the rules come to. */
export interface Ruling {
  verdict: Verdict;
  /** `continue` is no decision, and no receipt has it: the gate needs its next stage. */
  outcome: Outcome | "continue";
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
  const applied = RULES.filter(({ inStages }) => !inStages || facts.stage);
  const { results: rules, measures } = checkRules(applied, { contract, evidence, facts });
  const [verdict, outcome, decidedBy] = settleOutcome(contract, rules);
  const ruling = { verdict, outcome, decidedBy, rules };
  return { ...isEarly(contract, facts) ? ruleEarly(ruling) : ruling, measures };
}

/** What each of these rules finds. */
export function checkRules(
  rules: readonly Rule[],
  { contract, evidence, facts }: Omit<RuleInput, "groups">,
): { results: RuleResult[]; measures?: Measures } {
  const { scores } = evidence;
  const input: RuleInput = {
    contract,
    evidence,
    facts,
    groups: caseGroups(contract, evidence.cases),
  };
  const scored = scores &&
    { ...input, scores, measures: measure(contract, evidence, { ...input, scores }) };
  const results = rules.map((rule) => ({
    name: rule.name,
    stage: rule.stage,
    ..."check" in rule ? rule.check(input) : scored ? rule.checkScores(scored) : WITHHELD,
  }));
  return { results, measures: scored?.measures };
}

/** The first line that applies decides. */
function settleOutcome(
  contract: Contract,
  rules: readonly RuleResult[],
): [Verdict, Outcome, string] {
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
  const invalid = firstFailure("validity");
  const harm = firstFailure("harm");
  if (invalid) return ["invalid", "hold", invalid.name];
  if (harm) return ["fail", "hold", harm.name];

  const hasParity = result("parity") === "pass";
  if (result("no_inferior_row") !== "pass" && (hasParity || result("segment") === "pass")) {
    return ["fail", result("benefit") === "fail" ? "hold" : "shadow", "no_inferior_row"];
  }
  if (hasParity && result("benefit") === "pass") return ["pass", "promote", "benefit"];
  if (result("segment") === "pass") return ["fail", "limited_go", "segment"];

  const verdict = hasParity ? "pass" : "fail";
  const holdsWhenUnsure = contract.benefit_gate.uncertainty_rule.startsWith("hold");
  if (result("benefit") === "fail" || (holdsWhenUnsure && result("benefit") === "inconclusive")) {
    return [verdict, "hold", "benefit"];
  }
  return [verdict, "shadow", hasParity ? "benefit" : "parity"];
}

/** Before the last stage, a ruling stands only if more cases could not, or probably would not, better it. */
function ruleEarly(ruling: Ruling): Ruling {
  const { verdict, outcome, rules } = ruling;
  const rule = (name: string): RuleResult => rules.find((own) => own.name === name)!;
  const goOn: Ruling = { verdict: "fail", outcome: "continue", decidedBy: "futility", rules };

  const failures = rules.filter(({ stage, result }) =>
    stage !== "promotion" && (result === "fail" || result === "withheld")
  );
  if (failures.length > 0) return failures.every(({ mayRecover }) => mayRecover) ? goOn : ruling;

  const isBest = outcome === "promote" ||
    (verdict === "pass" && rule("benefit").result === "not_applicable");
  const mayPass = rule("early_pass").result === "pass" && rule("no_inferior_row").result === "pass";
  if (isBest) return mayPass ? ruling : goOn;

  const futile = (rule("futility").figures.futile ?? []) as string[];
  const isNotWorthIt = rule("benefit").result === "fail";
  if (futile.length === 0 && !isNotWorthIt) return goOn;
  if (outcome === "limited_go") return mayPass ? ruling : goOn;
  const segment = rule("segment").figures.name as string | undefined;
  if (segment !== undefined && !futile.includes(segment)) return goOn;
  // A stop for want of a benefit makes no claim of parity that an early pass could not.
  if (isNotWorthIt) return verdict === "pass" && !mayPass ? { ...ruling, verdict: "fail" } : ruling;
  return { ...ruling, decidedBy: "futility" };
}
