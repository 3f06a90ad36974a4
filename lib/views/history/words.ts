import { count, integer, series, UNKNOWN } from "../../core/format.ts";
import type { HistoryResult, HistoryRow, HistorySet } from "../../results/history.ts";
import type { Tone } from "../../results/report.ts";
import { costChange, difference, interval, RESULT_CELLS } from "../scores.ts";
import { type CellView, sentences, tableView, type Wording } from "../wording.ts";

const OUTCOME_CELLS = new Map<string | null, { text: string; tone: Tone }>([
  ...Object.entries(RESULT_CELLS),
  ["as_judged", { text: "as judged", tone: "plain" }],
  ["recommended", { text: "one recommended", tone: "good" }],
  ["keep_incumbent", { text: "keep the incumbent", tone: "open" }],
  ["broken_check", { text: "breaks a check", tone: "bad" }],
  ["promote", { text: "gate: promote", tone: "good" }],
  ["limited_go", { text: "gate: limited go", tone: "open" }],
  ["shadow", { text: "gate: shadow", tone: "open" }],
  ["hold", { text: "gate: hold", tone: "bad" }],
]);

/** A date and a time of day, in UTC. */
export function toMinute(created: string): string {
  return new Date(created).toISOString().slice(0, 16).replace("T", " ");
}

/** How a run ended. */
export function outcomeCell({ outcome, verdict, decidedOn }: HistoryRow): CellView {
  const cell = OUTCOME_CELLS.get(outcome);
  if (!cell) return UNKNOWN;
  const where = decidedOn.length > 0 ? ` on ${series(decidedOn, 2)}` : "";
  return { ...cell, text: cell.text + (verdict === "invalid" ? " (invalid)" : where) };
}

/** A run's quality change, cost change and failing checks: each a figure, and what qualifies it. */
export function runCells(row: HistoryRow): Record<"quality" | "cost" | "checks", [string, string]> {
  const inScores = (value: number | null): string => difference(value, row);
  const inPercent = (share: number): string => costChange(1 + share);
  const known = (text: string): string => text === UNKNOWN ? "" : text;
  return {
    quality: [
      inScores(row.difference),
      sentences(
        known(interval(row, inScores)),
        row.name !== null && row.name !== "core" && `on ${row.name}`,
        row.lowerIsBetter && "(lower is better)",
      ).join(" "),
    ],
    cost: [
      row.costChange === null ? "unknown" : inPercent(row.costChange),
      known(interval({ lower: row.costLower, upper: row.costUpper }, inPercent)),
    ],
    checks: [
      row.checksRun === null
        ? UNKNOWN
        : `${integer(row.checksFailed)} of ${integer(row.checksRun)}`,
      series(row.failingChecks, 3),
    ],
  };
}

/** A history in words. */
export function wordHistory(result: HistoryResult): Wording {
  const { rows, sets, settings: { page }, denominators: { runs, pages } } = result;
  const comparable = sets.filter((set) => set.runs.length > 1);
  const joined = comparable.reduce((total, set) => total + set.runs.length, 0);
  const short = (hash: string | null): string => hash?.slice(0, 12) ?? "not recorded";
  const print = (key: keyof HistorySet["fingerprints"]) => (set: HistorySet): string =>
    short(set.fingerprints[key]);
  return {
    title: "History",
    headline: runs === 0
      ? "There are no runs yet."
      : joined === 0
      ? `${count(runs, "run")}, and no two with the same cases, scorer and criteria.`
      : `${count(runs, "run")}, of which ${integer(joined)} can be followed over time, in ` +
        `${count(comparable.length, "set")}.`,
    tone: "plain",
    findings: [],
    tables: [
      ...tableView(pages > 1 ? `Runs, page ${page} of ${pages}` : "Runs", rows, {
        Run: (row) => `${row.run}`,
        "When (UTC)": (row) => toMinute(row.created),
        Title: (row) => row.title,
        Quality: (row) => runCells(row).quality[0],
        Cost: (row) => runCells(row).cost[0],
        "Failed checks": rows.some((row) => row.checksRun) && ((row) => runCells(row).checks[0]),
        Set: (row) => integer(row.set),
        Outcome: outcomeCell,
      }),
      ...tableView("What each set was measured with", sets, {
        Set: (set) => `${set.set}`,
        Runs: (set) => integer(set.runs.length),
        Row: (set) => set.name ?? UNKNOWN,
        Cases: print("cases"),
        Scorer: print("scorer"),
        Criteria: print("criteria"),
      }, { isDetail: true }),
    ],
    notes: runs === 0 ? [] : sentences(
      "Quality and cost are the candidate's change against that run's incumbent, on the core " +
        "bank or else the first row. Cost is per accepted task, and a lower one is a saving only " +
        "where quality holds. Only a gate's outcome is a decision.",
      "A set holds runs with the same cases, scorer, criteria and score settings. Runs of " +
        "different sets do not compare.",
      comparable.some((set) => !set.isConfirmed) &&
        "Where no run of a set records its scorer or criteria, a change in them would not show. " +
          "Add scorer_hash and criteria_hash columns to the trials.",
    ),
    method: [],
  };
}
