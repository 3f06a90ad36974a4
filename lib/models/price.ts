import { count } from "../core/format.ts";
import { type Notice, notice } from "../core/notice.ts";
import { rollup } from "../core/order.ts";
import { orNull } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import type { Usage } from "./usage.ts";

/**
 * Dollars per million tokens. A tier's price holds for the whole call once its input passes
 * `start`.
 */
export type Rate = number | { base: number; tiers: readonly { start: number; price: number }[] };

/** What one model charges. A cache rate that is absent is the input rate. */
export interface ModelPrice {
  /** The model's name in the table. */
  id: string;
  /** `user` for a price of the user's own that names none. */
  provider: string;
  /** The table that it comes from, and the day on which that was last checked. */
  source: string;
  /** When the price was last checked. */
  date: string;
  /** Dollars per million input tokens. */
  input: Rate;
  /** Dollars per million output tokens. */
  output: Rate;
  /** Dollars per million tokens read from the cache. */
  cacheRead?: Rate;
  /** Dollars per million tokens written to the cache. */
  cacheWrite?: Rate;
  /** For an entry that lives an hour. Absent, it is `cacheWrite`. */
  cacheWrite1h?: Rate;
  /** What each service tier multiplies the price by. A tier that is not here has no price. */
  serviceTiers?: Readonly<Record<string, number>>;
  /** Dollars for each call, on top of its tokens. */
  perCall: number;
  /** In tokens. */
  contextWindow?: number;
  /** The shortest prefix that its prompt cache stores, in tokens, where the user gave it. */
  cacheMinTokens?: number;
  /** How long an unused cache entry lives, where the user gave it. */
  cacheMinutes?: number;
}

/** The price that a name led to. `alias` means that the table has another name for the model. */
export interface PriceMatch {
  price: ModelPrice;
  match: "exact" | "alias";
  /** The user's own table has this name or this model. */
  isOwn: boolean;
}

/** The prices in force on one day. `loadPrices` makes one. */
export interface Prices {
  /** YYYY-MM-DD. All trials are priced on this day, so a price cut between runs fakes no saving. */
  day: string;
  /** The text models on offer, the user's first. */
  models: readonly ModelPrice[];
  /** The price of a model, and how its name matched. */
  find(name: string): PriceMatch | null;
}

/**
 * The release of the built-in table. The package has no date of its own, so this is its release's.
 */
export const BUILT_IN = { source: "genai-prices 0.1.13", date: "2026-10-15" };

/** Whether a price is from the built-in table, and not the user's own. */
export function isBuiltIn({ source }: Pick<ModelPrice, "source">): boolean {
  return source.startsWith(BUILT_IN.source);
}

/** A comparison of prices that were checked longer ago than this is expired. */
export const FRESH_DAYS = 30;

/** The rate for a call with this many input tokens. */
export function rateAt(rate: Rate, inputTokens: number): number {
  if (typeof rate === "number") return rate;
  return rate.tiers.findLast(({ start }) => inputTokens > start)?.price ?? rate.base;
}

/**
 * The dollars of a usage, or `null` if something that the price needs is unknown: a count, the
 * price of its service tier, or how a sum that passes a long-context tier divides into calls. No
 * call has an empty prompt, so 0 input tokens means that they were not reported.
 */
export function usageCost(price: ModelPrice, usage: Usage): number | null {
  const isFlat = price.input === 0 && price.output === 0;
  if (isFlat) return price.perCall;
  const factor = serviceFactor(price, usage);
  const input = usage.inputTokens ?? NaN;
  const isTiered = rateAt(price.input, input) !== rateAt(price.input, 0);
  if (!isTiered) return orNull(price.perCall + factor * tokenCost(price, usage));
  if (usage.calls?.length === 0 || (!usage.calls && input > price.contextWindow!)) return null;
  const calls = usage.calls ?? [usage];
  return orNull(price.perCall + factor * sum(calls.map((call) => tokenCost(price, call))));
}

/** What a usage's service tier multiplies the price by; NaN if the price does not say. */
export function serviceFactor({ serviceTiers = {} }: ModelPrice, { serviceTier }: Usage): number {
  if (serviceTier === undefined) return 1;
  return Object.hasOwn(serviceTiers, serviceTier) ? serviceTiers[serviceTier] : NaN;
}

/**
 * Whether cached tokens were billed at the full rate for want of another, so the cost is a most.
 */
export function isOverpriced(price: ModelPrice, usage: Usage): boolean {
  return !isBuiltIn(price) && usage.cachedTokens! > 0 && price.input !== 0 &&
    price.cacheRead === undefined;
}

/** Whether a price is declared to be nothing at all. */
export function isFree({ input, output, perCall }: ModelPrice): boolean {
  return input === 0 && output === 0 && perCall === 0;
}

/** The most that a call within these token counts can cost, whatever its cache use and tier. */
export function dearestCost(price: ModelPrice, inputTokens: number, outputTokens: number): number {
  const most = (rate: Rate = 0): number =>
    typeof rate === "number" ? rate : Math.max(
      rate.base,
      ...rate.tiers.filter(({ start }) => inputTokens > start).map((tier) => tier.price),
    );
  const input = Math.max(...[price.input, price.cacheWrite, price.cacheWrite1h].map(most));
  return price.perCall + (inputTokens * input + outputTokens * most(price.output)) / 1e6;
}

/** One call's tokens at the standard service tier; NaN if a count is unknown. */
function tokenCost(price: ModelPrice, usage: Usage): number {
  const read = usage.cachedTokens || 0;
  const written = usage.cacheWriteTokens || 0;
  const writtenForAnHour = Math.min(written, usage.cacheWrite1hTokens || 0);
  const given = usage.inputTokens ?? NaN;
  // Cache counts above the input were counted beside it, as Anthropic does.
  const input = read + written > given ? given + read + written : given;
  const output = usage.outputTokens ?? NaN;
  if ((price.input !== 0 && !(input > 0)) || (price.output !== 0 && !(output >= 0))) return NaN;
  const cost = (tokens: number, rate: Rate): number => (tokens || 0) * rateAt(rate, input) / 1e6;
  const writeRate = price.cacheWrite ?? price.input;
  return cost(input - read - written, price.input) +
    cost(read, price.cacheRead ?? price.input) +
    cost(written - writtenForAnHour, writeRate) +
    cost(writtenForAnHour, price.cacheWrite1h ?? writeRate) +
    cost(output, price.output);
}

/**
 * The dollars of one call of a named model; `null` if it has no price or the usage is unknown.
 *
 * ```ts
 * import { callCost, loadPrices } from "@parity-kit/parity";
 *
 * const usage = { inputTokens: 900, outputTokens: 120 };
 * console.log(callCost(await loadPrices(), "gpt-5-mini", usage));
 * ```
 */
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

/**
 * A warning for each of the user's own price files that has expired. The built-in table ages
 * between releases whatever the user does, so results give its date and no warning.
 */
export function expiryWarnings(used: readonly ModelPrice[], prices: Prices): Notice[] {
  const expired = used.filter((price) => !isBuiltIn(price) && isExpired(price, prices));
  return rollup(expired, ({ source }) => source, ([{ source, date }]) => {
    const age = count(ageInDays({ date }, prices), "day");
    const text =
      `Expired prices: those of ${source} date from ${date}, ${age} before ${prices.day}, ` +
      `and a comparison holds for ${FRESH_DAYS}. Check them, and update that file's date.`;
    return notice("expired_prices", text, { source, date });
  });
}
