import { count, dollars, integer, series, UNKNOWN } from "../../core/format.ts";
import type { HistoryResult, HistoryRow, HistorySet } from "../../results/history.ts";
import {
  costChange,
  costRange,
  difference,
  differenceRange,
  RESULT_CELLS,
  resultCell,
  score,
  shownSide,
} from "../scores.ts";
import { type CellView, sentences, tableView, type Wording } from "../wording.ts";

const OUTCOME_WORDS = new Map<string | null, string>([
  ...Object.entries(RESULT_CELLS).map(([result, { text }]): [string, string] => [result, text]),
  ["as_judged", "as judged"],
  ["recommended", "one recommended"],
  ["keep_incumbent", "keep the incumbent"],
  ["broken_check", "breaks a check"],
  ["scores_only", "not compared"],
  ["promote", "gate: promote"],
  ["limited_go", "gate: limited go"],
  ["shadow", "gate: shadow"],
  ["hold", "gate: hold"],
  ["production_pass", "production: pass"],
  ["production_fail", "production: fail"],
  ["production_undecided", "production: undecided"],
]);

/** A date and a time of day, in UTC. */
export function toMinute(created: string): string {
  return new Date(created).toISOString().slice(0, 16).replace("T", " ");
}

/** How a run ended, in the tone of its own answer. With no outcome, what kind of report it is. */
export function outcomeCell(row: HistoryRow): Exclude<CellView, string> {
  const { outcome, kind, decidedOn, tone } = row;
  const where = decidedOn.length > 0 ? ` on ${series(decidedOn, 2)}` : "";
  const [state] = sentences(
    row.verdict === "invalid" && " (invalid)",
    row.isExpired && " (expired)",
    row.isSuperseded && " (no longer holds)",
    row.isUnsigned && " (not signed)",
  );
  // A comparison's own answer says more than its outcome: of a loss in the total, a cost or an event.
  const text = kind === "compare" && outcome === "non_inferior" && tone !== "good"
    ? "passes, but see the answer"
    : kind === "compare" && outcome === "inconclusive" && shownSide(row, row) === "worse"
    ? resultCell({ ...row, result: outcome }, row).text
    : OUTCOME_WORDS.get(outcome) ?? kind.replace("_", " ");
  return { text: text + (state ?? where), tone };
}

/** The number of a run's set, marked if a few of its cases differ. */
export function setCell({ set, casesDiffer }: HistoryRow): string {
  return integer(set) + (casesDiffer ? "*" : "");
}

/** A run's quality, cost and failing checks: each a figure, and what qualifies it. */
export function runCells(row: HistoryRow): Record<"quality" | "cost" | "checks", [string, string]> {
  const inPercent = (share: number): string => costChange(1 + share);
  const byRatio = (change: number | null): number | null => change === null ? null : 1 + change;
  const known = (text: string): string => text === UNKNOWN ? "" : text;
  const on = (name: string | null, text: string): string =>
    text !== UNKNOWN && name !== null && name !== "core" ? `${text} on ${name}` : text;
  const isAlone = row.outcome === "scores_only";
  const each = isAlone ? row.measures.cost.candidate : null;
  const cost = row.costChange !== null
    ? inPercent(row.costChange)
    : each !== null
    ? dollars(each)
    : UNKNOWN;
  return {
    quality: [
      on(row.name, isAlone ? score(row.score, row) : difference(row.difference, row)),
      known(differenceRange(row, row)),
    ],
    cost: [
      on(row.costOn, cost),
      known(costRange(byRatio(row.costLower), byRatio(row.costUpper))),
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
        Date: (row) => row.ranAt.slice(0, 10),
        Report: (row) => row.report,
        Answer: (row) => row.headline,
      }),
      ...tableView("Their figures", rows, {
        Run: (row) => `${row.run}`,
        Quality: (row) => runCells(row).quality[0],
        Cost: (row) => runCells(row).cost[0],
        "Failed checks": rows.some((row) => row.checksRun) && ((row) => runCells(row).checks[0]),
        Set: setCell,
        Outcome: datedOutcome,
      }),
      ...tableView("What each set was measured with", sets, {
        Set: (set) => `${set.set}`,
        Runs: (set) => integer(set.runs.length),
        "Charted on": (set) => set.name ?? UNKNOWN,
        Cases: print("cases"),
        Scorer: print("scorer"),
        Criteria: print("criteria"),
      }, { isDetail: true }),
    ],
    notes: runs === 0 ? [] : sentences(
      "Quality and cost are the candidate's change against that run's incumbent, on the cases " +
        "that decided it: core, unless others are named. Cost is per accepted task, or per task " +
        "in production, and a dash is unknown or not claimed. Only a gate's outcome is a decision.",
      "A set holds runs with the same cases, scorer, criteria and score settings. Runs of " +
        "different sets do not compare.",
      sets.some((set) => set.runs.some((run) => run.casesDiffer)) &&
        "* A few of this run's cases are missing, new or changed since the first of its set.",
      comparable.some((set) => !set.isConfirmed) &&
        "Where no run of a set records its scorer or criteria, a change in them would not show. " +
          "Add scorer_hash and criteria_hash columns to the trials.",
    ),
    method: [],
  };
}

/**
 * A table may be saved, and read after a receipt has expired, so it gives the day and no colour.
 */
function datedOutcome(row: HistoryRow): CellView {
  const cell = outcomeCell(row);
  return row.expires !== null && cell.tone === "good" ? `${cell.text}, until ${row.expires}` : cell;
}
