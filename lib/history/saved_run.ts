import { decidingRows, overallResult } from "../analysis/compare/overall_result.ts";
import { orNull } from "../core/result.ts";
import type { SavedRun } from "../results/history.ts";
import { SAVED_REPORT, SAVED_RESULT } from "../results/saved_report.ts";
import { sum } from "../stats/descriptive.ts";
import { byArm } from "../trials/pairing/arms.ts";
import { findKind } from "../views/kinds.ts";

/**
 * Reads a report's JSON as a run, with a key that is the same only for comparable runs and `null`
 * for one whose cases are unknown. `undefined` if it is no report of a run.
 */
export function readSavedRun(
  name: string,
  data: unknown,
): { run: SavedRun; key: string | null } | undefined {
  const parsed = SAVED_REPORT.safeParse(data).data;
  const readEntry = parsed && findKind(parsed.results[0].kind)?.history;
  if (!parsed || readEntry === false) return undefined;
  const lead = SAVED_RESULT.parse(parsed.results[0]);
  const costs = SAVED_RESULT.safeParse(parsed.results.find(({ kind }) => kind === "cost")).data;
  const entry = readEntry?.(lead, costs) ?? { rows: [], cost: () => null };
  const { rows } = entry;
  const isDecision = entry.decidedWith !== undefined;
  const shown = rows.find((row) => row.name === "core") ?? rows.at(0);
  const cost = shown && entry.cost(shown);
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
  const named = rows.map((row) => ({ ...row, name: `${row.name}` }));
  const overall = overallResult(named, decidingRows(named.map(({ name }) => name), by));
  const outcome = entry.outcome ?? (rows.length > 0 ? overall.result : null);

  const run: SavedRun = {
    report: name,
    title: parsed.answer.title,
    created: new Date(parsed.created).toISOString(),
    kind: lead.kind,
    outcome,
    verdict: lead.verdict,
    decidedOn: isDecision || shown?.result === outcome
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
    fingerprints: entry.decidedWith ?? parsed.run?.fingerprints ??
      { cases: null, scorer: null, criteria: null },
  };
  // Settings that change what a score, a check or a dollar means are part of how a run is scored.
  const scoring = [
    range,
    lowerIsBetter,
    by,
    acceptAt,
    (isDecision ? lead : costs ?? lead).settings.reviewRate,
  ];
  const key = JSON.stringify([run.fingerprints, run.name, scoring, checks.map(({ name }) => name)]);
  return { run, key: run.fingerprints.cases === null || !shown ? null : key };
}
