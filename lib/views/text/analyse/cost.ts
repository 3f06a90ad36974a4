import type { CostRatioRow, CostResult } from "../../../analysis/accepted_task_cost.ts";
import type { CostRow } from "../../../analysis/cost_rows.ts";
import {
  count,
  decimal,
  dollars,
  duration,
  integer,
  percent,
  plain,
  series,
  UNKNOWN,
} from "../../../core/format.ts";
import { rollup } from "../../../core/order.ts";
import type { CostPart } from "../../../trials/row_costs.ts";
import { interval, leftOutNotes, level, rowHeader } from "../scores.ts";
import { sentences, type TableView, tableView, type Tone, type Wording } from "../wording.ts";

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

/** Past this share of the spend in one family, the interval is not to be leaned on. */
const RUNAWAY_SHARE = 0.2;

/** What a ratio's bounds show, to be followed by "per accepted task"; `null` if there are none. */
export function whatRatioShows(
  { lower, upper }: Pick<CostRatioRow, "lower" | "upper">,
): string | null {
  if (lower === null || upper === null) return null;
  const span = (a: number, b: number): string =>
    percent(a) === percent(b) ? percent(a) : `${percent(a).slice(0, -1)} to ${percent(b)}`;
  if (upper < 1) return `${span(1 - upper, 1 - lower)} cheaper`;
  if (lower > 1) return `${span(lower - 1, upper - 1)} dearer`;
  if (upper - lower < 1e-9) return "as costly";
  return `between ${percent(1 - lower)} cheaper and ${percent(upper - 1)} dearer`;
}

/** Good if every bank is shown cheaper, bad if any is shown dearer. */
export function costTone(ratios: readonly CostRatioRow[]): Tone {
  if (ratios.length === 0) return "plain";
  if (ratios.some(({ lower }) => lower !== null && lower > 1)) return "bad";
  return ratios.every(({ upper }) => upper !== null && upper < 1) ? "good" : "open";
}

/** Accepted-task cost in words. */
export function wordCost(result: CostResult): Wording {
  const { rows, ratios, settings } = result;
  const total = (key: "assumed" | "unpriced"): number =>
    rows.reduce((sum, row) => sum + row[key], 0);
  const runaway = ratios.find((row) =>
    row.families >= 10 && row.costliestFamilyShare! > RUNAWAY_SHARE
  );
  const isUneven = rows.some((row) =>
    row.costPerAccepted && Math.abs(row.spend! / row.accepted! / row.costPerAccepted - 1) > 0.005
  );
  return {
    title: "Cost",
    headline: costHeadline(result),
    tone: result.lacksParity ? "plain" : costTone(ratios),
    findings: [
      ...rollup(
        rows.filter((row) => row.reason && row.spendAtLeast > 0),
        (row) => row.reason,
        (unknown, reason) => {
          const names = [...new Set(unknown.map((row) => row.system))];
          return `The cost per accepted task of ${
            series(names)
          } is unknown, and no saving is claimed: ${reason}.`;
        },
      ),
      ...sentences(
        runaway &&
          `One family makes up ${
              percent(runaway.costliestFamilyShare)
            } of the candidate's spend on ` +
            `${runaway.bank}. With costs that uneven, the interval can be too narrow.`,
      ),
    ],
    tables: [...spendTables(result), ...timeTables(result)],
    notes: [
      ...sentences(
        total("assumed") > 0 &&
          `${count(total("assumed"), "failed call")} had no cost, and ` +
            (ratios.length > 0
              ? "count against the claim: at its mean for the candidate, at 0 for the incumbent."
              : "count at the system's mean."),
        isUneven &&
          "Each case counts equally, so with uneven repeats the cost is not just spend over accepted.",
        rows.every((row) => row.timed === 0) && "Time needs a latency_ms column.",
        rows.every((row) => row.reviewMinutes === null)
          ? "Human review is not counted: that needs a review_minutes column."
          : settings.reviewRate !== null && `Review costs ${dollars(settings.reviewRate)} an hour.`,
        rows.every((row) => row.models.length === 0) && "Fallback models need a model_used column.",
        ratios.length === 0 && new Set(rows.map((row) => row.system)).size > 1 &&
          "Each system is costed on its own cases. For a paired ratio, name two with --incumbent and --candidate.",
      ),
      ...leftOutNotes(result.denominators),
    ],
    method: [
      "Accepted-task cost is all spend (model, tool, retrieval, grader, retry and human review) " +
      "over accepted tasks, reduced by the same means as scores on the cases that both arms " +
      "attempted. The ratio has Fieller's interval over families. An unknown cost is never taken " +
      "as zero.",
    ],
  };
}

function costHeadline({ rows, ratios, settings, lacksParity }: CostResult): string {
  if (lacksParity && ratios.some(({ lower }) => (lower ?? 0) < 1)) {
    return "Parity is not shown, so no saving is claimed. These figures are for the record.";
  }
  if (rows.every((row) => row.spend === null && row.spendAtLeast === 0)) {
    return `Cost is unknown: ${rows[0].reason}.`;
  }
  const shown = ratios.flatMap((row) => {
    const change = whatRatioShows(row);
    return change ? [change + (ratios.length > 1 ? ` on ${row.bank}` : "")] : [];
  });
  if (shown.length === 1 && ratios.length === 1) {
    return `An accepted task costs ${
      dollars(ratios[0].candidate)
    } with ${settings.candidate} and ` +
      `${dollars(ratios[0].incumbent)} with ${settings.incumbent}: ${shown[0]}.`;
  }
  if (shown.length > 0) {
    return `Per accepted task, against ${settings.incumbent}, ${settings.candidate} is ${
      shown.slice(0, 3).join("; ")
    }` +
      (shown.length > 3 ? `; see the table for ${integer(shown.length - 3)} more.` : ".");
  }
  if (ratios.length > 0) return `No saving can be claimed: ${ratios[0].reason}.`;
  const known = rows.filter((row) => row.costPerAccepted !== null)
    .sort((a, b) => a.costPerAccepted! - b.costPerAccepted!);
  if (known.length === 0) return `The cost per accepted task is unknown: ${rows[0].reason}.`;
  const priced = (row: CostRow): string => `${dollars(row.costPerAccepted)} with ${row.system}`;
  return known.length === 1
    ? `An accepted task costs ${priced(known[0])}.`
    : `An accepted task costs from ${priced(known[0])} to ${priced(known.at(-1)!)}.`;
}

function names({ settings }: CostResult): Record<string, (row: CostRow) => string> {
  return { [rowHeader(settings.by)]: (row) => row.bank, System: (row) => row.system };
}

function spendTables(result: CostResult): TableView[] {
  const { rows, ratios, settings } = result;
  const hasRecovery = rows.some((row) => row.recovered);
  const parts = (Object.keys(PART_LABELS) as CostPart[]).filter((part) =>
    rows.some((row) => row.parts[part])
  );
  const partColumns = parts.map((
    part,
  ) => [PART_LABELS[part], (row: CostRow) => row.parts[part] ? dollars(row.parts[part]) : UNKNOWN]);
  const times = (ratio: number | null): string => ratio === null ? UNKNOWN : `${plain(ratio, 3)}×`;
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
      "Candidate over incumbent",
      ratios.some((row) => row.ratio !== null) ? ratios : [],
      {
        [rowHeader(settings.by)]: (row) => row.bank,
        Ratio: (row) => times(row.ratio),
        [`${level(settings.alpha)} interval`]: (row) => interval(row, times),
        Families: (row) => integer(row.families),
        "Costliest family": (row) => percent(row.costliestFamilyShare),
        "Why no bounds": ratios.some((row) => row.reason) && ((row) => row.reason ?? ""),
      },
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

function timeTables(result: CostResult): TableView[] {
  const { rows } = result;
  const isTimed = rows.some((row) => row.timed > 0);
  const isReviewed = rows.some((row) => row.reviewMinutes !== null);
  const used = ({ models, tasks }: CostRow): string =>
    series(models.map((use) => `${use.model} (${percent(use.tasks / tasks)})`), 4);
  return [
    ...tableView("Time", isTimed || isReviewed ? rows : [], {
      ...names(result),
      p50: isTimed && ((row) => duration(row.p50Ms)),
      p95: isTimed && ((row) => duration(row.p95Ms)),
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
