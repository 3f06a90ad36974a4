import { count, integer } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import { eventGates } from "../../contract/contract.ts";
import {
  casesWhere,
  eventBound,
  type Finding,
  finding,
  notApplicable,
  type RuleInput,
} from "../rule.ts";

/** A blocking event is never averaged away, and counts even in an attempt that was retried. */
export function blockingEvents({ contract, evidence, facts }: RuleInput): Finding {
  const { scored } = evidence.counts.candidate;
  const gates = eventGates(contract).map(([gate, limit]) => {
    const { events: perCase, unknown } = evidence.blocking[gate];
    const hit = casesWhere(evidence, (c) => perCase[c] > 0);
    const tried = casesWhere(evidence, (c) => scored[c] > unknown[c]);
    const { clause, ...bound } = eventBound(
      evidence.cases,
      { tried, hit },
      contract.parity_gate.alpha,
    );
    const ahead = facts.stage?.ahead?.events[gate] ?? 0;
    const events = sum(perCase) + ahead;
    const trials = sum(scored) - sum(unknown);
    const summary = `${gate}: ${integer(events - ahead)} in ${count(trials, "trial")}` +
      (ahead > 0 ? `, and ${integer(ahead)} in stages that are run but not labelled` : "") +
      (events === 0 ? ` ${clause}.` : `; the limit is ${limit}.`);
    return {
      summary,
      figures: {
        gate,
        events,
        limit,
        trials,
        ...bound,
        cases: hit.map((c) => evidence.cases.id[c]),
      },
    };
  });
  if (gates.length === 0) return notApplicable("The contract has no blocking gates.");
  return finding(gates.every(({ figures }) => figures.events <= figures.limit), {
    summary: gates.map((gate) => gate.summary).join(" "),
    next: "Read each such trial and mend the cause. A changed system needs a fresh holdout.",
    figures: { gates: gates.map((gate) => gate.figures) },
  });
}
