import * as Plot from "@observablehq/plot";
import { count, dollars } from "../../core/format.ts";
import type { PriceScanResult } from "../../choose/prices/price_scan.ts";
import type { SourceScanResult } from "../../choose/prices/source_scan.ts";
import { type Figure, MOST_DRAWN_ROWS, rowBands, shortened } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { LABEL_SIZE } from "../plots/place_labels.ts";
import { costAxis } from "../plots/quality_cost.ts";

/** Each provider's models along a cost axis, beside what the volume costs now. */
export function priceFigures(result: PriceScanResult | SourceScanResult): Figure[] {
  if (!("currentCost" in result) || result.rows.length === 0) return [];
  const { rows, currentCost, settings, denominators } = result;
  const providers = [...Map.groupBy(rows, (row) => row.provider)].slice(0, MOST_DRAWN_ROWS);
  const dots = providers.flatMap(([, models], y) => models.map((row) => ({ ...row, y })));
  const cheapest = providers.map(([, [row]], y) => ({ ...row, y }));
  const now = currentCost === null ? [] : [currentCost];
  return [{
    caption: "Each dot is a model, and each provider's cheapest is named. Quality is unverified.",
    description: cheapest.slice(0, 8).map((row) => `${row.model}: ${dollars(row.cost)}`).join("; "),
    plot(width) {
      const x = costAxis([...dots.map((dot) => dot.cost), ...now], true, width);
      const position = Plot.scale({ x: { ...x, range: [0, 1] } });
      const names = (textAnchor: "start" | "end"): Plot.Markish =>
        Plot.text(
          cheapest.filter(({ cost }) => position.apply(cost) > 0.5 === (textAnchor === "end")),
          {
            x: "cost",
            y: "y",
            text: ({ model }) => shortened(model, width > 500 ? 40 : 18),
            textAnchor,
            dx: textAnchor === "end" ? 5 : -5,
            dy: -13,
            fontSize: LABEL_SIZE,
            fill: COLORS.plain,
          },
        );
      return {
        ...rowBands(providers.map(([provider]) => provider), width, 38),
        x: {
          ...x,
          label: "Cost of " +
            `${count(denominators.calls, "call")}${x.type === "log" ? " (log scale)" : ""}`,
        },
        marks: [
          Plot.ruleY(cheapest, { y: "y", stroke: COLORS.line }),
          Plot.ruleX(now, { stroke: "currentColor", strokeDasharray: "4 3" }),
          Plot.text(now, {
            x: (cost) => cost,
            text: (cost) => `${shortened(settings.current!, 20)} now: ${dollars(cost)}`,
            frameAnchor: "top",
            textAnchor: "end",
            fontWeight: 600,
            dy: -18,
          }),
          Plot.dot(dots, {
            x: "cost",
            y: "y",
            r: 5,
            fill: COLORS.accent,
            fillOpacity: 0.65,
            title: "model",
          }),
          names("start"),
          names("end"),
        ],
      };
    },
  }];
}
