import { wordPriceScan } from "../../prices/words.ts";
import { wordPromptCache } from "../../prompt_cache/words.ts";
import { wordRank } from "../../rank/words.ts";
import { wordRoute } from "../../route/words.ts";

/** The wording of each kind of result for choosing among candidates. */
export const CHOOSE_WORDINGS = {
  rank: wordRank,
  prices: wordPriceScan,
  prompt_cache: wordPromptCache,
  route: wordRoute,
};
