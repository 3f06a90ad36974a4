import { decidingRows, overallResult } from "../analysis/compare/overall_result.ts";
import { orNull } from "../core/result.ts";
import type { CaseSample } from "../results/case_sample.ts";
import type { SavedRun } from "../results/history.ts";
import { SAVED_REPORT, SAVED_RESULT, type SavedRow } from "../results/saved_report.ts";
import { sum } from "../stats/descriptive.ts";
import { byArm } from "../trials/pairing/arms.ts";
import { expiredHeadline, hasExpired } from "../views/gate/expiry.ts";
import type { HistoryEntry, SavedCost } from "../views/kind.ts";
import { findKind } from "../views/kinds.ts";

/** A run, and what tells which others it compares with. */
export interface ReadRun {
  run: SavedRun;
  /** The settings that give its figures their meaning; `null` if it can join no set. */
  scoring: string | null;
  sample: CaseSample;
  /** The row that lost, or may have. */
  lostOn: string | null;
  /** Its figures on any of its rows. */
  measuresOn(name: string | null): SavedRun["measures"];
}

/** Reads a report's JSON as a run. `undefined` if it is no report of a run. */
export function readSavedRun(name: string, data: unknown, now: Date): ReadRun | undefined {
  const parsed = SAVED_REPORT.safeParse(data).data;
  const readEntry = parsed && findKind(parsed.results[0].kind)?.history;
  if (!parsed || readEntry === false) return undefined;
  const lead = SAVED_RESULT.parse(parsed.results[0]);
  const costs = SAVED_RESULT.safeParse(parsed.results.find(({ kind }) => kind === "cost")).data;
  const entry = readEntry?.(lead, costs) ?? { rows: [], cost: () => null };
  const { rows } = entry;
  const { range, lowerIsBetter, isGraded, by, acceptAt } = lead.settings;
  const isDecision = entry.decidedWith !== undefined;

  const named = rows.map((row) => ({ ...row, name: `${row.name}` }));
  const names = named.map(({ name }) => name);
  const overall = overallResult(named, entry.everyRowDecides ? names : decidingRows(names, by));
  const deciding = rows.filter((row) => overall.rows.includes(`${row.name}`));
  const worse = overall.result === "inferior" ? [] : rows.filter(({ isWorse }) => isWorse);
  const worseInAll = overall.result !== "inferior" && worse.length === 0 && lead.total?.isWorse
    ? { ...lead.total, name: "all cases" }
    : undefined;
  const shown = entry.shown ?? worseInAll ??
    worstRow(worse.length > 0 ? worse : deciding, lowerIsBetter);
  const cost = shown && shownCost(entry, shown);
  const isPass = overall.result !== "inferior" && overall.result !== "inconclusive";
  const hasLost = shown?.isWorse || ["inferior", "inconclusive"].includes(`${shown?.result}`);

  const checks = shown ? parsed.run?.checks ?? [] : [];
  const totals = byArm((arm) => ({
    failed: sum(checks.map((check) => check[arm].failed)),
    checked: sum(checks.map((check) => check[arm].checked)),
  }));
  const quality = (mean: number | null = null): number | null =>
    mean === null || mean < range[0] - 1e-9 || mean > range[1] + 1e-9
      ? null
      : (lowerIsBetter ? range[1] - mean : mean - range[0]) / (range[1] - range[0]);
  const measuresOn = (name: string | null): SavedRun["measures"] => {
    const row = rows.find((row) => row.name === name);
    return {
      quality: byArm((arm) => quality(row?.[`${arm}Mean`])),
      checks: byArm((arm) => orNull(totals[arm].failed / totals[arm].checked)),
      cost: byArm((arm) => (row && entry.cost(row))?.[arm] ?? null),
    };
  };
  const change = (ratio: number | null = null): number | null => ratio === null ? null : ratio - 1;
  const { title, headline, tone } = parsed.answer;
  const isExpired = lead.expires !== null && hasExpired(lead.expires, now);

  const run: SavedRun = {
    report: name,
    title,
    created: new Date(parsed.created).toISOString(),
    ranAt: new Date(parsed.ranAt ?? parsed.created).toISOString(),
    kind: lead.kind,
    headline: isExpired && !lead.isExpired ? expiredHeadline(headline, lead.expires!) : headline,
    tone: isExpired ? "bad" : tone,
    outcome: entry.outcome ?? (rows.length > 0 ? overall.result : null),
    verdict: lead.verdict,
    expires: lead.expires,
    isExpired,
    isSuperseded: lead.superseded !== null,
    isUnsigned: lead.signatures.some(({ state }) => state !== "valid"),
    decidedOn: hasLost && !isPass && !worseInAll && !isDecision && rows.length > 1
      ? overall.rows
      : [],
    name: shown?.name ?? null,
    score: shown?.candidateMean ?? null,
    difference: shown?.difference ?? null,
    lower: shown?.lower ?? null,
    upper: shown?.upper ?? null,
    range,
    lowerIsBetter,
    isGraded,
    costOn: cost?.bank ?? null,
    costChange: change(cost?.ratio),
    costLower: change(cost?.lower),
    costUpper: change(cost?.upper),
    checksFailed: totals.candidate.checked > 0 ? totals.candidate.failed : null,
    checksRun: totals.candidate.checked || null,
    failingChecks: checks.filter((check) => check.candidate.failed > 0).map(({ name }) => name),
    measures: measuresOn(shown?.name ?? null),
    fingerprints: entry.decidedWith ?? parsed.run?.fingerprints ??
      { cases: null, scorer: null, criteria: null },
  };
  const { reviewRate } = (isDecision ? lead : costs ?? lead).settings;
  const scoring = [range, lowerIsBetter, by, acceptAt, reviewRate, checks.map(({ name }) => name)];
  return {
    run,
    scoring: run.fingerprints.cases === null || !shown ? null : JSON.stringify(scoring),
    sample: parsed.run?.sample ?? [],
    lostOn: hasLost ? run.name : null,
    measuresOn,
  };
}

function worstRow(rows: readonly SavedRow[], lowerIsBetter: boolean): SavedRow | undefined {
  const gain = ({ difference }: SavedRow): number =>
    difference === null ? Number.MAX_VALUE : lowerIsBetter ? -difference : difference;
  return rows.toSorted((a, b) => gain(a) - gain(b)).at(0);
}

/** The total; without one, the cost on the row that is shown, unless another is dearer. */
function shownCost(entry: HistoryEntry, shown: SavedRow): SavedCost {
  if (entry.totalCost) return { ...entry.totalCost, bank: "all cases" };
  const costOn = (row: SavedRow): SavedCost => {
    const cost = entry.cost(row);
    return { ...cost, bank: cost?.bank ?? row.name };
  };
  const dearer = entry.rows.map(costOn).filter(({ ratio }) => (ratio ?? 0) > 1);
  return dearer.sort((a, b) => b.ratio! - a.ratio!).at(0) ?? costOn(shown);
}
