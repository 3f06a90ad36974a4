import * as Plot from "@observablehq/plot";
import type { PromptCacheResult } from "../../choose/prompt_cache/prompt_cache.ts";
import { dollars } from "../../core/format.ts";
import { type Figure, MOST_DRAWN_ROWS } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import { costChange } from "../scores.ts";

/** What each model's cheapest configuration pays for, inside the outline of its uncached cost. */
export function promptCacheFigures({ rows }: PromptCacheResult): Figure[] {
  const bars = rows.map(({ model, parts }) => (
    { label: model, amounts: [parts.input, parts.write, parts.read, parts.output] }
  ));
  const figures = stackedBars(bars, {
    parts: ["Other input", "Cache writes", "Cache reads", "Output"],
    axis: "Cost of the log",
    format: dollars,
    caption: "Bars are each model's cheapest configuration, and outlines its cost with no caching.",
  });
  const drawn = rows.slice(0, MOST_DRAWN_ROWS).map((row, y) => ({ ...row, y }));
  return figures.map((figure) => ({
    ...figure,
    plot(width) {
      const options = figure.plot(width);
      const outline = { y: "y", x: "uncachedCost" };
      const marks = [
        Plot.barX(drawn, {
          ...outline,
          fill: "none",
          stroke: COLORS.plain,
          strokeDasharray: "3 2",
        }),
        ...options.marks!,
        Plot.text(drawn, {
          ...outline,
          text: ({ saving }) => saving ? costChange(1 - saving) : "",
          textAnchor: "start",
          dx: 6,
        }),
      ];
      return { ...options, marginRight: 92, marks };
    },
  }));
}
