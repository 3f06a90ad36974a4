import { count, percent } from "../../core/format.ts";
import { binomialBounds } from "../../stats/bounds/binomial.ts";
import type { Contract } from "../contract/contract.ts";
import type { CaseGroups } from "../contract/parity_rows.ts";
import type { CaseFacts, Evidence, Facts, Scores } from "../evidence/evidence.ts";
import type { Measures } from "../evidence/measure.ts";

/** What a rule that needs scores reads. */
export interface ScoredInput extends RuleInput {
  scores: Scores;
  measures: Measures;
}

/** What a rule found. Only `pass` counts for the candidate. */
export interface Finding {
  result: "pass" | "fail" | "inconclusive" | "not_applicable" | "withheld";
  /** What it saw, and over what denominator. */
  summary: string;
  /** What to do about it, unless it passed. */
  next: string | null;
  figures: Record<string, unknown>;
  /** Only on a failure before the last stage: the cases to come could undo it. */
  mayRecover?: true;
}

/** Whether a rule guards the evidence, looks for harm, or argues for promotion. */
export type Stage = "validity" | "harm" | "promotion";

/** A rule's finding, as a receipt holds it. */
export interface RuleResult extends Finding {
  name: string;
  stage: Stage;
}

/** The finding of a rule that either holds or does not. */
export function finding(
  holds: boolean,
  { summary, next, figures }: Omit<Finding, "result">,
): Finding {
  return { result: holds ? "pass" : "fail", summary, next: holds ? null : next, figures };
}

/** The finding of a rule that the contract gives nothing to check. */
export function notApplicable(summary: string, figures: Finding["figures"] = {}): Finding {
  return { result: "not_applicable", summary, next: null, figures };
}

/** The cases for which `test` holds. */
export function casesWhere(
  { cases }: Pick<Evidence, "cases">,
  test: (c: number) => unknown,
): number[] {
  const found = [];
  for (let c = 0; c < cases.id.length; c++) if (test(c)) found.push(c);
  return found;
}

/**
 * What a count of events does and does not show. Repeats of one family are not independent, so the
 * bound is on the share of families with an event, not of trials.
 */
export function eventBound(
  cases: CaseFacts,
  { tried, hit }: { tried: readonly number[]; hit: readonly number[] },
  alpha: number,
): { families: number; upper: number; clause: string } {
  const familiesOf = (list: readonly number[]): number => {
    const families = new Set<string>();
    for (const c of list) families.add(cases.family[c]);
    return families.size;
  };
  const families = familiesOf(tried);
  const { upper } = binomialBounds(Math.min(families, familiesOf(hit)), families, alpha);
  const clause =
    `from ${count(families, "family", "families")}, so up to ${percent(upper, 1)} of ` +
    "such families could have one";
  return { families, upper, clause };
}

/** What a rule reads. */
export interface RuleInput {
  contract: Contract;
  evidence: Evidence;
  facts: Facts;
  groups: CaseGroups;
}
