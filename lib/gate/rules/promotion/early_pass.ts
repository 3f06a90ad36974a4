import { canVeto } from "../../../analysis/compare/overall_result.ts";
import { series } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import { eventGates } from "../../contract/contract.ts";
import { isEarly } from "../../stages/schedule.ts";
import { coreRegressions } from "../harm/core_regressions.ts";
import { type Finding, notApplicable, type ScoredInput } from "../rule.ts";

/**
 * A pass before the last stage must not slip under a rule that fewer cases make easier: a limit on a
 * count shrinks with the cases, and a bank that could veto must so far be within the margin.
 */
export function earlyPass(input: ScoredInput): Finding {
  const { contract, evidence, facts, measures } = input;
  if (!isEarly(contract, facts)) return notApplicable("No stage is left to run.");

  const share = evidence.cases.id.length / facts.stage!.cases;
  const { regressions = 0, limit } = coreRegressions(input).figures as Record<string, number>;
  const worse = contract.scoring.lower_is_better ? 1 : -1;
  const open = [
    ...eventGates(contract)
      .filter(([gate, most]) => sum(evidence.blocking[gate].events) > most * share)
      .map(([gate]) => gate),
    ...(facts.stage!.ahead?.costliest ?? 0) > (contract.production_test.cost_cap ?? Infinity)
      ? ["the cost cap"]
      : [],
    ...regressions > (limit ?? Infinity) * share ? ["core regressions"] : [],
    ...measures.banks.filter(({ name, difference, margin }) =>
      canVeto(name) && worse * (difference ?? 0) >= margin
    ).map(({ name }) => name),
  ];
  return {
    result: open.length === 0 ? "pass" : "inconclusive",
    summary: open.length === 0
      ? "At this rate, the whole holdout would break no limit, and no bank would lose its margin."
      : `At this rate, the whole holdout might fail on ${series(open)}.`,
    next: open.length === 0 ? null : "Run the next stage.",
    figures: { open },
  };
}
