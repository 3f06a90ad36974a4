import { count, decimal, integer, percent, signed } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { boundsHeader, interval, RESULT_CELLS, whatBoundsShow } from "../scores.ts";
import { sentences, type TableView, tableView } from "../wording.ts";
import { pairColumns, rowNamer } from "./labels.ts";

type Row = VerdictsResult["corrected"][number];

/** With more rows than this, the table speaks for them. */
export const MOST_SPOKEN_ROWS = 4;

/** What human labels make of each row, and whether to buy more. */
export function correctedFindings(result: VerdictsResult): string[] {
  const { corrected, settings, rows } = result;
  if (corrected.length === 0) {
    return [
      "No human labels on a random sample correct the judges, so this is only as judged. " +
      `Draw one with ${option("queue", "review.csv")} ${option("sample", "100")}, have ` +
      `people fill it in, and add ${option("reviews", "review.csv")}.`,
    ];
  }
  const nameOf = rowNamer(result);
  const isOnly = rows.filter((row) => row.isPanel).length === 1;
  const spoken = corrected.length > MOST_SPOKEN_ROWS ? [] : corrected.flatMap((row) => {
    if (row.lower === null || row.upper === null) return [];
    const start = (row.labelled === row.cases
      ? `By people's labels on all ${count(row.cases, "case")}`
      : `Corrected by human labels on ${integer(row.labelled)} of ${count(row.cases, "case")}`) +
      (isOnly ? "" : ` (${nameOf(row)})`);
    const shown = settings.judged === "single"
      ? `${interval(row, percent)} of such answers are acceptable`
      : `the candidate is ${whatBoundsShow(row.lower, row.upper, VERDICT_SCALE)}`;
    const worth = row.labelled < row.cases && row.worthLabels! > 1.1 * row.labelled &&
      `With the judges, those labels do the work of about ${integer(row.worthLabels)}.`;
    if (row.sample === "lopsided") {
      return [];
    }
    if (row.sample === "unknown") {
      return `${start}, ${shown}, if those were picked at random.`;
    }
    return sentences(`${start}, ${shown}.`, worth, advice(row)).join(" ");
  });
  const reasons = Map.groupBy(corrected.filter((row) => row.reason), (row) => row.reason);
  return [
    ...spoken,
    ...[...reasons].slice(0, MOST_SPOKEN_ROWS).map(([reason, held]) =>
      "The labels support no claim" +
      `${isOnly ? "" : ` on ${held.length === 1 ? nameOf(held[0]) : count(held.length, "row")}`}` +
      `: ${reason}.${wayOut(held[0])}`
    ),
  ];
}

function wayOut({ sample }: Row): string {
  const draw = `a sample with ${option("queue", "FILE")} ${option("sample", "N")}.`;
  if (sample === "unknown") {
    return ` If they were, say ${option("randomLabels")}; if not, draw ${draw}`;
  }
  return sample === "lopsided" ? ` Draw ${draw}` : "";
}

function advice({ moreLabels = 0, moreLabelsFor, labelled, cases }: Row): string | undefined {
  const more = `About ${count(moreLabels, "more random label")}`;
  switch (moreLabelsFor) {
    case "settle":
      return `${more} would settle it, if the estimate holds.`;
    case "equal":
      return `No number of labels would settle it at this estimate. ${more} would pass a ` +
        "candidate that is in truth equal.";
    case "more_cases":
      return labelled === cases
        ? "Settling it takes more cases."
        : "No more labels are worth buying: at this estimate, labelling every case would not " +
          "settle it. It takes more cases.";
  }
}

/** The corrected estimates, and what more labels would do for them. */
export function correctedTables(result: VerdictsResult): TableView[] {
  const { corrected, settings } = result;
  const isCompared = settings.judged === "side_by_side";
  const format = (value: number): string => isCompared ? signed(value) : percent(value, 1);
  const names = pairColumns(result);
  const partial = corrected.filter((row) => row.labelled < row.cases);
  return [
    ...tableView("Corrected by human labels", corrected, {
      ...names,
      Labelled: (row) => `${integer(row.labelled)} of ${integer(row.cases)}`,
      [isCompared ? "Difference" : "Accepted"]: (row) => format(row.estimate),
      [boundsHeader(settings.correctedAlpha)]: (row) => interval(row, format),
      "Labels alone": partial.length > 0 &&
        ((row) => interval({ lower: row.humanLower, upper: row.humanUpper }, format)),
      "Labels to buy": isCompared && partial.length > 0 &&
        ((row) => integer(row.moreLabels ?? null)),
      Result: isCompared && ((row) => RESULT_CELLS[row.result!]),
    }),
    ...tableView(
      "What more labels would buy",
      partial.flatMap((row) => row.widths.map((step) => ({ ...row, ...step }))),
      {
        ...names,
        Labels: (row) => integer(row.labels),
        "Width of the interval": (row) => decimal(row.width),
      },
      { isDetail: true },
    ),
  ];
}
