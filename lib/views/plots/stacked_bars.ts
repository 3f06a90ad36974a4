import * as Plot from "@observablehq/plot";
import { type Figure, MOST_DRAWN_ROWS, rowBands } from "./figure.ts";
import { CATEGORY_COLORS, COLORS } from "./palette.ts";

/** One bar: an amount for each part that it has, and the text at its end. */
export interface Bar {
  label: string;
  amounts: (number | undefined)[];
  total?: string;
}

/** Bars split into the same named parts. A part keeps its colour whichever others are present. */
export function stackedBars(
  all: readonly Bar[],
  options: {
    parts: readonly string[];
    axis: string;
    format(value: number): string;
    caption: string;
  },
): Figure[] {
  const { parts, axis, format, caption } = options;
  const bars = all.slice(0, MOST_DRAWN_ROWS);
  const pieces = bars.flatMap((bar, y) =>
    bar.amounts.flatMap((amount = 0, part) => amount > 1e-12 ? [{ y, part, amount }] : [])
  );
  if (pieces.length === 0) return [];
  const used = parts.map((label, part) => ({ label, color: CATEGORY_COLORS[part] }))
    .filter((_, part) => pieces.some((piece) => piece.part === part));
  const colorOf = (part: number): string => used.length > 1 ? CATEGORY_COLORS[part] : COLORS.accent;
  const totalOf = (bar: Bar): number =>
    bar.amounts.reduce((sum: number, amount) => sum + (amount ?? 0), 0);
  const amountsText = ({ amounts }: Bar): string =>
    amounts.flatMap((amount, part) => amount ? [`${parts[part]} ${format(amount)}`] : []).join(
      ", ",
    );
  return [{
    caption: caption +
      (bars.length < all.length ? ` These are the first ${bars.length} rows.` : ""),
    description: bars.slice(0, 8).map((bar) => `${bar.label}: ${amountsText(bar)}`).join("; "),
    legend: used.length > 1 ? used : [],
    plot: (width) => ({
      ...rowBands(bars.map((bar) => bar.label), width, bars.length > 10 ? 24 : 34),
      marginTop: 6,
      marginRight: bars.some((bar) => bar.total) ? 72 : 20,
      x: {
        label: axis,
        labelAnchor: "center",
        labelArrow: false,
        labelOffset: 38,
        ticks: width > 500 ? 6 : 2,
        tickFormat: format,
        grid: true,
      },
      marks: [
        Plot.barX(pieces, {
          y: "y",
          x: "amount",
          fill: (piece) => colorOf(piece.part),
          stroke: COLORS.paper,
        }),
        Plot.text(bars, {
          y: (_, y) => y,
          x: totalOf,
          text: (bar: Bar) => bar.total ?? "",
          textAnchor: "start",
          dx: 6,
        }),
      ],
    }),
  }];
}
