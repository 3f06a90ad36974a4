import type { CompareResult, CompareRow, TrialCounts } from "../../../analysis/compare.ts";
import type { ParityResult } from "../../../analysis/non_inferiority.ts";
import {
  capitalized,
  count,
  decimal,
  integer,
  percent,
  plain,
  series,
} from "../../../core/format.ts";
import { ARMS } from "../../../trials/arms.ts";
import { spanOf } from "../../../trials/scale.ts";
import {
  difference,
  interval,
  leftOutNotes,
  level,
  marginAbove,
  points,
  RESULT_CELLS,
  rowHeader,
  scaleNote,
  score,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { caseTable } from "./cases.ts";
import { reliabilityNotes, reliabilityTable } from "./reliability.ts";

type Settings = CompareResult["settings"];

/** With more rows than this, the table speaks for them. */
const MOST_SPOKEN_ROWS = 6;

/** A comparison in words. */
export function wordCompare(result: CompareResult): Wording {
  const { rows, settings, worstSlice: slice } = result;
  const overall = overallResult(rows);
  return {
    title: "Quality",
    headline: compareHeadline(result),
    tone: RESULT_CELLS[overall].tone,
    findings: [
      ...rows.length > MOST_SPOKEN_ROWS ? [] : rows.map((row) => rowFinding(row, result)),
      ...sentences(unequalFamilies(rows), ...gapFindings(result)),
    ],
    tables: compareTables(result),
    notes: [
      ...sentences(
        slice &&
          `Worst slice: ${slice.column} ${slice.value}, at ${
              difference(slice.difference, settings)
            } ` +
            `over ${count(slice.cases, "case")}. It is the worst of ${
              integer(slice.slices)
            }, picked ` +
            "after looking: a lead, not a finding.",
        !slice && "A worst slice needs a bank, condition, request_type or variant column.",
      ),
      ...reliabilityNotes(result.reliability),
      ...leftOutNotes(result.denominators),
      `Differences are ${settings.candidate} (candidate) minus ${settings.incumbent} (incumbent). ` +
      scaleNote(settings),
      "This is exploratory, not a gate: the margin and the rows were not fixed in advance.",
    ],
    method: [
      "Trials are averaged to wordings and wordings to cases, in each arm, and the difference is " +
      "the mean over cases. Families are the independent units. An output failure scores the " +
      "worst end of the range; an infrastructure failure is left out and counted.",
      `Each bound is one-sided at alpha ${plain(settings.alpha)}, and is the more cautious of a ` +
      "cluster-robust t bound (CR2) and a score bound that allows for total failures not yet " +
      "seen. Its error rate is measured by simulation, not proved. A row is non-inferior only if " +
      "it stays so with the candidate's excluded and missing trials scored at the bottom. The " +
      "paired t interval and the median decide nothing.",
    ],
  };
}

/** Every row must pass, and one that fails is enough. */
export function overallResult(rows: readonly { result: ParityResult }[]): ParityResult {
  if (rows.some((row) => row.result === "inferior")) return "inferior";
  return rows.every((row) => row.result === "non_inferior") ? "non_inferior" : "inconclusive";
}

function compareHeadline({ rows, settings }: CompareResult): string {
  const { candidate, incumbent } = settings;
  const inPoints = points(settings, settings.margin);
  const margin = `the margin of ${
    spanOf(settings) === 1 ? `${plain(settings.margin)} (${inPoints})` : plain(settings.margin)
  }`;
  const overall = overallResult(rows);
  const deciding = rows.filter((row) => row.result === overall).map((row) => row.name);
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
  if (row.lower === null || row.upper === null) {
    return `${subject} cannot be tested: ${row.reason}.`;
  }
  const shown = `${subject} is ${whatBoundsShow(row.lower, row.upper, settings)}`;
  if (row.result !== "inconclusive") return `${shown}.`;
  const passes = `passes only at a margin above ${marginAbove(row.passesAtMargin!, settings)}`;
  if (row.reason) {
    return `${shown}, but ${row.reason}.` +
      (settings.asJudged ? "" : ` As it stands, it ${passes}.`);
  }
  return `${shown}, and ${passes}. ${settling(row, settings)}`;
}

function settling(row: CompareRow, settings: Settings): string {
  if (row.familiesToSettle === null) {
    return "The difference is so close to the margin that no practical number of families would settle it.";
  }
  const isWithin = row.difference! * (settings.lowerIsBetter ? -1 : 1) > -settings.margin;
  const rounded = Number(plain(row.familiesToSettle, 2));
  const about = integer(rounded > row.families ? rounded : row.familiesToSettle);
  return `At this difference, about ${about} families would show it ` +
    `${isWithin ? "non-inferior" : "inferior"}; there are ${integer(row.families)}.`;
}

function unequalFamilies(rows: readonly CompareRow[]): string | undefined {
  const row = rows.find((row) =>
    row.result === "inconclusive" && row.cases >= 5 * row.families &&
    (row.largestFamilyShare >= 0.2 || row.effectiveFamilies < 0.6 * row.families ||
      row.cases >= 20 * row.families)
  );
  return row &&
    `The ${integer(row.cases)} cases${
        rows.length > 1 ? ` of ${row.name}` : ""
      } settle little, because ` +
      `evidence is counted in families: ${
        count(row.families, "family", "families")
      }, the largest with ` +
      `${percent(row.largestFamilyShare)} of the cases, weigh as much as ` +
      `${decimal(row.effectiveFamilies, 1)} equal ones. A family is a set of near-duplicates. If ` +
      "these are topics, such as repositories or subjects, say --column request_type=family, and " +
      "each case will count on its own.";
}

function gapFindings({ rows, settings }: CompareResult): string[] {
  return ARMS.flatMap((arm) => {
    const total = (key: keyof TrialCounts): number =>
      rows.reduce((sum, row) => sum + row[`${arm}Trials`][key], 0);
    if (total("excluded") + total("missing") === 0) return [];
    return `${settings[arm]}: ${integer(total("attempted"))} attempted, ${
      integer(total("scored"))
    } ` +
      `scored, ${integer(total("excluded"))} excluded` +
      (total("missing") > 0 ? `, and ${count(total("missing"), "trial")} missing.` : ".");
  });
}

function compareTables(result: CompareResult): TableView[] {
  const { rows, settings } = result;
  const name = { [rowHeader(settings.by)]: (row: { name: string }) => row.name };
  const signed = (value: number | null): string => difference(value, settings);
  const arms = rows.flatMap((row) =>
    ARMS.map((arm) => ({ name: row.name, arm, ...row[`${arm}Trials`] }))
  );
  return [
    ...tableView(
      `Paired difference, against a margin of ${points(settings, settings.margin)}`,
      rows,
      {
        ...name,
        Incumbent: (row) => score(row.incumbentMean, settings),
        Candidate: (row) => score(row.candidateMean, settings),
        Difference: (row) => signed(row.difference),
        [`${level(settings.alpha)} interval`]: (row) => interval(row, signed),
        Result: (row) => RESULT_CELLS[row.result],
        "Passes above": rows.length > MOST_SPOKEN_ROWS &&
          ((row) =>
            row.passesAtMargin === null
              ? score(null, settings)
              : marginAbove(row.passesAtMargin, settings)),
        "Families to settle": rows.length > MOST_SPOKEN_ROWS &&
          ((row) => integer(row.familiesToSettle)),
      },
    ),
    ...tableView("What each row rests on", rows, {
      ...name,
      Cases: (row) => integer(row.cases),
      Families: (row) => integer(row.families),
      Effective: (row) => decimal(row.effectiveFamilies, 1),
      Won: (row) => integer(row.won),
      Lost: (row) => integer(row.lost),
      Tied: (row) => integer(row.tied),
      "By medians": (row) => signed(row.medianDifference),
      "Paired t": (row) => interval({ lower: row.pairedTLower, upper: row.pairedTUpper }, signed),
    }),
    ...tableView("Failures and exclusions", arms, {
      ...name,
      Arm: (row) => capitalized(row.arm),
      Attempted: (row) => integer(row.attempted),
      Scored: (row) => integer(row.scored),
      "Output failures": (row) => integer(row.outputFailures),
      Excluded: (row) => integer(row.excluded),
      Missing: (row) => integer(row.missing),
    }, { isDetail: arms.every((row) => row.outputFailures + row.excluded + row.missing === 0) }),
    ...caseTable("Largest losses", result.largestLosses, settings, { isDetail: true }),
    ...reliabilityTable(result.reliability, settings.by),
  ];
}
