import { count, percent } from "../../core/format.ts";
import { binomialBounds } from "../../stats/bounds/binomial.ts";
import type { CaseFacts } from "../evidence/evidence.ts";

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
