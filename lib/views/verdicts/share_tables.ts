import { decimal, integer, percent, signed } from "../../core/format.ts";
import type { VerdictRow, VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { boundsHeader, confidence, interval } from "../scores.ts";
import { type TableView, tableView } from "../wording.ts";
import { AS_JUDGED_CELLS, pairColumns, shareCell, verdictNames } from "./labels.ts";

/** The panel's verdicts, then each judge's. */
export function shareTables(result: VerdictsResult): TableView[] {
  const { rows, settings } = result;
  const [better, same, worse] = verdictNames(result);
  const isCompared = settings.judged === "side_by_side";
  const hasJudges = rows.some((row) => !row.isPanel);
  const names = pairColumns(result);
  const judge = { Judge: hasJudges && ((row: VerdictRow) => row.judge) };
  const counts = {
    [better]: (row: VerdictRow) => integer(row.better),
    [same]: (row: VerdictRow) => integer(row.same),
    [worse]: (row: VerdictRow) => integer(row.worse),
    Unsettled: (row: VerdictRow) => integer(row.unstable + row.ungraded),
  };
  const difference = {
    Difference: isCompared && ((row: VerdictRow) => signed(row.difference)),
    [boundsHeader(settings.alpha)]: isCompared &&
      ((row: VerdictRow) => interval(row, signed)),
  };
  return [
    ...tableView("As judged", rows.filter((row) => row.isPanel), {
      ...names,
      ...counts,
      ...difference,
      Result: isCompared && ((row) => AS_JUDGED_CELLS[row.asJudged!]),
    }),
    ...tableView("Each judge's verdicts", rows.filter((row) => !row.isPanel), {
      ...names,
      ...judge,
      ...counts,
      ...difference,
    }, { isDetail: true }),
    ...tableView(
      `Shares of the settled verdicts, with bounds at ${confidence(settings.alpha)}`,
      rows,
      {
        ...names,
        ...judge,
        [better]: (row) => shareCell(row.betterShare),
        [same]: (row) => shareCell(row.sameShare),
        [worse]: (row) => shareCell(row.worseShare),
        "Win rate": isCompared && ((row) => percent(row.winRate, 1)),
        SE: isCompared && ((row) => decimal(row.winRateSe && 100 * row.winRateSe, 2)),
      },
      { isDetail: true },
    ),
  ];
}
