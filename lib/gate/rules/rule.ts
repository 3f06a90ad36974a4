import type { Contract } from "../contract/contract.ts";
import type { Evidence, Facts, Scores } from "../evidence/evidence.ts";
import type { Measures } from "../evidence/measure.ts";
import type { CaseGroups } from "../contract/parity_rows.ts";

/** What a rule reads. */
export interface RuleInput {
  contract: Contract;
  evidence: Evidence;
  facts: Facts;
  groups: CaseGroups;
}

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
