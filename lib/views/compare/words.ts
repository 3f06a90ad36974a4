import type { CompareResult, CompareRow, TrialCounts } from "../../analysis/compare/compare.ts";
import { MAY_HIDE_LOSS } from "../../analysis/compare/non_inferiority.ts";
import { count, decimal, integer, percent, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import {
  difference,
  exactAmount,
  leftOutNotes,
  marginAbove,
  RESULT_CELLS,
  scaleNote,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type Wording } from "../wording.ts";
import { reliabilityNotes } from "./reliability.ts";
import { compareTables, isClean, MOST_SPOKEN_ROWS } from "./tables.ts";

type Settings = CompareResult["settings"];

/** A comparison in words. */
export function wordCompare(result: CompareResult): Wording {
  const { rows, settings, worstSlice: slice } = result;
  const overall = result.overall.result;
  return {
    title: "Quality",
    headline: compareHeadline(result),
    tone: RESULT_CELLS[overall].tone,
    findings: [
      ...rows.length > MOST_SPOKEN_ROWS ? [] : rows.map((row) => rowFinding(row, result)),
      ...sentences(
        unequalFamilies(rows),
        rows.length > 3 && overall === "inconclusive" &&
          "Each row is tested on its own cases. If the rows are only topics, " +
            `${option("by", "none")} pools them.`,
        overall === "non_inferior" && rows.some((row) => row.result !== "non_inferior") &&
          "Core decides, as at the gate. Any other bank but frontier can rule a candidate " +
            "out, by showing it worse.",
        ...gapFindings(result),
      ),
    ],
    tables: compareTables(result),
    notes: [
      ...sentences(
        isClean(result) &&
          "Every trial was scored: neither arm has an output failure, an exclusion or a " +
            "missing trial.",
        slice &&
          `Worst slice: ${slice.column} ${slice.value}, ` +
            `at ${difference(slice.difference, settings)} over ${count(slice.cases, "case")}. ` +
            `It is the worst of ${integer(slice.slices)}, picked after looking: ` +
            "a lead, not a finding.",
        !slice && "A worst slice needs a bank, condition, request_type or variant column.",
      ),
      ...reliabilityNotes(result.reliability),
      ...leftOutNotes(result.denominators),
      `Differences are ${settings.candidate} (candidate) minus ${settings.incumbent} ` +
      "(incumbent). " +
      scaleNote(settings),
      "This is exploratory, not a gate: the margin and the rows were not fixed in advance.",
    ],
    method: [
      "Trials are averaged to wordings and wordings to cases, in each arm, and the difference is " +
      "the mean over cases. Families are the independent units. An output failure scores the " +
      "worst end of the range; an infrastructure failure is left out and counted.",
      `Each bound is one-sided at alpha ${plain(settings.alpha)}, and is the more ` +
      "cautious of a cluster-robust t bound (CR2) and a score bound that allows for total " +
      "failures not yet seen, wherever they could hide. Its error rate is measured by " +
      "simulation, not proved. A row is non-inferior only if it stays so with excluded " +
      "and missing trials counted against the candidate. The paired t interval and the " +
      "median decide nothing.",
    ],
  };
}

function compareHeadline(
  { rows, settings, overall: { result: overall, rows: deciding } }: CompareResult,
): string {
  const { candidate, incumbent } = settings;
  const inPoints = exactAmount(settings.margin, settings);
  const margin = `the margin of ${plain(settings.margin)}` +
    (rangeWidth(settings) === 1 ? ` (${inPoints})` : "");

  const where = rows.length === 1 ? "" : ` on ${series(deciding, 4)}`;
  if (overall === "inferior") {
    return `${candidate} is worse than ${incumbent}${where}, by more than ${margin}.`;
  }
  if (overall === "non_inferior") {
    return `${candidate} looks as good as ${incumbent}${where}, within ${margin}.`;
  }
  return `Not settled: these results cannot tell whether ${candidate} is as good as ${incumbent}` +
    `${where}, within ${margin}.`;
}

function rowFinding(row: CompareRow, { rows, settings }: CompareResult): string {
  const subject = rows.length === 1 ? "The candidate" : `On ${row.name}, the candidate`;
  if (row.mayHideLoss) return `${subject} ${MAY_HIDE_LOSS}.`;
  if (row.lower === null || row.upper === null) {
    return `${subject} cannot be tested: ${row.reason}.`;
  }
  const shown = `${subject} is ${whatBoundsShow(row.lower, row.upper, settings)}`;
  if (row.result !== "inconclusive") return `${shown}.`;
  const passes = `passes only at a margin above ${marginAbove(row.passesAtMargin!, settings)}`;
  if (row.reason) {
    return `${shown}, but ${row.reason}.` +
      (settings.asJudged || row.passesAtMargin! < settings.margin
        ? ""
        : ` As it stands, it ${passes}.`);
  }
  return `${shown}, and ${passes}. ${settling(row, settings)}`;
}

function settling(row: CompareRow, settings: Settings): string {
  if (row.familiesToSettle === null) {
    return "The difference is so close to the margin that no practical number of families would " +
      "settle it.";
  }
  const isWithin = row.difference! * (settings.lowerIsBetter ? -1 : 1) > -settings.margin;
  const rounded = Number(plain(row.familiesToSettle, 2));
  const about = integer(rounded > row.families ? rounded : row.familiesToSettle);
  return `At this difference, about ${about} families would show it ` +
    `${isWithin ? "non-inferior" : "inferior"}; there are ${integer(row.families)}.`;
}

function unequalFamilies(rows: readonly CompareRow[]): string | undefined {
  const row = rows.find((row) =>
    row.result === "inconclusive" && row.cases > 0 && row.cases >= 5 * row.families &&
    (row.largestFamilyShare >= 0.2 || row.effectiveFamilies < 0.6 * row.families ||
      row.cases >= 20 * row.families)
  );
  if (!row) return undefined;
  const where = rows.length > 1 ? ` of ${row.name}` : "";
  return `The ${integer(row.cases)} cases${where} settle little, because evidence is counted in ` +
    `families: ${count(row.families, "family", "families")}, the largest with ` +
    `${percent(row.largestFamilyShare)} of the cases, weigh as much as ` +
    `${decimal(row.effectiveFamilies, 1)} equal ones. A family is a set of near-duplicates. ` +
    "If these are topics, such as repositories or subjects, say " +
    `${option("column", "request_type=family")}, and each case will count on its own.`;
}

function gapFindings({ rows, settings }: CompareResult): string[] {
  return ARMS.flatMap((arm) => {
    const total = (key: keyof TrialCounts): number =>
      rows.reduce((sum, row) => sum + row[`${arm}Trials`][key], 0);
    if (total("excluded") + total("missing") === 0) return [];
    return `${settings[arm]}: ${integer(total("attempted"))} attempted, ` +
      `${integer(total("scored"))} scored, ${integer(total("excluded"))} excluded` +
      (total("missing") > 0 ? `, and ${count(total("missing"), "trial")} missing.` : ".");
  });
}
