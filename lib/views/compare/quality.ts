import type { CompareResult, CompareRow, TrialCounts } from "../../analysis/compare/compare.ts";
import { hasFewFamilies, MAY_HIDE_LOSS } from "../../analysis/compare/non_inferiority.ts";
import type { Traffic } from "../../analysis/traffic.ts";
import { capitalized, count, integer, series } from "../../core/format.ts";
import { type Arm, ARMS } from "../../trials/pairing/arms.ts";
import {
  INFRASTRUCTURE_FAILURES,
  OUTPUT_FAILURES,
  type Status,
} from "../../trials/schema/status.ts";
import {
  amount,
  confidence,
  exactAmount,
  groupNoun,
  isRate,
  score,
  whatBoundsShow,
} from "../scores.ts";
import { sentences } from "../wording.ts";
import { fewFamiliesSentence } from "./families.ts";
import { casesToSettle, lostTrials, needsMoreCases, type Standing } from "./standing.ts";

type Levels = Pick<CompareRow, "incumbentMean" | "candidateMean">;

/** The end of "The candidate is …", with the levels or the failed calls that show it. */
export function qualityClause(result: CompareResult, standing: Standing, than: boolean): string {
  const { rows, settings, overall, total } = result;
  const { verdict, row, trials } = standing;
  const asIncumbent = than ? ` as ${settings.incumbent}` : "";
  const thanIncumbent = than ? ` than ${settings.incumbent}` : "";
  const on = rows.length > 1 ? ` on ${row.name}` : "";
  const there = levelsClause(row, result, rows.length > 1 ? " there" : "");
  const overAll = total ? levelsClause(total, result, rows.length > 1 ? " in all" : "") : there;
  const onCore = rows.length > overall.rows.length ? ` on ${series(overall.rows, 3)}` : "";
  switch (verdict) {
    case "better":
      return `better${thanIncumbent}${overAll}`;
    case "as_good":
      return `about as good${asIncumbent}${onCore}${onCore ? there : overAll}`;
    case "slightly_worse":
      return `slightly worse${thanIncumbent}${on}${there}`;
    case "worse_elsewhere":
      return row.isWorse
        ? `worse${thanIncumbent}${on}, though it passes${onCore}${there}`
        : `worse${thanIncumbent} over all cases, though it passes${onCore}${overAll}`;
    case "worse":
      return `worse${thanIncumbent}${on}${there}`;
    case "worse_in_all":
      return `worse${thanIncumbent}${overAll}`;
    case "failing":
      return `not shown to be as good${asIncumbent}: ${lostClause(trials.candidate, result)}`;
    case "unsettled":
      return overall.rows.length > 1
        ? `not yet shown to be as good${asIncumbent} on ${someRows(overall.rows, result)}${overAll}`
        : `not yet shown to be as good${asIncumbent}${on}${there}`;
  }
}

/** The bounds behind the headline. */
export function boundsSentence(result: CompareResult, standing: Standing): string {
  const { rows, settings } = result;
  if (!restsOnTotal(standing)) return rowSentence(standing.row, result);
  return `${totalClause(result)}, with ${confidence(settings.alpha)}. None of the ` +
    `${integer(rows.length)} has enough cases to show a loss by itself.`;
}

function restsOnTotal({ verdict, row }: Standing): boolean {
  return verdict === "worse_in_all" || (verdict === "worse_elsewhere" && !row.isWorse);
}

function totalClause(result: CompareResult): string | undefined {
  const { rows, settings, total } = result;
  if (rows.length === 1 || total?.lower == null || total.upper === null) return undefined;
  return `${capitalized(overAllRows(result, total.traffic))}, it is ` +
    whatBoundsShow(total.lower, total.upper, settings);
}

/** A row's bounds, and what they mean for the margin. */
function rowSentence(row: CompareRow, { rows, settings }: CompareResult): string {
  const subject = rows.length > 1 ? `On ${row.name}, it` : "It";
  if (row.lower === null || row.upper === null) {
    return `${subject} cannot be tested: ${row.reason}.`;
  }
  const where = row.candidateTrials.excluded > 0 ? " where both answered" : "";
  const shown = `${subject} is ${whatBoundsShow(row.lower, row.upper, settings)}${where}, with ` +
    `${confidence(settings.alpha)}.`;
  const margin = exactAmount(settings.margin, settings);
  if (row.result === "non_inferior") {
    return row.passesAtMargin === 0 ? shown : `${shown} That is within your margin of ${margin}.`;
  }
  if (row.result === "inferior") return `${shown} That is beyond your margin of ${margin}.`;
  if (row.mayHideLoss) return `${shown} It ${MAY_HIDE_LOSS}.`;
  if (row.reason) return `${shown} That is no pass, because ${row.reason}.`;
  const needed = casesToSettle(row);
  const allowed = `${shown} Your margin is ${margin}`;
  if (hasFewFamilies(row)) return `${allowed}.`;
  if (!needsMoreCases(row, settings.margin)) {
    return `${allowed}, and it is too near that line for more cases to settle.`;
  }
  return needed === null
    ? `${allowed}, and ${integer(row.cases)} cases are too few to tell.`
    : `${allowed}: about ${integer(needed)} cases would show which side of that it is on, and ` +
      `there are ${integer(row.cases)}.`;
}

/** What else a reader must know of quality: the total, other losses, lost trials, few families. */
export function qualityFindings(result: CompareResult, standing: Standing): string[] {
  const { rows, settings } = result;
  const inAll = !restsOnTotal(standing) && totalClause(result);
  const others = standing.worse.filter((row) => row !== standing.row);
  const losses = others.map((row) => `${row.name} (by ${amount(row.difference, settings)})`);
  const crowded = rows.find(hasFewFamilies);
  return [
    ...sentences(
      others.length > 0 &&
        `It is ${standing.row.isWorse ? "also " : ""}worse on ${series(losses, 4)}.`,
      inAll && `${inAll}.`,
      crowded && fewFamiliesSentence(crowded, rows.length > 1 ? ` of ${crowded.name}` : ""),
    ),
    ...failureFindings(result, standing),
  ];
}

/** `over all 3 banks`, and whether they are weighted. */
export function overAllRows(
  { rows, settings }: Pick<CompareResult, "rows" | "settings">,
  traffic: Traffic | null | undefined,
): string {
  const all = rows.length === 2 ? "both" : `all ${integer(rows.length)}`;
  return `over ${all} ${groupNoun(settings.by)}s${traffic ? " by traffic" : ""}`;
}

/** A system's failed calls or bad outputs by kind: `timeout 12 and rate limit 3`. */
export function statusList(
  statuses: CompareResult["statuses"][Arm],
  wanted: readonly Status[],
): string {
  const found = wanted.filter((status) => statuses[status])
    .sort((a, b) => statuses[b]! - statuses[a]!);
  const named = (status: Status): string => status.replaceAll("_", " ");
  return found.length === 1
    ? named(found[0])
    : series(found.map((status) => `${integer(statuses[status]!)} ${named(status)}`));
}

function failureFindings(result: CompareResult, { verdict, trials }: Standing): string[] {
  const { settings, statuses } = result;
  const lost = ARMS.filter((arm) =>
    lostTrials(trials[arm]) > 0 && !(arm === "candidate" && verdict === "failing")
  );
  const told = lost.map((arm) => `for ${settings[arm]}, ${lostClause(trials[arm], result, arm)}`);
  const { incumbent, candidate } = trials;
  return sentences(
    lost.length > 0 && `${capitalized(told.join("; "))}. Those count against a pass.`,
    candidate.outputFailures > incumbent.outputFailures &&
      `${integer(candidate.outputFailures)} of its answers could not be used ` +
        `(${statusList(statuses.candidate, OUTPUT_FAILURES)}), against ` +
        `${integer(incumbent.outputFailures)} of ${settings.incumbent}'s.`,
  );
}

function lostClause(
  { attempted, excluded, missing }: TrialCounts,
  { statuses }: CompareResult,
  arm: Arm = "candidate",
): string {
  const { ungraded = 0, ...others } = statuses[arm];
  return series(sentences(
    excluded > ungraded &&
      `${integer(excluded - ungraded)} of its ${count(attempted, "call")} failed ` +
        `(${statusList(others, INFRASTRUCTURE_FAILURES)})`,
    ungraded > 0 && `${count(ungraded, "answer was", "answers were")} not graded`,
    missing > 0 && `${count(missing, "result is", "results are")} missing`,
  ));
}

function levelsClause(levels: Levels, { settings }: CompareResult, where: string): string {
  if (levels.candidateMean === null) return "";
  const verb = isRate(settings) && !settings.lowerIsBetter ? "passes" : "scores";
  return `: it ${verb} ${score(levels.candidateMean, settings)}${where}, and ` +
    `${settings.incumbent} ` +
    score(levels.incumbentMean, settings) +
    (settings.lowerIsBetter ? " (lower is better)" : "");
}

function someRows(names: readonly string[], { rows, settings }: CompareResult): string {
  return names.length <= 3
    ? series(names)
    : `${names.length === rows.length ? "any" : integer(names.length)} of the ` +
      `${integer(rows.length)} ${groupNoun(settings.by)}s`;
}
