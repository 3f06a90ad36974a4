import type { CostRatioRow, CostResult } from "../../../analysis/accepted_task_cost.ts";
import type { CostRow } from "../../../analysis/cost_rows.ts";
import { count, dollars, integer, percent, series } from "../../../core/format.ts";
import { rollup } from "../../../core/order.ts";
import { leftOutNotes } from "../scores.ts";
import { sentences, type Tone, type Wording } from "../wording.ts";
import { spendTables, timeTables } from "./cost_tables.ts";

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
  const isPriced = rows.some((row) => row.spendAtLeast > 0);
  const isUneven = rows.some((row) =>
    row.costPerAccepted && Math.abs(row.spend! / row.accepted! / row.costPerAccepted - 1) > 0.005
  );
  return {
    title: "Cost",
    headline: costHeadline(result),
    tone: result.lacksParity ? "plain" : costTone(ratios),
    findings: [
      ...rollup(
        isPriced ? rows.filter((row) => row.reason) : [],
        (row) => row.reason,
        (unknown, reason) => {
          const names = [...new Set(unknown.map((row) => row.system))];
          return `The cost per accepted task of ${
            series(names)
          } is unknown, and no saving is claimed: ${reason}.`;
        },
      ),
      ...sentences(
        isPriced && rows.some((row) => row.spend === 0) &&
          `Every cost of ${
            series([...new Set(rows.filter((row) => row.spend === 0).map((row) => row.system))])
          } is 0, which is taken as given. If that means unknown, leave the cells blank.`,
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
