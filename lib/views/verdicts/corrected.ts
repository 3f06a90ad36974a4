import { count, integer, percent } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import {
  amount,
  difference,
  differenceRange,
  type Interval,
  interval,
  score,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type TableView, tableView } from "../wording.ts";
import { pairColumns, rowNamer, rowPhrases } from "./labels.ts";
import { correctedReading, type CorrectedRow } from "./summary.ts";

/** The random sample to suggest. */
const SAMPLE = 100;
const MOST_REASONS = 3;

/** What human labels make of one pair in one bank, and whether to buy more. */
export function correctedFinding(result: VerdictsResult, row: CorrectedRow): string[] {
  if (row.lower === null || row.upper === null || row.sample === "lopsided") return [];
  const start = row.labelled === row.cases
    ? `By people's labels on all ${count(row.cases, "case")}`
    : `Corrected by human labels on ${integer(row.labelled)} of ${count(row.cases, "case")}`;
  const { which, who } = rowPhrases(result, row);
  const shown = result.settings.judged === "single"
    ? `${interval(row, percent)} of such answers are acceptable`
    : `${who} is ${whatBoundsShow(row.lower, row.upper, VERDICT_SCALE)}`;
  const claim = `${start}${which}, ${shown}`;
  if (row.sample === "unknown") return [`${claim}, if those were picked at random.`];
  const worth = row.labelled < row.cases && row.worthLabels! > 1.1 * row.labelled &&
    `With the judges, those labels do the work of about ${integer(row.worthLabels)}.`;
  return [sentences(`${claim}.`, worth, advice(row)).join(" ")];
}

/** Where human labels are missing or support no claim, and how to get some that do. */
export function labelFindings(result: VerdictsResult): string[] {
  const { corrected, rows, panel } = result;
  if (corrected.length === 0) {
    return [
      "Judges err, and only people's labels on a random sample can correct them. Draw one with " +
      `${option("queue", "review.csv")} ${option("sample", `${Math.min(SAMPLE, panel.items)}`)}, ` +
      `have people fill it in, and add ${option("reviews", "review.csv")}.`,
    ];
  }
  const nameOf = rowNamer(result);
  const isOnly = rows.filter((row) => row.isPanel).length === 1;
  return rollup(corrected.filter((row) => row.reason), (row) => row.reason, (held, reason) => {
    const where = held.length === 1 ? nameOf(held[0]) : count(held.length, "comparison");
    return `The labels support no claim${isOnly ? "" : ` on ${where}`}: ${reason}.` +
      wayOut(held[0]);
  }).slice(0, MOST_REASONS);
}

function wayOut({ sample }: CorrectedRow): string {
  const draw = `a sample with ${option("queue", "FILE")} ${option("sample", "N")}.`;
  if (sample === "unknown") {
    return ` If they were, say ${option("randomLabels")}; if not, draw ${draw}`;
  }
  return sample === "lopsided" ? ` Draw ${draw}` : "";
}

function advice(
  { moreLabels = 0, moreLabelsFor, labelled, cases }: CorrectedRow,
): string | undefined {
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
  const share = (value: number): string => score(value, VERDICT_SCALE);
  const bounds = (ends: Interval): string =>
    isCompared ? differenceRange(ends, VERDICT_SCALE) : interval(ends, share);
  const names = pairColumns(result);
  const partial = corrected.filter((row) => row.labelled < row.cases);
  return [
    ...tableView("Corrected by human labels", corrected, {
      ...names,
      Labelled: (row) => `${integer(row.labelled)} of ${integer(row.cases)}`,
      Accepted: !isCompared && ((row) => share(row.estimate)),
      Quality: isCompared && ((row) => difference(row.estimate, VERDICT_SCALE)),
      Bounds: bounds,
      "Labels alone": partial.length > 0 &&
        ((row) => bounds({ lower: row.humanLower, upper: row.humanUpper })),
      "Labels to buy": corrected.some((row) => row.moreLabels) &&
        ((row) => integer(row.moreLabels ?? null)),
      Result: isCompared && ((row) => correctedReading(row).cell),
    }, { isDetail: isCompared }),
    ...tableView(
      "What more labels would buy",
      partial.flatMap((row) => row.widths.map((step) => ({ ...row, ...step }))),
      {
        ...names,
        Labels: (row) => integer(row.labels),
        "From bound to bound": (row) => amount(row.width, VERDICT_SCALE),
      },
      { isDetail: true },
    ),
  ];
}
