import type { RoutePoint } from "../../choose/route/measure.ts";
import type { RouteResult } from "../../choose/route/route.ts";
import { dollars } from "../../core/format.ts";
import type { Figure } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { type Dot, qualityAxis, qualityCostPlot } from "../plots/quality_cost.ts";
import { confidence, score } from "../scores.ts";
import { objectiveName } from "./words.ts";

/** The router, a random mix and each system alone, on the test families. */
export function routeFigures({ rows, systems, curves, settings }: RouteResult): Figure[] {
  const at = (point: RoutePoint): Pick<Dot, "cost" | "quality"> => (
    { cost: point.costPerCall, quality: point.mean }
  );
  const [base] = systems;
  const routers = rows.filter((row) => row.mean !== null).map((row): Dot => ({
    label: objectiveName(row),
    cost: row.costPerCall,
    quality: row.mean!,
    color: COLORS.accent,
    symbol: "diamond",
    isKey: true,
    span: row.lower === null ? undefined : [base.mean + row.lower, base.mean + row.upper!],
  }));
  const singles = systems.map((point): Dot => ({
    ...at(point),
    label: point.system,
    color: COLORS.plain,
    symbol: point === base ? "square" : "circle",
    isKey: point === base,
  }));
  const margin = Math.max(...rows.map((row) => row.margin));
  return [{
    caption: "Measured on the test families. The gap between the two lines is what routing gains " +
      `at each cost. Diamonds are the objectives, with bounds at ${
        confidence(settings.sharedAlpha)
      }; ` +
      "grey marks are single systems, and the square is the incumbent.",
    description: [...routers, ...singles].slice(0, 8)
      .map((dot) => `${dot.label}: ${score(dot.quality, settings)} at ${dollars(dot.cost)}`).join(
        "; ",
      ),
    legend: [
      { label: "Router (solid)", color: COLORS.accent },
      { label: "Random mix (dashed)", color: COLORS.plain },
    ],
    plot: (width) =>
      qualityCostPlot({
        dots: [...routers, ...singles],
        lines: [
          { points: curves.random.map(at), color: COLORS.plain, style: "dashed" },
          { points: curves.routed.map(at), color: COLORS.accent },
        ],
        limit: base.mean + (settings.lowerIsBetter ? margin : -margin),
        lowerIsBetter: settings.lowerIsBetter,
        axes: { cost: "Cost per call", quality: qualityAxis(settings) },
        prefersLog: systems.length > 2,
      }, width),
  }];
}
