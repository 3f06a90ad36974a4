/** The gate's rules in plain words. A receipt stores its own words for them, which never change. */

import { proviso } from "../../analysis/cost/spend_ratio.ts";
import { count, percent, plain, series } from "../../core/format.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { BenefitTest } from "../../gate/rules/promotion/benefit.ts";
import type { Finding, RuleResult } from "../../gate/rules/rule.ts";
import type { GateResult } from "../../results/receipt.ts";
import { whatRatioShows } from "../cost/words.ts";
import { amount, exactAmount, score, type Unit } from "../scores.ts";
import type { CellView } from "../wording.ts";
import { savingAsRatio } from "./lead_figures.ts";

const RULE_TITLES: Record<string, string> = {
  holdout_unused: "The cases were unseen",
  exclusions: "Few trials were lost",
  frozen_models: "The named models answered",
  fit_scores: "The scores can be used",
  adverse_measured: "Adverse cases were checked",
  blocking_measured: "Blocking events were counted",
  grader_calibrated: "The grader agrees with people",
  incumbent_floor: "The incumbent does the task",
  incumbent_adverse: "The incumbent passes adverse cases",
  early_stop: "Not stopped for harm",
  blocking_events: "Blocking events within limit",
  adverse_misses: "No adverse finding missed",
  core_regressions: "Regressions within limit",
  no_inferior_row: "Nowhere beyond the margin",
  parity: "Within the margin",
  benefit: "Worth the change",
  segment: "One segment can go alone",
  early_pass: "Safe to pass early",
  futility: "More stages could pass",
};

const RULE_CELLS: Record<Finding["result"], CellView> = {
  pass: { text: "pass", tone: "good" },
  fail: { text: "fail", tone: "bad" },
  inconclusive: { text: "not settled", tone: "open" },
  not_applicable: { text: "no limit", tone: "plain" },
  withheld: { text: "withheld", tone: "plain" },
};

/** What a rule asks. */
export function ruleTitle({ name }: Pick<RuleResult, "name">): string {
  return RULE_TITLES[name] ?? name;
}

/** How a rule came out. */
export function ruleCell({ result }: Pick<RuleResult, "result">): CellView {
  return RULE_CELLS[result];
}

/** `the core cases`, or `the billing and returns cases`. */
export function theCases(rows: readonly { name: string }[]): string {
  return `the ${series(rows.map(({ name }) => name), 4)} cases`;
}

/** The rules that bear on the outcome. Invalid or cut-short evidence argues for nothing. */
export function weighedRules({ rules, verdict, outcome, decidedBy }: GateResult): RuleResult[] {
  const isUnsound = verdict === "invalid" || decidedBy === "early_stop";
  return rules.filter(({ name, stage, result, figures }) => {
    if (name === "early_pass" || name === "futility") {
      return !isUnsound && result !== "not_applicable" &&
        (name === "futility" ? decidedBy === name : verdict === "pass");
    }
    if (result === "not_applicable") return !isUnsound && figures.regressions !== undefined;
    // The benefit of a limited go is its segment's.
    if (!isUnsound) return name !== "benefit" || outcome !== "limited_go";
    const isHarm = stage === "harm" && result === "fail" && name !== "no_inferior_row";
    return isHarm || (stage === "validity" && result !== "withheld");
  });
}

/** A benefit that was met counts for nothing where the quality does not hold. */
export function isMoot({ name, result }: RuleResult, { verdict }: GateResult): boolean {
  return name === "benefit" && result === "pass" && verdict !== "pass";
}

/** What a rule saw, in the page's own unit. */
export function whatRuleSaw(rule: RuleResult, decision: GateResult): string {
  const { parity, settings, verdict, outcome } = decision;
  const { figures } = rule;
  const benefits = (figures.benefits ?? []) as BenefitTest[];
  const told = (holds: boolean): string =>
    benefits.map((test) => benefitSentence(test, settings, holds)).join(" ");
  const against = (rows: TestedRow[]): string => {
    const open = rows.filter(({ result }) => result !== "non_inferior");
    return open.length === 0
      ? `Within the margin on ${theCases(rows)}.`
      : `Not shown to be within the margin on ${theCases(open)}.`;
  };
  switch (rule.name) {
    case "incumbent_floor":
      return figures.score === null ? rule.summary : floorSentence(figures, decision);
    case "no_inferior_row": {
      const lost = (figures.inferior as string[]).map((name) => ({ name }));
      if (lost.length > 0) return `Worse by more than the margin on ${theCases(lost)}.`;
      return rule.result === "pass" ? "No loss is shown to exceed its margin." : rule.summary;
    }
    case "parity":
      return against(parity);
    case "benefit":
      return benefits.length === 0 ? rule.summary : told(verdict === "pass");
    case "segment":
      return `${against(parity.filter(({ isSegment }) => isSegment))} ` +
        told(outcome === "limited_go" || verdict === "pass");
    default:
      return rule.summary;
  }
}

/** What a benefit that was shown comes to, as the end of a sentence about the candidate. */
export function benefitClaim(test: BenefitTest, unit: Unit): string {
  const { name, estimate, ceiling } = test;
  const least = `at least ${required(test, unit)}`;
  if (name === "frontier_gain") {
    return `is ${amount(estimate, unit)} better on the frontier cases (${least})`;
  }
  const minutes = (limit: number): string => `${plain(limit, 3)} minutes of review`;
  return name === "lower_review_time"
    ? `takes ${percent(estimate)} less review time (${least}${proviso(ceiling, minutes)})`
    : `is ${whatRatioShows(savingAsRatio(test), " per accepted task")}`;
}

function required({ name, delta }: BenefitTest, unit: Unit): string {
  const size = name === "frontier_gain" ? exactAmount(delta, unit) : `${plain(100 * delta)}%`;
  return `the ${size} that you require`;
}

function floorSentence(figures: Finding["figures"], { settings }: GateResult): string {
  const { score: mean, floor, cases } = figures as Record<string, number>;
  const level = figures.isSampled
    ? `at least ${percent(mean, 1)}, allowing for its sample,`
    : score(mean, settings);
  return `${settings.incumbent} scores ${level} on ${count(cases, "core case")}, ` +
    `and must score no worse than ${score(floor, settings)}.`;
}

/** Without `qualityHolds`, the size of a benefit is no finding, and is not stated. */
function benefitSentence(test: BenefitTest, unit: Unit, qualityHolds: boolean): string {
  const { name, estimate, lower, upper, result } = test;
  const isGain = name === "frontier_gain";
  const what = isGain
    ? "gain on the frontier cases"
    : `saving ${name === "lower_review_time" ? "in review time" : "per accepted task"}`;
  const needed = required(test, unit);
  if (estimate === null || lower === null || upper === null) {
    return `The ${what} is not measured: ${test.reason}.`;
  }
  if (upper <= 0) return `There is no ${what}.`;
  if (result === "short") return `The ${what} falls short of ${needed}.`;
  if (!qualityHolds) return `No ${what} is claimed, since the candidate has not passed.`;
  return result === "shown"
    ? `The ${what} clears ${needed}.`
    : `The ${what} may or may not reach ${needed}.`;
}
