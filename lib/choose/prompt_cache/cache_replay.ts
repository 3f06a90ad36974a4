import { type ModelPrice, rateAt } from "../../models/price.ts";
import type { RequestLog } from "./request_log.ts";

/** A cut-off that adds less than this share to the saving is an accident of the log. */
const NOT_WORTH_A_BREAKPOINT = 0.005;

/** A cache to replay a log through. */
export interface Cache {
  /** Milliseconds that an entry lives after its last use. */
  lifetime: number;
  minTokens: number;
  /** Whether a request can read what another wrote at the same instant. No real cache can. */
  isInstant?: boolean;
}

/**
 * The tokens that each request reads from the cache, if every prompt is stored whole. Storing only
 * the first N tokens gives the smaller of that and N, since a prefix's uses do not depend on what
 * follows it.
 */
export function replay({ requests, prefixes }: RequestLog, cache: Cache): Float64Array {
  const written = new Float64Array(prefixes).fill(NaN);
  const used = new Float64Array(prefixes).fill(NaN);
  return Float64Array.from(requests, ({ time, inputTokens, prefixes, blockTokens }) => {
    if (inputTokens < cache.minTokens) return 0;
    let blocks = 0;
    for (let i = 0; i < prefixes.length; i++) {
      const prefix = prefixes[i];
      const isAlive = time - used[prefix] <= cache.lifetime;
      if (!isAlive) written[prefix] = time;
      else if (blocks === i && (cache.isInstant || written[prefix] < time)) blocks++;
      used[prefix] = time;
    }
    const tokens = Math.min(inputTokens, Math.round(blocks * blockTokens));
    return tokens < cache.minTokens ? 0 : tokens;
  });
}

/**
 * How many tokens of each prompt it pays best to store; Infinity for all. Each further token saves
 * the read discount where it hits and costs the write premium where it does not, so the saving is
 * piecewise linear, and one sweep over its corners finds the best.
 */
export function bestPrefix(
  { requests }: RequestLog,
  hits: Float64Array,
  { price, minTokens, isHourRate }: { price: ModelPrice; minTokens: number; isHourRate: boolean },
): number {
  const write = (isHourRate ? price.cacheWrite1h : price.cacheWrite) ?? price.input;
  const turns = new Map([[minTokens, 0]]);
  const turn = (at: number, by: number): unknown => turns.set(at, (turns.get(at) ?? 0) + by);
  let hasPremium = false;
  requests.forEach(({ inputTokens }, i) => {
    if (inputTokens < minTokens) return;
    const input = rateAt(price.input, inputTokens);
    const discount = input - rateAt(price.cacheRead!, inputTokens);
    const premium = rateAt(write, inputTokens) - input;
    hasPremium ||= premium > 0;
    turn(0, discount);
    turn(hits[i], -discount - premium);
    turn(inputTokens, premium);
  });
  if (!hasPremium) return Infinity;

  const corners = Float64Array.from(turns.keys()).sort();
  let saving = 0;
  let slope = 0;
  let last = 0;
  let best = Infinity;
  let bestSaving = -Infinity;
  for (const corner of corners) {
    saving += slope * (corner - last);
    if (corner >= minTokens && saving > bestSaving) [best, bestSaving] = [corner, saving];
    slope += turns.get(corner)!;
    last = corner;
  }
  return saving >= bestSaving - NOT_WORTH_A_BREAKPOINT * Math.abs(bestSaving) ? Infinity : best;
}

/** How one model's prompt cache behaves. Its prices are in the price table. */
export interface CacheRules {
  /** A shorter prefix is neither stored nor read. */
  minTokens: number;
  /** The lifetimes on offer, each renewed by a read. None if the model has no cache price. */
  lifetimes: { minutes: number; isHourRate: boolean }[];
  /** The provider's figures for this model are not on record, so cautious ones stand in. */
  isAssumed: boolean;
  /** A longer lifetime on offer, whose higher write price is not on record. */
  unpricedMinutes?: number;
}

const MINUTES_IN_A_DAY = 24 * 60;

/** The user's rules for a model, or else its provider's. */
export function cacheRulesFor(price: ModelPrice): CacheRules {
  const known = providerRules(price);
  const minutes = price.cacheMinutes === undefined ? known.minutes : [price.cacheMinutes];
  const lifetimes = minutes.map((minutes) => ({ minutes, isHourRate: false }));
  if (price.cacheWrite1h !== undefined) lifetimes.push({ minutes: 60, isHourRate: true });
  return {
    minTokens: price.cacheMinTokens ?? known.minTokens,
    lifetimes: price.cacheRead === undefined ? [] : lifetimes,
    isAssumed: price.cacheRead !== undefined && known.isAssumed &&
      (price.cacheMinTokens === undefined || price.cacheMinutes === undefined),
    unpricedMinutes: price.cacheMinutes === undefined ? known.unpricedMinutes : undefined,
  };
}

function providerRules(
  { id, provider, cacheWrite }: ModelPrice,
): Omit<CacheRules, "lifetimes"> & { minutes: number[] } {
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
  // From GPT-5.6 writes are charged, and last half an hour, or 12 hours at a higher price.
  if (cacheWrite !== undefined) {
    return { minTokens: 1024, minutes: [30], isAssumed: false, unpricedMinutes: 12 * 60 };
  }
  const minutes = id.startsWith("gpt-5.5")
    ? [MINUTES_IN_A_DAY]
    : /^gpt-(4\.1|5(\.\d)?)$/.test(id)
    ? [5, MINUTES_IN_A_DAY]
    : [5];
  return { minTokens: 1024, minutes, isAssumed: false };
}
