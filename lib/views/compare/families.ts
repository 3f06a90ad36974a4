import type { ParityTest } from "../../analysis/compare/non_inferiority.ts";
import { count, decimal, integer } from "../../core/format.ts";

type Counted = Pick<ParityTest, "cases" | "families" | "effectiveFamilies" | "largestFamilyShare">;

/** Whether a test is open because its cases are in few families, or mostly in one. */
export function hasFewFamilies(row: Counted & { result: string }): boolean {
  const { cases, families, effectiveFamilies, largestFamilyShare } = row;
  return row.result === "inconclusive" && cases > 0 && cases >= 4 * effectiveFamilies &&
    (largestFamilyShare >= 0.2 || effectiveFamilies < 0.6 * families || cases >= 20 * families);
}

/** Says how little such cases count. `of` names them, as in ` of core`. */
export function fewFamiliesSentence(row: Counted, of = ""): string {
  return `The ${integer(row.cases)} cases${of} settle little: they are in ` +
    `${count(row.families, "family", "families")} of near-duplicates, which count as ` +
    `${decimal(row.effectiveFamilies, 1)} independent cases.`;
}
