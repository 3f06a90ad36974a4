import { count, integer, series } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import { eventGates } from "../../contract/contract.ts";
import { type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** A blank count of blocking events is unknown, not zero. */
export function blockingMeasured({ contract, evidence }: RuleInput): Finding {
  const gates = eventGates(contract).map(([gate]) => {
    const { unknown, unchecked } = evidence.blocking[gate];
    return { gate, unknown: sum(unknown) + sum(unchecked), ungraded: sum(unchecked) };
  });
  if (gates.length === 0) return notApplicable("The contract has no blocking gates.");
  const trials = sum(evidence.counts.candidate.scored);
  const lost = sum(evidence.counts.candidate.missing) + sum(evidence.counts.candidate.excluded);
  const blank = gates.filter(({ unknown }) => unknown > 0);
  return finding(blank.length === 0, {
    summary: blank.length === 0
      ? `Every blocking gate was counted in all ${count(trials, "scored trial")} of the candidate` +
        (lost > 0 ? `; ${integer(lost)} more were excluded or missing.` : ".")
      : `Among the candidate's answers, ` +
        `${series(blank.map(({ gate, unknown }) => `${integer(unknown)} leave ${gate} blank`))}.`,
    next: "Count each gate's events in every trial, writing 0 for none, on a fresh holdout.",
    figures: {
      trials,
      gates,
      onlyForGaps: blank.every(({ unknown, ungraded }) => unknown === ungraded),
    },
  });
}
