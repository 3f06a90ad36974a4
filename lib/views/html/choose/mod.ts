import { priceFigures } from "./prices.ts";
import { promptCacheFigures } from "./prompt_cache.ts";
import { rankFigures } from "./rank.ts";
import { routeFigures } from "./route.ts";

/** The figures of each kind of result for choosing among candidates. */
export const CHOOSE_FIGURES = {
  rank: rankFigures,
  prices: priceFigures,
  prompt_cache: promptCacheFigures,
  route: routeFigures,
};
