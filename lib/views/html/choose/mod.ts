import { priceFigures } from "../../prices/figures.ts";
import { promptCacheFigures } from "../../prompt_cache/figures.ts";
import { rankFigures } from "../../rank/figures.ts";
import { routeFigures } from "../../route/figures.ts";

/** The figures of each kind of result for choosing among candidates. */
export const CHOOSE_FIGURES = {
  rank: rankFigures,
  prices: priceFigures,
  prompt_cache: promptCacheFigures,
  route: routeFigures,
};
