import { proviso } from "../../../analysis/cost/spend_ratio.ts";
import { count, dollars, percent, plain } from "../../../core/format.ts";
import type { Group } from "../../../trials/scoring/groups.ts";
import { declaredBenefits } from "../../contract/contract.ts";
import type { Benefit } from "../../contract/draft_contract.ts";
import { type Finding, notApplicable, type ScoredInput } from "../rule.ts";

/**
 * One benefit: a share saved, or a gain in score. More is better, whatever the direction of scores.
 */
export interface BenefitTest {
  name: Benefit;
  delta: number;
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  /** A saving holds provided that no task takes more dollars, or minutes, than this. */
  ceiling?: number | null;
  families: number;
  result: "shown" | "short" | "open";
  reason: string | null;
}

/** What each benefit is called. */
const BENEFIT_NAMES: Record<Benefit, string> = {
  lower_accepted_task_cost: "saving per accepted task",
  lower_review_time: "saving in review time",
  frontier_gain: "gain on frontier",
};

/**
 * Any one benefit is enough, so they share alpha. Its whole interval must clear the declared delta.
 */
export function benefit(input: ScoredInput): Finding {
  const tests = testBenefits(input, input.groups);
  if (tests.length === 0) {
    return notApplicable("The contract declares no benefit, so nothing argues for a change.");
  }
  const isShown = tests.some((test) => test.result === "shown");
  const isShort = tests.every((test) => test.result === "short");
  const hasParity = input.measures.rows.every((row) => row.result === "non_inferior");
  return {
    result: isShown ? "pass" : isShort ? "fail" : "inconclusive",
    summary: tests.map((test) => benefitText(test, hasParity)).join(" "),
    next: isShown
      ? null
      : isShort
      ? "The change is not worth making as it stands."
      : "Measure the benefit on more cases, or on shadow traffic.",
    figures: { benefits: tests },
  };
}

/** Each declared benefit, on these cases. */
export function testBenefits(
  { contract, measures }: ScoredInput,
  on: { core: Group; frontier: Group },
): BenefitTest[] {
  const declared = declaredBenefits(contract);
  const alpha = measures.level / declared.length;
  const gain = (): Omit<BenefitTest, "name" | "delta" | "result"> => {
    const { difference, worstCaseBound, lower, upper, families, reason } = measures.test(
      on.frontier,
      alpha,
    );
    const turned = (value: number | null): number | null =>
      value && contract.scoring.lower_is_better ? -value : value;
    const best = contract.scoring.lower_is_better ? lower : upper;
    return {
      estimate: turned(difference),
      lower: turned(worstCaseBound),
      upper: turned(best),
      families,
      reason: lower === null ? reason : null,
    };
  };
  const saving = (what: "cost" | "reviewMinutes"): ReturnType<typeof gain> => {
    const { ratio, lower, upper, ceiling, families, reason } = measures.ratio(what, on.core, alpha);
    const saved = (value: number | null): number | null => value === null ? null : 1 - value;
    return {
      estimate: saved(ratio),
      lower: saved(upper),
      upper: saved(lower),
      ceiling,
      families,
      reason,
    };
  };
  return declared.map(([name, delta]) => {
    const found = name === "frontier_gain"
      ? gain()
      : saving(name === "lower_review_time" ? "reviewMinutes" : "cost");
    // The allowance keeps rounding from turning two equal arms into a saving above a delta of 0.
    const result = (found.lower ?? -Infinity) > delta! + 1e-9
      ? "shown"
      : (found.upper ?? Infinity) < delta!
      ? "short"
      : "open";
    return { name, delta: delta!, ...found, result };
  });
}

/** A benefit in a sentence. Without parity, a saving is no finding, so its size is not stated. */
export function benefitText(test: BenefitTest, hasParity: boolean): string {
  const { name, estimate, lower, upper, ceiling, delta, families } = test;
  const size = (value: number): string =>
    name === "frontier_gain" ? plain(value, 2) : percent(value);
  const subject = `The ${BENEFIT_NAMES[name]}`;
  const over = `over ${count(families, "family", "families")}`;
  if (lower === null || upper === null) return `${subject} is not measured: ${test.reason}.`;
  if (upper < 0 && name !== "frontier_gain") {
    return `There is no ${BENEFIT_NAMES[name]}: the candidate takes ${size(-upper)} to ` +
      `${size(-lower)} more, ${over}.`;
  }
  const verdict =
    { shown: "clears", short: "falls short of", open: "may or may not reach" }[test.result];
  const minutes = (amount: number): string => `${plain(amount, 3)} minutes of review`;
  const observed = ceiling === undefined
    ? ""
    : `The observed ${BENEFIT_NAMES[name]} is ${size(estimate!)}. `;
  const condition = test.result === "short"
    ? ""
    : proviso(ceiling, name === "lower_review_time" ? minutes : dollars);
  return hasParity || test.result === "short"
    ? `${observed}${ceiling === undefined ? subject : "The true one"} is ${size(lower)} to ` +
      `${size(upper)} ${over}, which ${verdict} ${size(delta)}${condition}.`
    : `${subject} ${verdict} ${size(delta)} ${over}, but is no finding while parity is not shown.`;
}
