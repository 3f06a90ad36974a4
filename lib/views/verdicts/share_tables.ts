import { decimal, integer, percent } from "../../core/format.ts";
import type { VerdictRow, VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { difference, differenceRange, exactAmount } from "../scores.ts";
import { sentences, type TableView, tableView } from "../wording.ts";
import { basis } from "./headline.ts";
import { pairColumns, shareCell, verdictNames } from "./labels.ts";
import { judgedReading, type VerdictsSummary } from "./summary.ts";

/** Where each pair and bank stands. */
export function comparisonTables(result: VerdictsResult, summary: VerdictsSummary): TableView[] {
  const { comparisons, isOnePair } = summary;
  const isMixed = new Set(comparisons.map(({ isByPeople }) => isByPeople)).size > 1;
  const incumbents = new Set(comparisons.map(({ incumbent }) => incumbent));
  const caption = sentences(
    `Against ${incumbents.size > 1 ? "each incumbent" : comparisons[0].incumbent}`,
    !isMixed && basis(comparisons),
    `at a margin of ${exactAmount(result.settings.margin, VERDICT_SCALE)}`,
    comparisons.length > 1 && "worst first",
  ).join(", ");
  return tableView(caption, comparisons, {
    ...pairColumns(result),
    Quality: (row) => difference(row.difference, VERDICT_SCALE),
    Bounds: isOnePair && ((row) => differenceRange(row, VERDICT_SCALE)),
    By: isMixed && (({ isByPeople }) => isByPeople ? "people" : "judges"),
    Result: ({ cell }) => cell,
  });
}

/** The panel's verdicts, then each judge's. */
export function shareTables(result: VerdictsResult): TableView[] {
  const { rows, settings } = result;
  const [better, same, worse] = verdictNames(result);
  const isCompared = settings.judged === "side_by_side";
  const hasJudges = rows.some((row) => !row.isPanel);
  const names = pairColumns(result);
  const judge = { Judge: hasJudges && ((row: VerdictRow) => row.judge) };
  const figures = {
    [better]: (row: VerdictRow) => integer(row.better),
    [same]: (row: VerdictRow) => integer(row.same),
    [worse]: (row: VerdictRow) => integer(row.worse),
    Unsettled: (row: VerdictRow) => integer(row.unstable + row.ungraded),
    Quality: isCompared && ((row: VerdictRow) => difference(row.difference, VERDICT_SCALE)),
    Bounds: isCompared && ((row: VerdictRow) => differenceRange(row, VERDICT_SCALE)),
  };
  return [
    ...tableView("By the judges alone", rows.filter((row) => row.isPanel), {
      ...names,
      ...figures,
      Result: isCompared && ((row) => judgedReading(row).cell),
    }, { isDetail: isCompared }),
    ...tableView("Each judge's verdicts", rows.filter((row) => !row.isPanel), {
      ...names,
      ...judge,
      ...figures,
    }, { isDetail: true }),
    ...tableView("Shares of the settled verdicts, with their bounds", rows, {
      ...names,
      ...judge,
      [better]: (row) => shareCell(row.betterShare),
      [same]: (row) => shareCell(row.sameShare),
      [worse]: (row) => shareCell(row.worseShare),
      "Win rate": isCompared && ((row) => percent(row.winRate, 1)),
      "Standard error, points": isCompared &&
        ((row) => decimal(row.winRateSe && 100 * row.winRateSe, 2)),
    }, { isDetail: true }),
  ];
}
