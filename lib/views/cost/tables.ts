import type { CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import type { CostRow } from "../../analysis/cost/cost_rows.ts";
import {
  decimal,
  dollars,
  duration,
  integer,
  percent,
  series,
  UNKNOWN,
} from "../../core/format.ts";
import type { CostPart } from "../../trials/cost/row_costs.ts";
import { boundsHeader, costChange, costRange, rowHeader } from "../scores.ts";
import { type ColumnViews, type TableView, tableView } from "../wording.ts";

/** What each part of a cost is called. */
export const PART_LABELS: Record<CostPart, string> = {
  model: "Model",
  tool: "Tool",
  retrieval: "Retrieval",
  grader: "Grader",
  retry: "Retry",
  review: "Review",
  unsplit: "Not split",
};

/** Spend, the paired ratio, and the parts. */
export function spendTables(result: CostResult): TableView[] {
  const { rows, ratios, settings } = result;
  const hasRecovery = rows.some((row) => row.recovered);
  const parts = (Object.keys(PART_LABELS) as CostPart[]).filter((part) =>
    rows.some((row) => row.parts[part])
  );
  const partColumns = parts.map((
    part,
  ) => [PART_LABELS[part], (row: CostRow) => row.parts[part] ? dollars(row.parts[part]) : UNKNOWN]);
  const hasFamilies = ratios.some(({ bank, families }) =>
    rows.some((row) => row.bank === bank && row.cases > families)
  );
  return [
    ...tableView("Cost per accepted task", rows, {
      ...names(result),
      Tasks: (row) => integer(row.tasks),
      Accepted: (row) => integer(row.accepted),
      Recovered: hasRecovery && ((row) => integer(row.recovered)),
      Spend: (row) =>
        row.spend !== null || row.spendAtLeast === 0
          ? dollars(row.spend)
          : `at least ${dollars(row.spendAtLeast)}, ${integer(row.unpriced)} unpriced`,
      "Per accepted": (row) => dollars(row.costPerAccepted),
      "First pass only": hasRecovery && ((row) => dollars(row.costPerFirstPass)),
    }),
    ...tableView(
      "The change, and its bounds",
      ratios.some((row) => row.ratio !== null) ? ratios : [],
      {
        [rowHeader(settings.by)]: ratios.length > 1 && ((row) => row.bank),
        Change: (row) => costChange(row.ratio),
        [boundsHeader(settings.alpha)]: (row) => costRange(row.lower, row.upper),
        [hasFamilies ? "Families" : "Cases"]: (row) => integer(row.families),
        "Spent on the costliest": (row) => percent(row.costliestFamilyShare),
        "Why no bounds": ratios.some((row) => row.reason) && ((row) => row.reason ?? ""),
      },
      { isDetail: true },
    ),
    ...tableView(
      "Known parts, per accepted task",
      parts.some((part) => part !== "unsplit") ? rows : [],
      {
        ...names(result),
        ...Object.fromEntries(partColumns),
      },
      { isDetail: true },
    ),
  ];
}

/** Time, review minutes, and the models that answered. */
export function timeTables(result: CostResult): TableView[] {
  const { rows } = result;
  const isTimed = rows.some((row) => row.timed > 0);
  const isReviewed = rows.some((row) => row.reviewMinutes !== null);
  const used = ({ models, tasks }: CostRow): string =>
    series(models.map((use) => `${use.model} (${percent(use.tasks / tasks)})`), 4);
  return [
    ...tableView("Time", isTimed || isReviewed ? rows : [], {
      ...names(result),
      Median: isTimed && ((row) => duration(row.p50Ms)),
      "95th percentile": isTimed && ((row) => duration(row.p95Ms)),
      Timed: rows.some((row) => row.timed > 0 && row.timed < row.tasks) &&
        ((row) => `${integer(row.timed)} of ${integer(row.tasks)}`),
      "Review minutes": isReviewed && ((row) => decimal(row.reviewMinutes, 1)),
      "Per accepted": isReviewed && ((row) => decimal(row.reviewMinutesPerAccepted, 2)),
    }),
    ...tableView("Models that answered", rows.filter((row) => row.models.length > 0), {
      ...names(result),
      Models: used,
    }, { isDetail: !rows.some((row) => row.models.length > 1) }),
  ];
}

function names({ settings, rows }: CostResult): ColumnViews<CostRow> {
  const hasBanks = rows.some(({ bank }) => bank !== rows[0].bank);
  return { [rowHeader(settings.by)]: hasBanks && ((row) => row.bank), System: (row) => row.system };
}
