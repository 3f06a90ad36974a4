import { count, integer } from "../../../core/format.ts";
import { casesWhere, type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** A finding that the incumbent's median trial misses points at a wrong key or matcher. */
export function incumbentAdverse({ evidence }: RuleInput): Finding {
  const { cases, counts: { incumbent } } = evidence;
  const adverse = casesWhere(
    evidence,
    (c) => cases.adverse[c] && incumbent.scored[c] > incumbent.adverseUnknown[c],
  );
  if (adverse.length === 0) return notApplicable("The incumbent was checked on no adverse case.");
  const missed = adverse.filter((c) => 2 * incumbent.adverseMisses[c] >= incumbent.scored[c]);
  return finding(missed.length === 0, {
    summary: "The incumbent's median trial has the finding in " +
      `${integer(adverse.length - missed.length)} of ` +
      `${count(adverse.length, "adverse case")}.`,
    next: "Check the adverse cases and their matcher on development data.",
    figures: { cases: adverse.length, missed: missed.map((c) => cases.id[c]) },
  });
}
