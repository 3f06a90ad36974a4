import type { ModelPrice } from "../../models/price.ts";

/** How one model's prompt cache behaves. Its prices are in the price table. */
export interface CacheRules {
  /** A shorter prefix is neither stored nor read. */
  minTokens: number;
  /** The lifetimes on offer, each renewed by a read. None if the model has no cache price. */
  lifetimes: { minutes: number; isHourRate: boolean }[];
  /** The provider's figures for this model are not on record, so cautious ones stand in. */
  isAssumed: boolean;
}

const MINUTES_IN_A_DAY = 24 * 60;

/** The user's rules for a model, or else its provider's. */
export function cacheRulesOf(price: ModelPrice): CacheRules {
  const known = providerRules(price);
  const minutes = price.cacheMinutes === undefined ? known.minutes : [price.cacheMinutes];
  const lifetimes = minutes.map((minutes) => ({ minutes, isHourRate: false }));
  if (price.cacheWrite1h !== undefined) lifetimes.push({ minutes: 60, isHourRate: true });
  return {
    minTokens: price.cacheMinTokens ?? known.minTokens,
    lifetimes: price.cacheRead === undefined ? [] : lifetimes,
    isAssumed: price.cacheRead !== undefined && known.isAssumed &&
      (price.cacheMinTokens === undefined || price.cacheMinutes === undefined),
  };
}

function providerRules(
  { id, provider, cacheWrite }: ModelPrice,
): { minTokens: number; minutes: number[]; isAssumed: boolean } {
  if (id.includes("claude")) {
    const minTokens = /claude-3.*haiku/.test(id)
      ? 2048
      : /claude-3|sonnet-4|opus-4-[01]/.test(id)
      ? 1024
      : 4096;
    return { minTokens, minutes: [5], isAssumed: !/claude-3|-4-[015]/.test(id) };
  }
  if (id.includes("gemini")) {
    return { minTokens: id.includes("2.5") ? 2048 : 4096, minutes: [5], isAssumed: true };
  }
  if (provider !== "openai") return { minTokens: 1024, minutes: [5], isAssumed: true };
  // The models that charge for writes keep an entry for half an hour; some earlier ones offer a day.
  const minutes = cacheWrite !== undefined
    ? [30]
    : /^gpt-(4\.1|5(\.\d)?)$/.test(id)
    ? [5, MINUTES_IN_A_DAY]
    : [5];
  return { minTokens: 1024, minutes, isAssumed: false };
}
