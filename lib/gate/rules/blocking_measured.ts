import { count, integer, series } from "../../core/format.ts";
import { sum } from "../../stats/descriptive.ts";
import { eventGates } from "../contract.ts";
import { type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** A blank count of blocking events is unknown, not zero. */
export function blockingMeasured({ contract, evidence }: RuleInput): Finding {
  const gates = eventGates(contract).map(([gate]) => ({
    gate,
    unknown: sum(evidence.blocking[gate].unknown),
  }));
  if (gates.length === 0) return notApplicable("The contract has no blocking gates.");
  const trials = sum(evidence.counts.candidate.scored);
  const blank = gates.filter(({ unknown }) => unknown > 0);
  return finding(blank.length === 0, {
    summary: blank.length === 0
      ? `Every blocking gate was counted in all ${count(trials, "scored trial")} of the candidate.`
      : `Of the candidate's ${count(trials, "scored trial")}, ` +
        `${series(blank.map(({ gate, unknown }) => `${integer(unknown)} leave ${gate} blank`))}.`,
    next: "Count each gate's events in every trial, writing 0 for none, on a fresh holdout.",
    figures: { trials, gates },
  });
}
