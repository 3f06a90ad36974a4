import { decidingRows, overallResult } from "../analysis/compare/overall_result.ts";
import { orNull } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import { type ByArm, byArm } from "../trials/pairing/arms.ts";
import { choiceOf } from "./history_choice.ts";
import type { Fingerprints } from "../results/run_facts.ts";
import {
  SAVED_REPORT,
  SAVED_RESULT,
  type SavedResult,
  type SavedRow,
} from "../results/saved_report.ts";

/** One saved report as a run. Whatever the report does not say is `null`. */
export interface Run {
  /** The report's name in its folder. */
  report: string;
  title: string;
  created: string;
  /** Of the result that leads the report. */
  kind: string;
  /** A gate's outcome, a comparison's result over all its rows, `as_judged`, or a choice's. */
  outcome: string | null;
  /** A gate's verdict. */
  verdict: string | null;
  /** The rows that decided the outcome, when some other row is the one shown. */
  decidedOn: string[];
  /** The row that the figures describe: core, or else the first. */
  name: string | null;
  /** Candidate minus incumbent, in score units. */
  difference: number | null;
  lower: number | null;
  upper: number | null;
  range: [number, number];
  lowerIsBetter: boolean;
  /** The candidate's cost per accepted task over the incumbent's, minus 1. */
  costChange: number | null;
  costLower: number | null;
  costUpper: number | null;
  /** The candidate's failed check results, of those run, and the checks that they belong to. */
  checksFailed: number | null;
  checksRun: number | null;
  failingChecks: string[];
  /** What the charts draw: the mean score as a share of the best, the share of checks failed, dollars. */
  measures: Record<Measure, ByArm<number | null>>;
  fingerprints: Fingerprints;
}

/** What History charts. */
export type Measure = "quality" | "checks" | "cost";

/** These reports compare no systems. */
const NO_RUNS = ["history", "prices", "prompt_cache"];

/**
 * Reads a report's JSON as a run, with a key that is the same only for comparable runs and `null`
 * for one whose cases are unknown. `undefined` if it is no report of a run.
 */
export function runOf(name: string, data: unknown): { run: Run; key: string | null } | undefined {
  const parsed = SAVED_REPORT.safeParse(data).data;
  if (!parsed || NO_RUNS.includes(parsed.results[0].kind)) return undefined;
  const lead = SAVED_RESULT.parse(parsed.results[0]);
  const isGate = lead.kind === "gate";
  const costs = isGate
    ? undefined
    : SAVED_RESULT.safeParse(parsed.results.find((r) => r.kind === "cost")).data;
  const choice = choiceOf(lead);
  const rows = choice?.rows ?? comparedRows(lead);
  const shown = rows.find((row) => row.name === "core") ?? rows.at(0);
  const cost = !shown
    ? null
    : choice
    ? { ...choice.costOf(shown), incumbent: null, candidate: null }
    : isGate
    ? lead.cost
    : costs?.ratios.find((r) => r.bank === shown.name);
  const checks = shown ? parsed.run?.checks ?? [] : [];
  const totals = byArm((arm) => ({
    failed: sum(checks.map((check) => check[arm].failed)),
    checked: sum(checks.map((check) => check[arm].checked)),
  }));
  const { range, lowerIsBetter, by, acceptAt } = lead.settings;
  const quality = (mean: number | null = null): number | null =>
    mean === null || mean < range[0] - 1e-9 || mean > range[1] + 1e-9
      ? null
      : (lowerIsBetter ? range[1] - mean : mean - range[0]) / (range[1] - range[0]);
  const change = (ratio: number | null = null): number | null => ratio === null ? null : ratio - 1;
  const named = rows.map(({ name, result }) => ({ name: `${name}`, result }));
  const overall = overallResult(named, decidingRows(named.map(({ name }) => name), by));
  const outcome = isGate
    ? lead.outcome
    : choice?.outcome ?? (rows.length > 0 ? overall.result : null);

  const run: Run = {
    report: name,
    title: parsed.answer.title,
    created: new Date(parsed.created).toISOString(),
    kind: lead.kind,
    outcome,
    verdict: lead.verdict,
    decidedOn: isGate || shown?.result === outcome
      ? []
      : rows.filter((row) => row.result === outcome).map((row) => `${row.name}`),
    name: shown?.name ?? null,
    difference: shown?.difference ?? null,
    lower: shown?.lower ?? null,
    upper: shown?.upper ?? null,
    range,
    lowerIsBetter,
    costChange: change(cost?.ratio),
    costLower: change(cost?.lower),
    costUpper: change(cost?.upper),
    checksFailed: totals.candidate.checked > 0 ? totals.candidate.failed : null,
    checksRun: totals.candidate.checked || null,
    failingChecks: checks.filter((check) => check.candidate.failed > 0).map(({ name }) => name),
    measures: {
      quality: byArm((arm) => quality(shown?.[`${arm}Mean`])),
      checks: byArm((arm) => orNull(totals[arm].failed / totals[arm].checked)),
      cost: byArm((arm) => cost?.[arm] ?? null),
    },
    fingerprints: (isGate ? lead.settings.fingerprints : parsed.run?.fingerprints) ??
      { cases: null, scorer: null, criteria: null },
  };
  // Settings that change what a score, a check or a dollar means are part of how a run is scored.
  const scoring = [range, lowerIsBetter, by, acceptAt, (costs ?? lead).settings.reviewRate];
  const key = JSON.stringify([run.fingerprints, run.name, scoring, checks.map(({ name }) => name)]);
  return { run, key: run.fingerprints.cases === null || !shown ? null : key };
}

/** The rows that compare one candidate with one incumbent. Of verdicts, corrected ones if sound. */
function comparedRows({ kind, verdict, parity, rows, corrected }: SavedResult): SavedRow[] {
  if (kind === "gate") return verdict === "invalid" ? [] : parity;
  if (kind === "compare") return rows;
  const ofPanel = kind === "verdicts" ? rows.filter((row) => row.isPanel) : [];
  if (new Set(ofPanel.map((row) => row.name)).size < ofPanel.length) return [];
  return ofPanel.map((row) => {
    const checked = corrected.find(({ name, reason }) => name === row.name && reason === null);
    return checked?.result ? { ...checked, difference: checked.estimate } : row;
  });
}
