import { option, warned } from "../core/notice.ts";
import { checkOptions, requireNumber } from "../core/options.ts";
import { byText } from "../core/order.ts";
import type { HistoryOptions, HistoryResult, HistoryRow } from "../results/history.ts";
import { readSavedRun } from "./saved_run.ts";
import { comparableSets } from "./sets.ts";

/**
 * Saved reports as a history: one page of runs, dated by their data, each with its answer,
 * quality and cost, and the sets of runs that may be compared. Give each report's name and JSON, as
 * `readReports` does. A report of a history is no run.
 *
 * ```ts
 * import { analyse, readReports, readTrials, renderReport, runHistory } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * const folder = await Deno.makeTempDir();
 * const page = renderReport(analyse(trials, { incumbent: "large" }));
 * await Deno.writeTextFile(`${folder}/first.html`, page);
 * console.log(runHistory(await readReports(folder)).rows[0].outcome);
 * ```
 */
export function runHistory(
  reports: readonly { name: string; data: unknown }[],
  options: HistoryOptions = {},
): HistoryResult {
  const { now = new Date() } = checkOptions("runHistory", options, ["page", "perPage", "now"]);
  const read = reports.flatMap(({ name, data }) => readSavedRun(name, data, now) ?? [])
    .sort((a, b) => byText(a.run.ranAt, b.run.ranAt) || byText(a.run.report, b.run.report));
  const perPage = requireNumber(option("perPage"), options.perPage ?? 10, {
    least: 1,
    whole: true,
  });
  const pages = Math.max(1, Math.ceil(read.length / perPage));
  const page = requireNumber(option("page"), options.page ?? 1, {
    least: 1,
    most: pages,
    whole: true,
  });

  const sets = comparableSets(read);
  const places = new Map(
    sets.flatMap(({ set, runs }) =>
      runs.map(({ run, casesDiffer }) => [run, { set, casesDiffer }])
    ),
  );
  const rows = read.map(({ run }, i): HistoryRow => ({
    run: i + 1,
    ...places.get(i + 1) ?? { set: null, casesDiffer: false },
    ...run,
  }));

  return {
    kind: "history",
    settings: { page, perPage },
    denominators: { runs: rows.length, pages },
    rows: rows.reverse().slice((page - 1) * perPage, page * perPage),
    sets,
    ...warned(),
  };
}
