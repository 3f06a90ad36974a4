import type { CompareResult, CompareRow } from "../../analysis/compare/compare.ts";
import { decimal, integer, percent, UNKNOWN } from "../../core/format.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { toQualityDifference } from "../../trials/scoring/scale.ts";
import { caseTable } from "../cases/words.ts";
import {
  boundsHeader,
  difference,
  differenceRange,
  exactAmount,
  marginAbove,
  resultCell,
  rowHeader,
  score,
} from "../scores.ts";
import { type TableView, tableView } from "../wording.ts";
import { reliabilityTable } from "./reliability.ts";
import { casesToSettle, lostTrials } from "./standing.ts";
/** With more rows than this, the worst come first. */
const MOST_UNSORTED_ROWS = 6;

/** The evidence of a comparison. */
export function compareTables(result: CompareResult): TableView[] {
  const { rows, settings, total } = result;
  const name = {
    [rowHeader(settings.by)]: rows.length > 1 && ((row: { name: string }) => row.name),
  };
  const hasFamilies = rows.some((row) => row.families < row.cases);
  const trials = rows.flatMap((row) =>
    ARMS.map((arm) => ({ name: row.name, system: settings[arm], ...row[`${arm}Trials`] }))
  );
  const isClean = trials.every((counts) => counts.outputFailures + lostTrials(counts) === 0);
  const gain = (row: CompareRow): number =>
    toQualityDifference(row.difference ?? -Infinity, settings);
  const worstFirst = rows.length > MOST_UNSORTED_ROWS
    ? rows.toSorted((a, b) => gain(a) - gain(b) || 0)
    : rows;
  return [
    ...tableView(`Against a margin of ${exactAmount(settings.margin, settings)}`, worstFirst, {
      ...name,
      Cases: (row) => integer(row.cases),
      Traffic: Boolean(total?.traffic) && ((row) => percent(total!.traffic![row.name])),
      Incumbent: (row) => score(row.incumbentMean, settings),
      Candidate: (row) => score(row.candidateMean, settings),
      [boundsHeader(settings.alpha)]: (row) => differenceRange(row, settings),
      Result: (row) => resultCell(row, settings),
    }),
    ...tableView("Failed calls and unusable answers", isClean ? [] : trials, {
      ...name,
      System: (row) => row.system,
      Attempted: (row) => integer(row.attempted),
      Scored: (row) => integer(row.scored),
      Unusable: (row) => integer(row.outputFailures),
      Failed: (row) => integer(row.excluded),
      Missing: (row) => integer(row.missing),
    }, { isDetail: true }),
    ...tableView("Wins, losses, and what would settle it", worstFirst, {
      ...name,
      Difference: (row) => difference(row.difference, settings),
      Won: (row) => integer(row.won),
      Lost: (row) => integer(row.lost),
      Tied: (row) => integer(row.tied),
      "Passes at a margin of": (row) =>
        row.passesAtMargin === null ? UNKNOWN : marginAbove(row.passesAtMargin, settings),
      "Cases to settle": rows.some(casesToSettle) && ((row) => integer(casesToSettle(row))),
    }, { isDetail: true }),
    ...caseTable("Largest losses", result.largestLosses, settings, { isDetail: true }),
    ...reliabilityTable(result.reliability, settings.by),
    ...tableView("For a statistician: medians and the paired t", worstFirst, {
      ...name,
      Families: hasFamilies && ((row) => integer(row.families)),
      Effective: hasFamilies && ((row) => decimal(row.effectiveFamilies, 1)),
      "By medians": (row) => difference(row.medianDifference, settings),
      "Paired t": (row) =>
        differenceRange({ lower: row.pairedTLower, upper: row.pairedTUpper }, settings),
    }, { isDetail: true }),
  ];
}
