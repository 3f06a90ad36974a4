import type { CostRatioRow, CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import type { CostRow } from "../../analysis/cost/cost_rows.ts";
import { proviso, type SpendRatio } from "../../analysis/cost/spend_ratio.ts";
import type { TotalCost } from "../../analysis/cost/total_cost.ts";
import { count, dollars, integer, percent, roughDollars, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import type { Tone } from "../../results/report.ts";
import { largest, sum } from "../../stats/descriptive.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";
import { costChange, leftOutNotes } from "../scores.ts";
import { sentences, type Wording } from "../wording.ts";
import { spendTables, timeTables } from "./tables.ts";

/**
 * What a ratio shows; `null` if it has no bounds. A saving leads with what was observed, then says
 * what is certain and on what condition. `per` follows the first figure.
 */
export function whatRatioShows(
  { ratio, lower, upper, ceiling }: Pick<CostRatioRow, "ratio" | "lower" | "upper" | "ceiling">,
  per = "",
): string | null {
  if (ratio === null || lower === null || upper === null) return null;
  if (lower > 1) return `${percent(ratio - 1)} dearer${per} (${atLeast(lower - 1)})`;
  if (Math.abs(ratio - 1) < 1e-9) return `as costly${per}`;
  if (ratio > 1) return `${percent(ratio - 1)} dearer${per} as observed`;
  const observed = `${percent(1 - ratio)} cheaper${per}`;
  if (upper >= 1) return `${observed} as observed, though no saving is certain`;
  return `${observed} (${atLeast(1 - upper)}${proviso(ceiling)})`;
}

/** A bound is rounded down, so that it stays true. */
function atLeast(share: number): string {
  const digits = share < 0.01 ? 1 : 0;
  const steps = 100 * 10 ** digits;
  return `at least ${percent(Math.floor(share * steps + 1e-9) / steps, digits)}`;
}

/** Good if every bank is shown cheaper, bad if any is shown dearer. */
export function costTone(ratios: readonly SpendRatio[]): Tone {
  if (ratios.length === 0) return "plain";
  if (ratios.some(({ lower }) => lower !== null && lower > 1)) return "bad";
  return ratios.every(({ upper }) => upper !== null && upper < 1) ? "good" : "open";
}

/** Accepted-task cost in words. */
export function wordCost(result: CostResult): Wording {
  const { rows, ratios, settings } = result;
  const total = (key: "assumed" | "unpriced"): number =>
    rows.reduce((sum, row) => sum + row[key], 0);
  const loose = !result.lacksParity &&
    ratios.find((row) =>
      !row.isCapped && row.ratio! > 0 && row.ratio! < 1 && row.upper! - row.ratio! > 0.1
    );
  const grading = sum(rows.map((row) => row.gradingSpend));
  const isPriced = rows.some((row) => row.spendAtLeast > 0);
  const isUneven = rows.some((row) =>
    row.costPerAccepted && Math.abs(row.spend! / row.accepted! / row.costPerAccepted - 1) > 0.005
  );
  return {
    title: "Cost",
    headline: costHeadline(result),
    tone: result.lacksParity ? "plain" : costTone(result.total ? [result.total] : ratios),
    isDetail: !isPriced,
    findings: [
      ...result.lacksParity ? [] : bankFindings(result),
      ...sentences(monthlySentence(result)),
      ...rollup(
        isPriced ? rows.filter((row) => row.reason) : [],
        (row) => row.reason,
        (unknown, reason) => {
          const names = [...new Set(unknown.map((row) => row.system))];
          return `The cost per accepted task of ${series(names)} is unknown, and no saving is ` +
            `claimed: ${reason}.`;
        },
      ),
      ...sentences(
        loose &&
          `The bound allows for rare tasks that cost up to ${dollars(loose.ceiling)}, ` +
            "which a sample can miss. If a limit keeps them cheaper, " +
            `${option("costCap", "DOLLARS")} tightens it.`,
      ),
    ],
    tables: [...isPriced ? spendTables(result) : [], ...timeTables(result)],
    notes: [
      ...sentences(
        total("assumed") > 0 &&
          `${count(total("assumed"), "call")} failed with no cost or had an unexplained 0, and ` +
            (ratios.length > 0
              ? "count against the claim: at its mean for the candidate, at 0 for the incumbent."
              : "count at the system's mean."),
        grading > 0 &&
          `Grading cost the evaluation ${dollars(grading)}, which is no part of a task's ` +
            "cost. If the grader runs in production too, say " +
            `${option("gradingInProduction")}.`,
        isUneven &&
          "Each case counts equally, so with uneven repeats the cost is not just spend " +
            "over accepted.",
        rows.some((row) => row.reviewMinutes !== null) && settings.reviewRate !== null &&
          `Review costs ${dollars(settings.reviewRate)} an hour.`,
        ratios.length === 0 && new Set(rows.map((row) => row.system)).size > 1 &&
          "Each system is costed on its own cases. For a paired ratio, name two with " +
            `${option("incumbent")} and ${option("candidate")}.`,
      ),
      ...leftOutNotes(result.denominators),
    ],
    method: [
      "Accepted-task cost is all spend (model, tool, retrieval, retry, human review, and " +
      "grading that runs in production) over accepted tasks, reduced by the same means as " +
      "scores on the cases that both systems attempted. The ratio has Fieller's interval " +
      "over families, with its upper end widened for rare costly tasks up to a stated " +
      "ceiling. An unknown cost is never taken as zero.",
    ],
  };
}

/** The money per month, where it is known. Spending less on work that all fails saves nothing. */
export function statedPerMonth(total: TotalCost | undefined): ByArm<number> | undefined {
  const { incumbent, candidate } = total?.perMonth ?? {};
  if (incumbent == null || candidate == null) return undefined;
  const isWasted = total!.candidate === null && total!.incumbent !== null && candidate < incumbent;
  return isWasted ? undefined : { incumbent, candidate };
}

/** The same in a sentence. */
export function monthlySentence({ total, settings }: CostResult): string | undefined {
  const perMonth = statedPerMonth(total);
  if (!perMonth) return undefined;
  const { incumbent, candidate } = perMonth;
  const [own, other] = [candidate, incumbent].map(roughDollars);
  const change = roughDollars(Math.abs(candidate - incumbent));
  return `At ${count(settings.volume!, "task")} a month it would cost about ${own} against ` +
    `${other}: ${change} ${candidate > incumbent ? "more" : "less"}.`;
}

/** Beside a total: the banks that are shown dearer, and those that are shown cheaper. */
function bankFindings({ ratios, total }: CostResult): string[] {
  if (!total || ratios.length < 2) return [];
  const dearer = ratios.filter(({ lower }) => lower !== null && lower > 1);
  const cheaper = ratios.filter(({ upper }) => upper !== null && upper < 1);
  const named = (rows: CostRatioRow[]): string =>
    series(rows.map(({ bank, ratio }) => `${costChange(ratio)} on ${bank}`), 4);
  const ceiling = largest(cheaper.map((row) => row.ceiling ?? 0));
  return sentences(
    dearer.length > 0 && `It is ${named(dearer.sort((a, b) => b.ratio! - a.ratio!))}.`,
    cheaper.length > 0 && `It is ${named(cheaper)}${proviso(ceiling)}.`,
  );
}

function costHeadline({ rows, ratios, total, settings, lacksParity }: CostResult): string {
  if (lacksParity && ratios.some(({ lower }) => (lower ?? 0) < 1)) {
    return "Parity is not shown, so no saving is claimed. These figures are for the record.";
  }
  if (rows.every((row) => row.spend === null && row.spendAtLeast === 0)) {
    return `Cost is unknown: ${rows[0].reason}.`;
  }
  const whole = total ?? (ratios.length === 1 ? ratios[0] : undefined);
  if (whole && whatRatioShows(whole)) {
    const opening = ratios.length === 1
      ? "An"
      : settings.traffic
      ? "Over all the traffic, an"
      : "Over all cases, an";
    return `${opening} accepted task costs ${dollars(whole.candidate)} with ` +
      `${settings.candidate} and ${dollars(whole.incumbent)} with ${settings.incumbent}: ` +
      `${whatRatioShows(whole)}.`;
  }
  if (whole) return `No saving can be claimed: ${whole.reason}.`;
  const shown = ratios.toSorted((a, b) => (b.ratio ?? 0) - (a.ratio ?? 0))
    .flatMap((row) => whatRatioShows(row, ` on ${row.bank}`) ?? []);
  if (shown.length > 0) {
    return `Per accepted task, against ${settings.incumbent}, ${settings.candidate} is ` +
      `${shown.slice(0, 3).join("; ")}` +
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
