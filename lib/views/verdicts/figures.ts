import { percent, plain, signed } from "../../core/format.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import { sum } from "../../stats/descriptive.ts";
import type { Figure } from "../plots/figure.ts";
import { type Interval, intervalFigures } from "../plots/intervals.ts";
import { CATEGORY_COLORS, COLORS } from "../plots/palette.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import { rowNamer, verdictNames } from "./labels.ts";

/** The differences, the shares of each verdict, and how far the judges can be trusted. */
export function verdictFigures(result: VerdictsResult): Figure[] {
  return [...differenceFigures(result), ...shareFigures(result), ...trustFigures(result)];
}

/** Each row's difference against the margin: as judged, by the labels alone, and corrected. */
export function differenceFigures(result: VerdictsResult): Figure[] {
  const { rows, corrected, settings } = result;
  if (settings.judged === "single") return [];
  const nameOf = rowNamer(result);
  return intervalFigures([
    ...rows.filter((row) => row.isPanel)
      .map((row) => ({ ...row, label: nameOf(row), series: 0, value: row.difference })),
    ...corrected.filter((row) => row.labelled < row.cases).map((row) => ({
      label: nameOf(row),
      series: 1,
      value: row.humanEstimate,
      lower: row.humanLower,
      upper: row.humanUpper,
    })),
    ...corrected.map((row) => ({ ...row, label: nameOf(row), series: 2, value: row.estimate })),
  ], {
    series: [
      { label: "As judged", color: COLORS.plain },
      { label: "Human labels alone", color: CATEGORY_COLORS[1] },
      { label: "Corrected by human labels", color: COLORS.accent },
    ],
    axis: "Share better minus share worse",
    format: (value) => plain(value, 2),
    even: { at: 0, label: "equal" },
    limit: -settings.margin,
    caption: "Marks are differences, and lines their intervals. Only a corrected line that stays " +
      "clear of the shaded area can show that a candidate is non-inferior.",
  });
}

/** How the verdicts split: judge by judge for one row, and the panel's for several. */
export function shareFigures(result: VerdictsResult): Figure[] {
  const ofPanel = result.rows.filter((row) => row.isPanel);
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
  return stackedBars(bars, {
    parts: placed([better, same, worse, "Unsettled"], ""),
    axis: "Share of the cases asked about",
    format: (share) => percent(share),
    caption: `${isByJudge ? "Each judge's" : "The panel's"} verdicts. Unsettled ones changed ` +
      "with the order, had no majority or were not graded.",
  });
}

/** Each judge's pull towards the first answer, the longer one and its own provider's. */
export function trustFigures({ judges }: VerdictsResult): Figure[] {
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
    axis: "Extra wins in 100 cases",
    format: (share) => signed(100 * share, 0),
    even: { at: 0, label: "no pull" },
    caption: "How much more often an answer wins with each judge when it is shown first, is " +
      "longer, or comes from the judge's own provider. A line that misses zero shows a pull.",
  });
}
