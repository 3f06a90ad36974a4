import type { RoutePoint } from "../../choose/route/measure.ts";
import type { RouteResult } from "../../choose/route/route.ts";
import { dollars } from "../../core/format.ts";
import type { Figure } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { type Dot, qualityAxis, qualityCostPlot } from "../plots/quality_cost.ts";
import { sentences } from "../wording.ts";
import { routeSummary } from "./summary.ts";

/** The router, a random mix and each system alone, on the test cases. */
export function routeFigures(result: RouteResult): Figure[] {
  const { systems, curves, settings } = result;
  const { routers, lead } = routeSummary(result);
  const at = (point: RoutePoint): Pick<Dot, "cost" | "quality"> => (
    { cost: point.costPerCall, quality: point.mean }
  );
  const [base] = systems;
  const drawn = routers.filter((router) => router.mean !== null && !router.keepsIncumbent);
  const diamonds = drawn.map((router): Dot => ({
    label: routers.length > 1 ? `router: ${router.name}` : "router",
    cost: router.costPerCall,
    quality: router.mean!,
    color: COLORS.accent,
    symbol: "diamond",
    isKey: true,
    span: router.lower === null ? undefined : [base.mean + router.lower, base.mean + router.upper!],
  }));
  const singles = systems.map((point): Dot => ({
    ...at(point),
    label: point.system,
    color: COLORS.plain,
    symbol: point === base ? "square" : "circle",
    isKey: point === base,
  }));
  const dots = [...diamonds, ...singles];
  const quality = qualityAxis(settings);
  return [{
    caption: sentences(
      "Up is better and left is cheaper, on the cases set aside for testing. The gap between " +
        "the two lines is what routing gains at each cost.",
      diamonds.length > 0 && "A diamond is a chosen router, with its bounds.",
      "Grey marks are single systems, and the square is the one in use. They have no bounds " +
        "here, so one may look good by luck.",
    ).join(" "),
    description: dots.slice(0, 8)
      .map((dot) => `${dot.label}: ${quality.describe(dot.quality)} at ${dollars(dot.cost)}`)
      .join("; "),
    legend: [
      { label: "Router (solid)", color: COLORS.accent },
      { label: "Random mix (dashed)", color: COLORS.plain },
    ],
    plot: (width) =>
      qualityCostPlot({
        dots,
        lines: [
          { points: curves.random.map(at), color: COLORS.plain, style: "dashed" },
          { points: curves.routed.map(at), color: COLORS.accent },
        ],
        limit: base.mean + (settings.lowerIsBetter ? lead.margin : -lead.margin),
        lowerIsBetter: settings.lowerIsBetter,
        axes: { cost: "Cost per call", quality },
        prefersLog: systems.length > 2,
      }, width),
  }];
}
