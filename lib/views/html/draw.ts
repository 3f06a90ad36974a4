import type { CompareResult } from "../../analysis/compare/compare.ts";
import type { AnyResult } from "../kinds.ts";
import { costFigures } from "../cost/figures.ts";
import { sizeExplorer } from "../size/figures.ts";
import { forestFigures } from "../compare/figures.ts";
import { varianceFigures } from "../variance/figures.ts";
import { CHOOSE_FIGURES } from "./choose/mod.ts";
import { gateFigures, monitorFigures, rehearsalFigures } from "../gate/figures.ts";
import { type Figure, figureHtml, type Medium } from "../plots/figure.ts";
import { JUDGE_FIGURES } from "./judges/mod.ts";
import type { Html } from "./markup.ts";

const FIGURES: Record<string, (result: never) => (Figure | Html)[]> = {
  compare: ({ rows, settings }: CompareResult) => forestFigures(rows, settings),
  variance: varianceFigures,
  size: sizeExplorer,
  cost: costFigures,
  rehearsal: rehearsalFigures,
  gate: gateFigures,
  monitor: monitorFigures,
  ...CHOOSE_FIGURES,
  ...JUDGE_FIGURES,
};

/** The figures of any result, as markup. */
export function draw(result: AnyResult, medium: Medium): Html[] {
  const figures = FIGURES[result.kind]?.(result as never) ?? [];
  return figures.map((figure) => "plot" in figure ? figureHtml(figure, medium) : figure);
}
