import * as Plot from "@observablehq/plot";
import type { VarianceResult } from "../../analysis/variance/paired_variance.ts";
import { percent } from "../../core/format.ts";
import { smallest } from "../../core/order.ts";
import type { VarianceComponents } from "../../stats/sizing/variance_components.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import { type Figure, shortened } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import { amount, differenceAxis } from "../scores.ts";
import { componentShares, LEVELS } from "./words.ts";

const MOST_HISTOGRAMS = 6;

/** The spread of case differences, and its parts. */
export function varianceFigures(result: VarianceResult): Figure[] {
  const levels = Object.keys(LEVELS) as (keyof VarianceComponents)[];
  const bars = result.rows
    .map((row) => ({ label: row.name, shares: componentShares(row) }))
    .filter(({ shares }) => shares.size > 1)
    .map(({ label, shares }) => ({ label, amounts: levels.map((level) => shares.get(level)) }));
  return [
    ...histograms(result),
    ...stackedBars(bars, {
      parts: levels.map((level) => LEVELS[level].label),
      axis: "Share of variance",
      format: (share) => percent(share),
      caption: "Where the noise in one trial's paired difference comes from.",
    }),
  ];
}

function histograms({ rows: all, settings }: VarianceResult): Figure[] {
  const largest = smallest(all, MOST_HISTOGRAMS, (a, b) => b.cases - a.cases);
  const rows = all.filter((row) => row.cases > 0 && largest.includes(row));
  if (rows.length === 0) return [];
  const bins = rows.flatMap((row, facet) =>
    row.histogram.map((bin) => ({ facet, x: bin.difference, share: bin.cases / row.cases }))
  );
  const half = rangeWidth(settings) / 40;
  const reach = Math.max(4 * half, ...bins.map((bin) => Math.abs(bin.x))) + 2 * half;
  const color = ({ x }: { x: number }): string =>
    x === 0 ? COLORS.plain : x > 0 !== settings.lowerIsBetter ? COLORS.good : COLORS.bad;
  return [{
    caption: "The share of cases at each difference. The wider the spread, the more cases a " +
      "decision takes." +
      (all.length > MOST_HISTOGRAMS ? " These have the most cases." : ""),
    description: rows.map((row) => `${row.name}: SD ${amount(row.sd, settings)}`).join("; "),
    plot: (width) => ({
      height: 70 + rows.length * (rows.length > 1 ? 90 : 140),
      marginLeft: 44,
      marginBottom: 44,
      fy: { axis: null, padding: 0.2 },
      x: {
        domain: [-reach, reach],
        label: differenceAxis(settings).axis,
        labelAnchor: "center",
        labelArrow: false,
        labelOffset: 38,
        ticks: width > 500 ? 9 : 5,
        tickFormat: differenceAxis(settings).format,
      },
      y: {
        label: null,
        ticks: 2,
        grid: true,
        tickSize: 0,
        tickFormat: (share: number) => percent(share),
      },
      marks: [
        Plot.rectY(bins, {
          fy: "facet",
          x1: (bin) => bin.x - half,
          x2: (bin) => bin.x + half,
          y: "share",
          fill: color,
          inset: 0.5,
        }),
        Plot.ruleY([0], { stroke: COLORS.plain }),
        Plot.text(rows, {
          fy: (_, i) => i,
          text: (row) => rows.length > 1 ? shortened(row.name, 18) : "",
          frameAnchor: "top-left",
          dx: 4,
          fontWeight: 600,
        }),
      ],
    }),
  }];
}
