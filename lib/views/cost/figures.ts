import type { CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import { dollars } from "../../core/format.ts";
import type { CostPart } from "../../trials/cost/row_costs.ts";
import { PART_LABELS } from "./tables.ts";
import type { Figure } from "../plots/figure.ts";
import { stackedBars } from "../plots/stacked_bars.ts";

/** The cost of an accepted task by bank and system, in its parts. */
export function costFigures({ rows }: Pick<CostResult, "rows">): Figure[] {
  const parts = Object.keys(PART_LABELS) as CostPart[];
  const hasBanks = rows.some((row) => row.bank !== rows[0].bank);
  const bars = rows.map((row) => ({
    label: hasBanks ? `${row.bank} · ${row.system}` : row.system,
    amounts: parts.map((part) => row.parts[part]),
    total: dollars(row.costPerAccepted),
  }));
  return stackedBars(bars, {
    parts: parts.map((part) => PART_LABELS[part]),
    axis: "Dollars per accepted task",
    format: dollars,
    caption: "Everything spent, failures and retries included, over the tasks that were accepted." +
      (rows.some((row) => row.unpriced)
        ? " Where the total is unknown, the bar shows the known part."
        : ""),
  });
}
