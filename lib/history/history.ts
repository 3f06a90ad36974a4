import { option, warned } from "../core/notice.ts";
import { checkOptions, requireNumber } from "../core/options.ts";
import { byText } from "../core/order.ts";
import type { HistoryOptions, HistoryResult, HistoryRow, HistorySet } from "../results/history.ts";
import { readSavedRun } from "./saved_run.ts";

/**
 * Saved reports as a history: one page of runs, each with its quality change, cost change and
 * outcome, and the sets of runs that may be compared. Give each report's name and JSON, as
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
  checkOptions("runHistory", options, ["page", "perPage"]);
  const read = reports.flatMap(({ name, data }) => readSavedRun(name, data) ?? [])
    .sort((a, b) => byText(a.run.created, b.run.created) || byText(a.run.report, b.run.report));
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

  const sets = new Map<string, HistorySet>();
  const rows = read.map(({ run: found, key }, i): HistoryRow => {
    const { name, fingerprints, title, created, measures } = found;
    if (key === null) return { run: i + 1, set: null, ...found };
    const isConfirmed = fingerprints.scorer !== null && fingerprints.criteria !== null;
    const own = sets.get(key) ?? { set: sets.size + 1, name, fingerprints, isConfirmed, runs: [] };
    sets.set(key, own);
    own.runs.push({ run: i + 1, title, created, measures });
    return { run: i + 1, set: own.set, ...found };
  });

  return {
    kind: "history",
    settings: { page, perPage },
    denominators: { runs: rows.length, pages },
    rows: rows.reverse().slice((page - 1) * perPage, page * perPage),
    sets: [...sets.values()],
    ...warned(),
  };
}
