import * as Plot from "@observablehq/plot";
import { integer } from "../../core/format.ts";
import type { Tone } from "../../results/report.ts";
import { cellText } from "../wording.ts";
import { type Figure, MOST_DRAWN_ROWS, rowBands } from "./figure.ts";
import { COLORS } from "./palette.ts";

/** One estimate with its bounds, in one row and one series. */
export interface Interval {
  label: string;
  series: number;
  value: number | null;
  lower: number | null;
  upper: number | null;
  /** Its own margin. What lies beyond is shaded. */
  limit?: number;
  /** A dotted line that carries the interval on. */
  dotted?: [from: number, to: number];
  /** Colours it, and stands at the right. */
  verdict?: { text: string; tone: Tone };
}

/** How a figure of intervals is labelled. */
export interface IntervalOptions {
  /** Default: one, with no legend. */
  series?: readonly { label: string; color: string }[];
  axis: string;
  format(value: number): string;
  /** The value that means no difference, or no bias. */
  even: { at: number; label: string };
  /** The margin of every row that has none of its own. */
  limit?: number;
  caption: string;
  /** Default: each estimate. */
  description?: string;
}

const SYMBOLS = ["circle", "square", "diamond"] as const;
const LINE_GAP = 13;

/** Rows that each hold up to three estimates with their bounds, told apart by colour and shape. */
export function intervalFigures(all: readonly Interval[], options: IntervalOptions): Figure[] {
  const { axis, format, even, caption, series: named = [{ label: "", color: COLORS.plain }] } =
    options;
  const known = all.filter(({ value }) => value !== null);
  const everyLabel = [...new Set(known.map(({ label }) => label))];
  const labels = everyLabel.slice(0, MOST_DRAWN_ROWS);
  const shown = known.map((row) => ({ limit: options.limit, ...row, y: labels.indexOf(row.label) }))
    .filter(({ y }) => y >= 0);
  if (shown.length === 0) return [];
  const series = named.map((one, i) => ({
    ...one,
    i,
    rows: shown.filter((row) => row.series === i),
  })).filter(({ rows }) => rows.length > 0);
  const limited = labels.map((_, y) => shown.find((row) => row.y === y)!).filter(({ limit }) =>
    limit !== undefined
  );
  const domain = paddedDomain([
    even.at,
    ...shown.flatMap((
      { value, lower, upper, dotted = [] },
    ) => [lower ?? value!, upper ?? value!, ...dotted]),
    ...limited.flatMap(({ limit }) => [1.3 * limit!, -limit! / 2]),
  ]);
  const isHarmAbove = limited[0]?.limit! > even.at;
  const longestResult = Math.max(...shown.map(({ verdict }) => cellText(verdict ?? "").length));
  const hasResults = longestResult > 0;
  const note = (text: string, x: number, fill: string, isAfter: boolean): Plot.Markish =>
    Plot.text([text], {
      x: () => x,
      frameAnchor: "top",
      dy: -16,
      fill,
      textAnchor: isAfter ? "start" : "end",
    });
  const rowHeight = hasResults
    ? (labels.length > 8 ? 24 : 44)
    : LINE_GAP * series.length + (labels.length > 3 ? 14 : 30);
  return [{
    caption: caption +
      (labels.length < everyLabel.length
        ? ` Only the first ${labels.length} of ${integer(everyLabel.length)} are drawn.`
        : ""),
    description: options.description ??
      shown.slice(0, 12).map((row) =>
        `${row.label}, ${named[row.series].label}: ${format(row.value!)}`
      ).join("; "),
    legend: options.series && series.map(({ label, color }) => ({ label, color })),
    plot(width) {
      const bands = rowBands(labels, width, rowHeight);
      const isWide = width > 500;
      const stripes = hasResults ? [] : labels.map((_, y) => y).filter((y) => y % 2 === 1);
      return {
        ...bands,
        ...hasResults && { marginRight: isWide ? 16 + 8 * longestResult : 24 },
        y: { ...bands.y, padding: 0 },
        x: {
          domain,
          ticks: isWide ? 8 : 3,
          label: axis,
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          tickFormat: format,
        },
        marks: [
          Plot.barX(stripes, {
            y: (y) => y,
            x1: domain[0],
            x2: domain[1],
            fill: COLORS.plain,
            fillOpacity: 0.06,
          }),
          limited.length === 0 ? [] : [
            Plot.barX(limited, {
              y: "y",
              x1: domain[isHarmAbove ? 1 : 0],
              x2: "limit",
              fill: COLORS.bad,
              fillOpacity: 0.1,
            }),
            Plot.tickX(limited, { y: "y", x: "limit", stroke: COLORS.bad, strokeDasharray: "4 3" }),
            note("margin", limited[0].limit!, COLORS.bad, isHarmAbove),
          ],
          Plot.ruleX([even.at], { stroke: COLORS.plain }),
          note(even.label, even.at, COLORS.plain, !isHarmAbove),
          series.map(({ rows, color, i }, place) =>
            intervalMarks(rows, {
              color,
              symbol: SYMBOLS[i],
              dy: LINE_GAP * (place - (series.length - 1) / 2),
              isWide,
            })
          ),
        ],
      };
    },
  }];
}

function intervalMarks(
  rows: readonly Interval[],
  { color, symbol, dy, isWide }: {
    color: string;
    symbol: typeof SYMBOLS[number];
    dy: number;
    isWide: boolean;
  },
): Plot.Markish {
  const at = { y: "y", dy };
  const paint = ({ verdict }: Interval): string => verdict ? COLORS[verdict.tone] : color;
  const judged = rows.filter(({ verdict }) => verdict);
  return [
    Plot.ruleY(rows, {
      ...at,
      x1: "lower",
      x2: "upper",
      stroke: paint,
      strokeWidth: 3,
      strokeLinecap: "round",
    }),
    Plot.ruleY(rows.filter(({ dotted }) => dotted), {
      ...at,
      x1: (row) => row.dotted[0],
      x2: (row) => row.dotted[1],
      stroke: paint,
      strokeWidth: 2,
      strokeDasharray: "2 3",
    }),
    Plot.dot(rows, {
      ...at,
      x: "value",
      r: judged.length > 0 ? 6 : 5,
      fill: paint,
      stroke: COLORS.paper,
      strokeWidth: 1.5,
      symbol,
    }),
    Plot.text(judged, {
      ...at,
      text: ({ verdict }: Interval) => cellText(verdict!).slice(0, isWide ? undefined : 1),
      fill: paint,
      frameAnchor: "right",
      textAnchor: "start",
      fontWeight: 600,
      dx: 10,
    }),
  ];
}

function paddedDomain(values: readonly number[]): [number, number] {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const padding = (high - low) * 0.04 || 0.01;
  return [low - padding, high + padding];
}
