import * as Plot from "@observablehq/plot";
import type { ParityResult } from "../../analysis/compare/non_inferiority.ts";
import { plain } from "../../core/format.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import { difference, interval, level, RESULT_CELLS } from "../scores.ts";
import { cellText } from "../wording.ts";
import { type Figure, MOST_DRAWN_ROWS, rowBands } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";

/** A difference with its bounds, in score units. */
export interface ForestRow {
  name: string;
  difference: number | null;
  lower: number | null;
  upper: number | null;
  /** The bound that decides, where it lies beyond the interval. */
  worstCaseBound?: number | null;
  result: ParityResult;
  /** Its own margin, if that is not the common one. */
  margin?: number;
}

/** Each row's difference and bounds against the margin. */
export function forestFigures(
  all: readonly ForestRow[],
  settings: Scale & { margin: number; alpha: number },
): Figure[] {
  const harm = settings.lowerIsBetter ? 1 : -1;
  const measured = all.filter((row) => row.difference !== null);
  const isCut = measured.length > MOST_DRAWN_ROWS;
  if (isCut) measured.sort((a, b) => harm * (b.difference! - a.difference!));
  const rows = measured.slice(0, MOST_DRAWN_ROWS)
    .map((row, y) => ({ ...row, y, limit: harm * (row.margin ?? settings.margin) }));
  if (rows.length === 0) return [];

  const ends = rows.flatMap((
    row,
  ) => [row.lower ?? 0, row.upper ?? 0, row.difference!, row.limit * 1.3, -row.limit / 2]);
  const harmfulEnd = (row: ForestRow): number | null => harm > 0 ? row.upper : row.lower;
  const cautious = rows.filter((row) =>
    Math.abs((row.worstCaseBound ?? NaN) - harmfulEnd(row)!) > 1e-6
  );
  ends.push(...cautious.map((row) => row.worstCaseBound!));
  const padding = (Math.max(...ends) - Math.min(...ends)) * 0.04;
  const domain = [Math.min(...ends) - padding, Math.max(...ends) + padding];
  const color = (row: ForestRow): string => COLORS[RESULT_CELLS[row.result].tone];
  const signed = (value: number | null): string => difference(value, settings);
  return [{
    caption: `Dots are differences, and lines their ${level(settings.alpha)} intervals. A row is ` +
      "non-inferior when its whole line stays clear of the shaded area." +
      (cautious.length > 0
        ? " A dotted line allows for lost trials, or for a few large families."
        : "") +
      (isCut ? ` These are the ${MOST_DRAWN_ROWS} worst rows.` : ""),
    description: rows.slice(0, 8)
      .map((row) => `${row.name}: ${interval(row, signed)}, ${RESULT_CELLS[row.result].text}`).join(
        "; ",
      ),
    plot(width) {
      const bands = rowBands(rows.map((row) => row.name), width, rows.length > 8 ? 24 : 44);
      const isWide = width > 500;
      return {
        ...bands,
        y: { ...bands.y, padding: 0 },
        marginRight: isWide ? 110 : 24,
        x: {
          domain,
          ticks: isWide ? 8 : 4,
          label: "Candidate minus incumbent",
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          tickFormat: (value: number) => plain(value),
        },
        marks: [
          Plot.barX(rows, {
            y: "y",
            x1: domain[harm > 0 ? 1 : 0],
            x2: "limit",
            fill: COLORS.bad,
            fillOpacity: 0.1,
          }),
          Plot.tickX(rows, { y: "y", x: "limit", stroke: COLORS.bad, strokeDasharray: "4 3" }),
          Plot.ruleX([0], { stroke: COLORS.plain }),
          Plot.text([rows[0].limit], {
            x: (x) => x,
            text: () => "margin",
            frameAnchor: "top",
            dy: -16,
            fill: COLORS.bad,
            textAnchor: harm > 0 ? "start" : "end",
          }),
          Plot.text([0], {
            x: (x) => x,
            text: () => "equal",
            frameAnchor: "top",
            dy: -16,
            fill: COLORS.plain,
            textAnchor: harm > 0 ? "end" : "start",
          }),
          Plot.ruleY(rows, {
            y: "y",
            x1: "lower",
            x2: "upper",
            stroke: color,
            strokeWidth: 3,
            strokeLinecap: "round",
          }),
          Plot.ruleY(cautious, {
            y: "y",
            x1: "worstCaseBound",
            x2: harmfulEnd,
            stroke: color,
            strokeWidth: 2,
            strokeDasharray: "2 3",
          }),
          Plot.dot(rows, {
            y: "y",
            x: "difference",
            r: 6,
            fill: color,
            stroke: COLORS.paper,
            strokeWidth: 2,
          }),
          Plot.text(rows, {
            y: "y",
            text: (row: ForestRow) =>
              cellText(RESULT_CELLS[row.result]).slice(0, isWide ? undefined : 1),
            fill: color,
            frameAnchor: "right",
            textAnchor: "start",
            fontWeight: 600,
            dx: 10,
          }),
        ],
      };
    },
  }];
}
