import { integer, percent } from "../../core/format.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Figure, MOST_DRAWN_ROWS } from "../plots/figure.ts";
import { type Interval, intervalFigures } from "../plots/intervals.ts";
import { CATEGORY_COLORS, COLORS } from "../plots/palette.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import { difference, differenceAxis } from "../scores.ts";
import { moreOrFewer, rowNamer, verdictNames } from "./labels.ts";
import { verdictsSummary } from "./summary.ts";

/** The differences, the shares of each verdict, and how far the judges can be trusted. */
export function verdictFigures(result: VerdictsResult): Figure[] {
  return [...differenceFigures(result), ...shareFigures(result), ...trustFigures(result)];
}

/** Each difference against the margin: as judged, by the labels alone, and corrected. */
function differenceFigures(result: VerdictsResult): Figure[] {
  const { settings } = result;
  if (settings.judged === "single") return [];
  const nameOf = rowNamer(result);
  const { comparisons } = verdictsSummary(result);
  const intervals = comparisons.flatMap(({ judged, corrected }): Interval[] => {
    const label = nameOf(judged);
    const asJudged = { ...judged, label, series: 0, value: judged.difference };
    if (!corrected) return [asJudged];
    const { humanEstimate: value, humanLower: lower, humanUpper: upper } = corrected;
    return [
      asJudged,
      ...corrected.labelled < corrected.cases ? [{ label, series: 1, value, lower, upper }] : [],
      { ...corrected, label, series: 2, value: corrected.estimate },
    ];
  });
  return intervalFigures(intervals, {
    series: [
      { label: "By the judges alone", color: COLORS.plain },
      { label: "Human labels alone", color: CATEGORY_COLORS[1] },
      { label: "Corrected by human labels", color: COLORS.accent },
    ],
    ...differenceAxis(VERDICT_SCALE),
    even: { at: 0, label: "equal" },
    limit: -settings.margin,
    description: comparisons.slice(0, 8)
      .map((one) => `${nameOf(one)}: ${difference(one.difference, VERDICT_SCALE)}`).join("; "),
    caption: `Marks are differences${comparisons.length > 1 ? ", the worst first" : ""}, and ` +
      "lines their bounds. A candidate passes only if its line stays clear of the shaded area " +
      "once human labels have corrected it.",
  });
}

/** How the verdicts split: judge by judge for one comparison, else the panel's. */
function shareFigures(result: VerdictsResult): Figure[] {
  const ofPanel = result.settings.judged === "single"
    ? result.rows.filter((row) => row.isPanel)
    : verdictsSummary(result).comparisons.map(({ judged }) => judged);
  const isByJudge = ofPanel.length === 1;
  const nameOf = rowNamer(result);
  const [better, same, worse] = verdictNames(result);
  // Parts take their colours by place: blue, sky blue, vermilion and grey.
  const placed = <T>(parts: T[], gap: T): T[] => [parts[0], gap, gap, gap, ...parts.slice(1)];
  const bars = (isByJudge ? result.rows : ofPanel).map((row) => {
    const counts = [row.better, row.same, row.worse, row.unstable + row.ungraded];
    return {
      label: isByJudge ? row.judge : nameOf(row),
      amounts: placed(counts.map((n) => n / sum(counts)), 0),
    };
  });
  return stackedBars(bars.slice(0, MOST_DRAWN_ROWS), {
    parts: placed([better, same, worse, "Unsettled"], ""),
    axis: "Share of the cases asked about",
    format: (share) => percent(share),
    caption: `${isByJudge ? "Each judge's" : "The panel's"} verdicts.` +
      (bars.some(({ amounts }) => amounts.at(-1))
        ? " Unsettled ones changed with the order, had no majority or were not graded."
        : "") +
      (bars.length > MOST_DRAWN_ROWS
        ? ` Only the first ${MOST_DRAWN_ROWS} of ${integer(bars.length)} are drawn.`
        : ""),
  });
}

/** Each judge's pull towards the first answer, the longer one and its own provider's. */
function trustFigures({ judges }: VerdictsResult): Figure[] {
  const hasPeople = judges.some((row) => row.longerGain.cases > 0);
  const rows = judges.flatMap((row) => {
    const beyond = (estimate: Estimate, even: number, series: number): Interval => {
      const [value, lower, upper] = [estimate.value, estimate.lower, estimate.upper]
        .map((share) => share === null ? null : share - even);
      return { label: row.judge, series, value, lower, upper };
    };
    return [
      beyond(row.firstWins, 0.5, 0),
      hasPeople ? beyond(row.longerGain, 0, 1) : beyond(row.longerWins, 0.5, 1),
      beyond(row.ownProviderGain, 0, 2),
    ];
  });
  return intervalFigures(rows, {
    series: [
      "Shown first, against half",
      `Longer, against ${hasPeople ? "people" : "half"}`,
      "Own provider's, against others",
    ].map((label, i) => ({ label, color: CATEGORY_COLORS[i] })),
    axis: "Wins in 100 cases",
    format: moreOrFewer,
    even: { at: 0, label: "no pull" },
    caption: "How much more often an answer wins with each judge when it is shown first, is " +
      "longer, or comes from the judge's own provider. A line that misses zero shows a pull.",
  });
}
