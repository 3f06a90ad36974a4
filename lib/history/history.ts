import { option, warned } from "../core/notice.ts";
import { checkOptions } from "../core/options.ts";
import { byText } from "../core/order.ts";
import { requireNumber } from "../core/require_number.ts";
import type { Result } from "../core/result.ts";
import type { Fingerprints } from "../results/run_facts.ts";
import { type Run, runOf } from "./saved_run.ts";

/** Options for `runHistory`. */
export interface HistoryOptions {
  /** Counted from 1, newest runs first. Default: 1. */
  page?: number;
  /** Default: 10. */
  perPage?: number;
}

/** A run, numbered from the oldest, and the set of comparable runs that it belongs to. */
export interface HistoryRow extends Run {
  run: number;
  /** `null` if the report does not say what it was measured on. */
  set: number | null;
}

/** Runs with the same cases, scorer and criteria: the only ones that a chart joins. */
export interface HistorySet {
  set: number;
  name: string | null;
  fingerprints: Fingerprints;
  /** The scorer and the criteria are known to match, and not merely unrecorded in every run. */
  isConfirmed: boolean;
  /** Oldest first, over all pages. */
  runs: Pick<HistoryRow, "run" | "title" | "created" | "measures">[];
}

/** The result of `runHistory`. */
export interface HistoryResult
  extends Result<"history", Required<HistoryOptions>, { runs: number; pages: number }, HistoryRow> {
  sets: HistorySet[];
}

/**
 * Saved reports as a history: one page of runs, each with its quality change, cost change and
 * outcome, and the sets of runs that may be compared. Give each report's name and JSON, as
 * `readReports` does. A report of a history is no run.
 */
export function runHistory(
  reports: readonly { name: string; data: unknown }[],
  options: HistoryOptions = {},
): HistoryResult {
  checkOptions("runHistory", options, ["page", "perPage"]);
  const read = reports.flatMap(({ name, data }) => runOf(name, data) ?? [])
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
