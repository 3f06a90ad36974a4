import type { CompareResult } from "../../analysis/compare.ts";
import type { AnyResult } from "../text/word.ts";
import { costFigures } from "./analyse/cost.ts";
import { sizeExplorer } from "./analyse/explorer.ts";
import { forestFigures } from "./analyse/forest.ts";
import { varianceFigures } from "./analyse/variance.ts";
import { CHOOSE_FIGURES } from "./choose/mod.ts";
import { gateFigures, monitorFigures, rehearsalFigures } from "./decide/figures.ts";
import { type Figure, figureHtml, type Medium } from "./figure.ts";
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
