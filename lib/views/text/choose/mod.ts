import { wordPriceScan } from "./prices.ts";
import { wordPromptCache } from "./prompt_cache.ts";
import { wordRank } from "./rank.ts";
import { wordRoute } from "./route.ts";

/** The wording of each kind of result for choosing among candidates. */
export const CHOOSE_WORDINGS = {
  rank: wordRank,
  prices: wordPriceScan,
  prompt_cache: wordPromptCache,
  route: wordRoute,
};
