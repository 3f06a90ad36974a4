import type { CheckRow } from "../../analysis/compare/broken_checks.ts";
import type { RankResult } from "../../choose/rank/rank.ts";
import { dollars, integer, percent, series } from "../../core/format.ts";
import {
  costChange,
  costRange,
  difference,
  differenceRange,
  exactAmount,
  groupNoun,
  rowHeader,
  score,
} from "../scores.ts";
import { type CellView, sentences, type TableView, tableView } from "../wording.ts";
import { choiceCell } from "./choice.ts";
import type { RankSummary } from "./summary.ts";

/** One line for each candidate, and then the figures behind it for an auditor. */
export function rankTables(result: RankResult, summary: RankSummary): TableView[] {
  const { settings } = result;
  const { unit, banks, hasCosts, candidates, leader } = summary;
  const leaderFirst = candidates.toSorted((a, b) => Number(b === leader) - Number(a === leader));
  const isSplit = banks.length > 1;
  const names = {
    Candidate: (row: { system: string }) => row.system,
    [rowHeader(settings.by)]: isSplit && ((row: { bank: string }) => row.bank),
  };
  const { rows } = result;
  const isGrouped = rows.some((row) => row.cases > row.families);
  const priced = hasCosts ? rows : [];
  return [
    ...tableView(standingsCaption(result, summary), leaderFirst, {
      Candidate: ({ system }) => system,
      Outcome: ({ outcome }) => outcome,
      [rowHeader(settings.by)]: isSplit && (({ weakest }) => weakest.bank),
      Score: !isSplit && !settings.asJudged && (({ weakest }) => score(weakest.mean, unit)),
      Quality: ({ weakest }) => difference(weakest.difference, unit),
      Cost: hasCosts && (({ cost }) => costChange(cost.ratio)),
    }),
    ...tableView("Bounds on quality", rows, {
      ...names,
      Cases: (row) => integer(row.cases),
      Families: isGrouped && ((row) => integer(row.families)),
      "Largest family": isGrouped && ((row) => percent(row.largestFamilyShare)),
      Quality: (row) => difference(row.difference, unit),
      Bounds: (row) => differenceRange(row, unit),
      Result: (row) => choiceCell(row, unit),
      "Held back because": rows.some((row) => row.reason) && ((row) => row.reason ?? ""),
    }, { isDetail: true }),
    ...tableView("Bounds on cost", priced, {
      ...names,
      "Per accepted task": (row) => dollars(row.costPerAccepted),
      Cost: (row) => costChange(row.costRatio),
      Bounds: (row) => costRange(row.costRatioLower, row.costRatioUpper),
      "Best for its cost": (row) => row.onFrontier ? "yes" : "",
    }, { isDetail: true }),
    ...checkTables(result.checks),
  ];
}

function standingsCaption(
  { settings, incumbent: [base] }: RankResult,
  { unit, banks, hasCosts }: RankSummary,
): string {
  const against = `Against ${settings.incumbent}`;
  const margin = `at a margin of ${exactAmount(settings.margin, unit)}`;
  if (banks.length > 1) {
    const costed = settings.deciding.length < banks.length ? series(settings.deciding) : "all";
    return `${against}, ${margin}: quality on the weakest ${groupNoun(settings.by)}` +
      (hasCosts ? `, cost on ${costed}` : "");
  }
  const levels = sentences(
    !settings.asJudged && score(base.mean, unit),
    base.costPerAccepted !== null && `${dollars(base.costPerAccepted)} per accepted task`,
  );
  return `${against}${levels.length > 0 ? ` (${levels.join(", ")})` : ""}, ${margin}`;
}

function checkTables(checks: readonly CheckRow[]): TableView[] {
  const cells: Record<CheckRow["result"], CellView> = {
    broken: { text: "broken", tone: "bad" },
    unmeasured: { text: "unmeasured", tone: "open" },
    noise: "within noise",
  };
  return tableView("Checks that the incumbent passes and a candidate does not", checks, {
    Candidate: (row) => row.system,
    Check: (row) => row.check,
    Cases: (row) => integer(row.result === "unmeasured" ? row.unmeasured : row.lost),
    Result: (row) => cells[row.result],
    "Such as": (row) => row.examples.join(", "),
  }, { isDetail: true });
}
