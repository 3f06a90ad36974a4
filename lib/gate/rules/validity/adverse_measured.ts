import { count, integer } from "../../../core/format.ts";
import { ARMS } from "../../../trials/pairing/arms.ts";
import { casesWhere, type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** An adverse case that nobody checked is no pass. A missing trial could be the one that missed. */
export function adverseMeasured({ contract, evidence }: RuleInput): Finding {
  const { cases, counts } = evidence;
  const declared = contract.parity_gate.adverse_cases;
  const adverse = casesWhere(evidence, (c) => cases.adverse[c]);
  if (adverse.length + declared === 0) return notApplicable("The holdout has no adverse cases.");

  const isUnchecked = (c: number): boolean => ARMS.some((arm) => counts[arm].adverseUnknown[c] > 0);
  const hasGaps = (c: number): boolean =>
    counts.candidate.missing[c] + counts.candidate.adverseUnchecked[c] > 0 ||
    ARMS.some((arm) => counts[arm].scored[c] === 0);
  const unmeasured = adverse.filter((c) => isUnchecked(c) || hasGaps(c));
  const isShort = adverse.length < declared;
  return finding(unmeasured.length === 0 && !isShort, {
    summary: `${integer(adverse.length - unmeasured.length)} of ` +
      `${count(Math.max(declared, adverse.length), "adverse case")} were checked for ` +
      "their finding in both arms.",
    next: "Run every planned trial of each adverse case, and record adverse_found for each.",
    figures: {
      cases: adverse.length,
      declared,
      unmeasured: unmeasured.map((c) => cases.id[c]),
      onlyForGaps: !isShort && !adverse.some(isUnchecked),
    },
  });
}
