import * as Plot from "@observablehq/plot";
import { type Figure, MOST_DRAWN_ROWS, rowBands } from "./figure.ts";
import { COLORS } from "./palette.ts";

/** One estimate with its bounds, in one row and one series. */
export interface Interval {
  label: string;
  series: number;
  value: number | null;
  lower: number | null;
  upper: number | null;
}

/** How a figure of intervals is labelled. */
export interface IntervalOptions {
  series: readonly { label: string; color: string }[];
  axis: string;
  format(value: number): string;
  /** The value that means no difference, or no bias. */
  even: { at: number; label: string };
  /** Below this is shaded. */
  limit?: number;
  caption: string;
}

const SYMBOLS = ["circle", "square", "diamond"] as const;
const LINE_GAP = 13;

/** Rows that each hold up to three estimates with their bounds, told apart by colour and shape. */
export function intervalFigures(all: readonly Interval[], options: IntervalOptions): Figure[] {
  const { axis, format, even, limit, caption } = options;
  const known = all.filter(({ value }) => value !== null);
  const everyLabel = [...new Set(known.map(({ label }) => label))];
  const labels = everyLabel.slice(0, MOST_DRAWN_ROWS);
  const shown = known.map((row) => ({ ...row, y: labels.indexOf(row.label) }))
    .filter(({ y }) => y >= 0);
  if (shown.length === 0) return [];
  const series = options.series
    .map((one, i) => ({ ...one, i, rows: shown.filter((row) => row.series === i) }))
    .filter(({ rows }) => rows.length > 0);

  const ends = shown.flatMap(({ value, lower, upper }) => [lower ?? value!, upper ?? value!])
    .concat(even.at, limit === undefined ? [] : [1.3 * limit, -limit / 2]);
  const padding = Math.max(0.01, (Math.max(...ends) - Math.min(...ends)) * 0.04);
  const domain = [Math.min(...ends) - padding, Math.max(...ends) + padding];
  const note = (text: string, x: number, fill: string, textAnchor: "start" | "end") =>
    Plot.text([text], { x: () => x, frameAnchor: "top", dy: -16, fill, textAnchor });
  return [{
    caption: caption +
      (labels.length < everyLabel.length ? ` These are the first ${labels.length} rows.` : ""),
    description: shown.slice(0, 12)
      .map((row) => `${row.label}, ${options.series[row.series].label}: ${format(row.value!)}`)
      .join("; "),
    legend: series.map(({ label, color }) => ({ label, color })),
    plot(width) {
      const bands = rowBands(
        labels,
        width,
        LINE_GAP * series.length + (labels.length > 3 ? 14 : 30),
      );
      return {
        ...bands,
        y: { ...bands.y, padding: 0 },
        x: {
          domain,
          ticks: width > 500 ? 8 : 3,
          label: axis,
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          tickFormat: format,
        },
        marks: [
          Plot.barX(labels.map((_, y) => y).filter((y) => y % 2 === 1), {
            y: (y) => y,
            x1: domain[0],
            x2: domain[1],
            fill: COLORS.plain,
            fillOpacity: 0.06,
          }),
          limit === undefined ? [] : [
            Plot.rect([limit], { x1: domain[0], x2: limit, fill: COLORS.bad, fillOpacity: 0.1 }),
            Plot.ruleX([limit], { stroke: COLORS.bad, strokeDasharray: "4 3" }),
            note("margin", limit, COLORS.bad, "end"),
          ],
          Plot.ruleX([even.at], { stroke: COLORS.plain }),
          note(even.label, even.at, COLORS.plain, "start"),
          series.map(({ rows, color, i }, place) => {
            const at = { y: "y", dy: LINE_GAP * (place - (series.length - 1) / 2) };
            return [
              Plot.ruleY(rows, {
                ...at,
                x1: "lower",
                x2: "upper",
                stroke: color,
                strokeWidth: 2.5,
              }),
              Plot.dot(rows, { ...at, x: "value", r: 4.5, fill: color, symbol: SYMBOLS[i] }),
            ];
          }),
        ],
      };
    },
  }];
}
