import { count } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import { type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** A run may stop early for harm, and only for harm. That is a fail, not a gap in the evidence. */
export function earlyStop({ evidence, facts }: RuleInput): Finding {
  if (!facts.stoppedForHarm) return notApplicable("The run was not stopped early.");
  const trials = sum(evidence.counts.candidate.scored);
  return finding(false, {
    summary: `The run was stopped after ${count(trials, "trial")} of the candidate, which was ` +
      "shown worse than the margin.",
    next: "Keep the incumbent, and improve the candidate on development cases.",
    figures: { trials },
  });
}
