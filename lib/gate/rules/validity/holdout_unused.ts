import { count, integer } from "../../../core/format.ts";
import { type Finding, finding, type RuleInput } from "../rule.ts";

/** A holdout decides once, and only while nobody who builds the systems has seen it. */
export function holdoutUnused({ evidence, facts }: RuleInput): Finding {
  const { usedCases, exposedCases, isRepeat } = facts;
  const cases = evidence.cases.id.length;
  const summary = usedCases > 0
    ? `${integer(usedCases)} of ${count(cases, "holdout case")} were already used, for ` +
      "another contract or other results."
    : exposedCases > 0
    ? `${integer(exposedCases)} of ${count(cases, "holdout case")} were exposed after the freeze.`
    : isRepeat
    ? `This is the one repeat on these ${count(cases, "case")}, and it replaces only ` +
      "excluded and missing trials."
    : `The ledger shows no earlier use or exposure of the ${count(cases, "holdout case")}.`;
  return finding(usedCases + exposedCases === 0, {
    summary,
    next: usedCases > 0 || facts.stage
      ? "Retire these cases, add fresh ones, and freeze again."
      : "Freeze the same contract again, which takes the exposed families out of the holdout.",
    figures: { cases, usedCases, exposedCases, isRepeat },
  });
}
