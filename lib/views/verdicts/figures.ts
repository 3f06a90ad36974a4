import { plain } from "../../core/format.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { rowNamer } from "./labels.ts";
import type { Figure } from "../plots/figure.ts";
import { CATEGORY_COLORS, COLORS } from "../plots/palette.ts";
import { intervalFigures } from "../plots/intervals.ts";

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
