import { count } from "../core/format.ts";

/** Dollars per million tokens. A tier's price holds for the whole call once its input passes `start`. */
export type Rate = number | { base: number; tiers: readonly { start: number; price: number }[] };

/** What one model charges. A cache rate that is absent is the input rate. */
export interface ModelPrice {
  id: string;
  /** `user` for a price of the user's own that names none. */
  provider: string;
  /** The table that it comes from, and the day on which that was last checked. */
  source: string;
  date: string;
  input: Rate;
  output: Rate;
  cacheRead?: Rate;
  cacheWrite?: Rate;
  /** For an entry that lives an hour. Absent, it is `cacheWrite`. */
  cacheWrite1h?: Rate;
  /** Dollars for each call, on top of its tokens. */
  perCall: number;
  contextWindow?: number;
  /** The shortest prefix that its prompt cache stores, in tokens, where the user gave it. */
  cacheMinTokens?: number;
  /** How long an unused cache entry lives, where the user gave it. */
  cacheMinutes?: number;
}

/** The price that a name led to. `loose` means that the table spells the model differently. */
export interface PriceMatch {
  price: ModelPrice;
  match: "exact" | "alias" | "loose";
  /** The user's own table has this name or this model. */
  isOwn: boolean;
}

/** The prices in force on one day. `loadPrices` makes one. */
export interface Prices {
  /** YYYY-MM-DD. All trials are priced on this day, so a price cut between runs fakes no saving. */
  day: string;
  /** The text models on offer, the user's first. */
  models: readonly ModelPrice[];
  find(name: string): PriceMatch | null;
}

/** One call's tokens. Input includes cache reads and writes, and output includes reasoning. */
export interface Usage {
  inputTokens?: number | null;
  cachedTokens?: number | null;
  cacheWriteTokens?: number | null;
  /** Those of `cacheWriteTokens` that were stored for an hour. */
  cacheWrite1hTokens?: number | null;
  outputTokens?: number | null;
}

/** A comparison of prices that were checked longer ago than this is expired. */
export const FRESH_DAYS = 30;

/** The rate for a call with this many input tokens. */
export function rateAt(rate: Rate, inputTokens: number): number {
  if (typeof rate === "number") return rate;
  return rate.tiers.findLast(({ start }) => inputTokens > start)?.price ?? rate.base;
}

/**
 * The dollars of one call, or `null` if a count that the price needs is unknown. No call has an
 * empty prompt, so 0 input tokens means that they were not reported. Cache counts above the input
 * were counted beside it, as Anthropic does, and are added to it.
 */
export function usageCost(price: ModelPrice, usage: Usage): number | null {
  const [read, written] = [usage.cachedTokens || 0, usage.cacheWriteTokens || 0];
  const writtenForAnHour = Math.min(written, usage.cacheWrite1hTokens || 0);
  const given = usage.inputTokens ?? NaN;
  const input = read + written > given ? given + read + written : given;
  const output = usage.outputTokens ?? NaN;
  if ((price.input !== 0 && !(input > 0)) || (price.output !== 0 && !(output >= 0))) return null;

  const cost = (tokens: number, rate: Rate): number => (tokens || 0) * rateAt(rate, input) / 1e6;
  const writeRate = price.cacheWrite ?? price.input;
  return price.perCall +
    cost(input - read - written, price.input) +
    cost(read, price.cacheRead ?? price.input) +
    cost(written - writtenForAnHour, writeRate) +
    cost(writtenForAnHour, price.cacheWrite1h ?? writeRate) +
    cost(output, price.output);
}

/** The dollars of one call of a named model; `null` if it has no price or the usage is unknown. */
export function callCost(prices: Prices, model: string, usage: Usage): number | null {
  const found = prices.find(model);
  return found && usageCost(found.price, usage);
}

/** Days from when a price was checked to the day of the table. */
function ageInDays(price: Pick<ModelPrice, "date">, { day }: Pick<Prices, "day">): number {
  return Math.round((Date.parse(day) - Date.parse(price.date)) / 86_400_000);
}

/** Whether a price is too old to compare on. */
export function isExpired(price: Pick<ModelPrice, "date">, prices: Pick<Prices, "day">): boolean {
  return ageInDays(price, prices) > FRESH_DAYS;
}

/** A warning for each table among these prices that has expired. */
export function expiryWarnings(used: readonly ModelPrice[], prices: Prices): string[] {
  const warnings = used.filter((price) => isExpired(price, prices)).map((price) =>
    `Expired prices: those of ${price.source} date from ${price.date}, ` +
    `${count(ageInDays(price, prices), "day")} before ${prices.day}, and a comparison holds for ` +
    `${FRESH_DAYS}. Check them, and give today's with --price-file.`
  );
  return [...new Set(warnings)];
}
