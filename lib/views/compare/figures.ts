import type { ParityResult } from "../../analysis/compare/non_inferiority.ts";
import { type Figure, MOST_DRAWN_ROWS } from "../plots/figure.ts";
import { type Interval, intervalFigures } from "../plots/intervals.ts";
import { confidence, differenceAxis, differenceRange, resultCell, type Unit } from "../scores.ts";

/** A difference with its bounds, in score units. */
interface TestedDifference {
  name: string;
  difference: number | null;
  lower: number | null;
  upper: number | null;
  worstCaseBound?: number | null;
  result: ParityResult;

  /** Its own margin, if that is not the common one. */
  margin?: number;
}

/** Each row's difference and bounds against the margin. */
export function compareFigures(
  { rows: all, settings }: {
    rows: readonly TestedDifference[];
    settings: Unit & { margin: number; alpha: number };
  },
): Figure[] {
  const harm = settings.lowerIsBetter ? 1 : -1;
  const measured = all.filter((row) => row.difference !== null);
  const isCut = measured.length > MOST_DRAWN_ROWS;
  if (isCut) measured.sort((a, b) => harm * (b.difference! - a.difference!));
  const rows = measured.slice(0, MOST_DRAWN_ROWS);
  const intervals = rows.map((row): Interval => {
    const harmfulEnd = harm > 0 ? row.upper : row.lower;
    const isCautious = Math.abs((row.worstCaseBound ?? NaN) - harmfulEnd!) > 1e-6;
    return {
      label: all.length === 1 && row.name === "core" ? "" : row.name,
      series: 0,
      value: row.difference,
      lower: row.lower,
      upper: row.upper,
      limit: harm * (row.margin ?? settings.margin),
      dotted: isCautious ? [harmfulEnd!, row.worstCaseBound!] : undefined,
      verdict: resultCell(row, settings),
    };
  });
  const told = (row: TestedDifference): string =>
    `${row.name}: ${differenceRange(row, settings)}, ` +
    `${resultCell(row, settings).text}`;
  return intervalFigures(intervals, {
    ...differenceAxis(settings),
    even: { at: 0, label: "equal" },
    description: rows.slice(0, 8).map(told).join("; "),
    caption: "Dots are differences, and lines run between their bounds, at " +
      `${confidence(settings.alpha)}. The candidate is within the margin where its whole ` +
      "line stays clear of the shaded area." +
      (intervals.some(({ dotted }) => dotted)
        ? " A dotted line allows for lost trials, or for a few large families."
        : "") +
      (isCut ? ` These are the ${MOST_DRAWN_ROWS} worst.` : ""),
  });
}
