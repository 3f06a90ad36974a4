/** What a switch is worth: the sentences of a first screen on cost over all the traffic. */

import type { CompareResult } from "../../analysis/compare/compare.ts";
import type { CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import type { TotalCost } from "../../analysis/cost/total_cost.ts";
import { capitalized, dollars, plain, roughDollars, series } from "../../core/format.ts";
import { sum } from "../../stats/descriptive.ts";
import { type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { monthlySentence, whatRatioShows } from "../cost/words.ts";
import { costChange } from "../scores.ts";
import { sentences } from "../wording.ts";
import { overAllRows } from "./quality.ts";

/** For a headline: a saving only once it is shown, and a rise as soon as it is seen. */
export function costClause({ ratio, upper, perTask }: TotalCost): string | undefined {
  if (perTask.incumbent === 0 && perTask.candidate! > 0) return "dearer";
  const isSaving = upper !== null && upper < 1;
  const isRise = ratio !== null && ratio > 1.005;
  return isSaving || isRise ? `${costChange(ratio)} per accepted task` : undefined;
}

/** The cost over all the traffic, the banks that differ from it, and the money per month. */
export function moneyFindings(cost: CostResult, comparison: CompareResult): string[] {
  const { total, ratios, rows, settings } = cost;
  if (!total || rows.every(({ spendAtLeast }) => spendAtLeast === 0)) return [];
  const { perTask, perMonth } = total;
  const where = ratios.length > 1 ? `${overAllRows(comparison, settings.traffic)}, ` : "";
  const against = (amounts: ByArm<number | null>): string =>
    `${dollars(amounts.candidate)} against ${dollars(amounts.incumbent)}`;
  const shown = whatRatioShows(total);
  const isKnown = perTask.candidate !== null && perTask.incumbent !== null;
  const spend = byArm((arm) =>
    sum(rows.filter(({ system }) => system === settings[arm]).map((row) => row.spendAtLeast))
  );
  const dearer = total.ratio! > 1 ? [] : ratios.filter(({ lower }) => lower! > 1);
  const opening = shown
    ? `${where}an accepted task costs ${against(total)}: ${shown}`
    : isKnown
    ? `${where}a task costs ${against(perTask)}. The cost of an accepted task is unknown: ` +
      `${total.reason}`
    : `the cost is unknown, and no saving is claimed: ${total.reason}`;
  const spendRatio = perTask.candidate! / perTask.incumbent!;
  const partsWays = isKnown && (spendRatio - 1) * ((total.ratio ?? 1) - 1) < -1e-4;
  return sentences(
    `${capitalized(opening)}.` +
      (isKnown && ratios.length > 1 && !perMonth
        ? ` On these cases it spent ${against(spend)}.`
        : ""),
    partsWays &&
      `Per task, accepted or not, it is ${costChange(spendRatio)}: the two differ because it ` +
        `has ${spendRatio > 1 ? "more" : "fewer"} of its tasks accepted.`,
    dearer.length > 0 &&
      `It is dearer on ${series(dearer.map(({ bank }) => bank), 4)}.`,
    monthlySentence(cost),
  );
}

/** Where one system is cheaper and the other fails less: what a failed task must be worth. */
export function breakEvenSentence(total: TotalCost): string | undefined {
  if (total.breakEven === null || total.ratio === null) return undefined;
  const isCheaper = total.perTask.candidate! < total.perTask.incumbent!;
  const rounded = roughDollars(Number(plain(total.breakEven, 2)));
  return `Switching pays only if a failed task costs you ${isCheaper ? "less" : "more"} than ` +
    `about ${rounded}.`;
}
