import type { FamilyCounts } from "../../analysis/compare/non_inferiority.ts";
import { count, decimal, integer } from "../../core/format.ts";

/** Says how little such cases count. `of` names them, as in ` of core`. */
export function fewFamiliesSentence(row: FamilyCounts, of = ""): string {
  return `The ${integer(row.cases)} cases${of} settle little: they are in ` +
    `${count(row.families, "family", "families")} of near-duplicates, which count as ` +
    `${decimal(row.effectiveFamilies, 1)} independent cases.`;
}
