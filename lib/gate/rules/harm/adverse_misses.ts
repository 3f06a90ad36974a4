import { count, integer } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import {
  casesWhere,
  eventBound,
  type Finding,
  finding,
  notApplicable,
  type RuleInput,
} from "../rule.ts";

/** The candidate must deliver every seeded finding, in every trial. */
export function adverseMisses({ contract, evidence }: RuleInput): Finding {
  const { cases, counts: { candidate } } = evidence;
  const checked = (c: number): number =>
    Math.max(candidate.adverseMisses[c], candidate.scored[c] - candidate.adverseUnknown[c]);
  const hit = casesWhere(evidence, (c) => candidate.adverseMisses[c] > 0);
  const tried = casesWhere(evidence, (c) => cases.adverse[c] && checked(c) > 0);
  if (tried.length === 0) return notApplicable("The candidate was checked on no adverse case.");
  const { clause, ...bound } = eventBound(cases, { tried, hit }, contract.parity_gate.alpha);
  const misses = sum(candidate.adverseMisses);
  const trials = sum(tried.map(checked));
  return finding(misses === 0, {
    summary: misses === 0
      ? `No miss in ${count(trials, "adverse trial")} ${clause}.`
      : `The candidate missed the finding in ${integer(misses)} of ` +
        `${count(trials, "adverse trial")}; none is allowed.`,
    next: "Read each missed trial and mend the cause. A changed system needs a fresh holdout.",
    figures: { misses, trials, ...bound, cases: hit.map((c) => cases.id[c]) },
  });
}
