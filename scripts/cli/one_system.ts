import { acceptedTaskCost, type CostOptions } from "../../lib/analysis/cost/accepted_task_cost.ts";
import { summarize } from "../../lib/analysis/summarize.ts";
import type { Table } from "../../lib/table/table.ts";
import { wordCost } from "../../lib/views/cost/words.ts";
import { wordSummary } from "../../lib/views/compare/summary.ts";
import type { Wording } from "../../lib/views/wording.ts";
import { print } from "./output.ts";

/** Prints what there is to say of one system alone: its means, pass^k and cost. */
export function printOneSystem(trials: Table, options: CostOptions & { json?: boolean }): void {
  const result = { ...summarize(trials, options), cost: acceptedTaskCost(trials, options) };
  const word = (): Wording => {
    const scores = wordSummary(result);
    const cost = wordCost(result.cost);
    const isPriced = result.cost.rows.some((row) => row.spendAtLeast > 0);
    return {
      ...scores,
      findings: [cost.headline],
      tables: [...scores.tables, ...isPriced ? cost.tables : []],
    };
  };
  print(result, word, options);
}
