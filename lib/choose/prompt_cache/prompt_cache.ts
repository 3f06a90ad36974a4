import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { orNull, type Result } from "../../core/result.ts";
import {
  expiryWarnings,
  isExpired,
  type ModelPrice,
  type Prices,
  type Rate,
  rateAt,
} from "../../models/price.ts";
import { sum } from "../../stats/descriptive.ts";
import { requirePrice } from "../../trials/cost/model_calls.ts";
import { bestPrefix, cacheRulesFor, replay } from "./cache_replay.ts";
import type { RequestLog } from "./request_log.ts";

/** Options for `promptCache`. */
export interface PromptCacheOptions {
  /** From `loadPrices`. */
  prices: Prices;
  /** Default: the user's own models that are priced by token, or else a few well-known ones. */
  models?: readonly string[];
}

/** One way to use one model's cache, over the whole log. */
export interface CacheConfiguration {
  model: string;
  /** `null`: no caching. */
  lifetimeMinutes: number | null;
  /** Only this many tokens at the start of each prompt are stored; `null` if all or none are. */
  prefixTokens: number | null;
  readTokens: number;
  writtenTokens: number;
  /** Dollars in all, and those for cache reads, cache writes, other input and the rest. */
  cost: number;
  parts: { read: number; write: number; input: number; output: number };
  /** As a share of the cost with no caching. Below 0, caching costs more. */
  saving: number | null;
}

/** A model's cheapest configuration. */
export interface PromptCacheRow extends CacheConfiguration {
  pricedAs: string;
  uncachedCost: number;
  /** The share of input tokens that were read from the cache. */
  hitRate: number;
  minTokens: number;
  /** The minimum or the lifetime is a cautious guess. */
  assumed: boolean;
  /** Requests that its context window could not take. They are priced as if it could. */
  tooLong: number;
  priceDate: string;
  expired: boolean;
}

/** What the log holds. */
export interface LogCounts {
  requests: number;
  inputTokens: number;
  /** `null` if any is unknown: costs then cover the input alone. */
  outputTokens: number | null;
  spanMs: number;
  /** Requests whose input tokens were estimated. */
  estimated: number;
  /** The ceiling: what a cache with no minimum, expiry or delay would read. */
  unlimitedHitTokens: number;
}

/** The result of `promptCache`. */
export interface PromptCacheResult
  extends Result<"prompt_cache", { priceDate: string }, LogCounts, PromptCacheRow> {
  /** Always true: only the gate decides. */
  exploratory: true;
  /** Every configuration that was tried. */
  configurations: CacheConfiguration[];
}

const WELL_KNOWN = [
  ...["claude-sonnet-4-5", "claude-haiku-4-5", "gpt-5", "gpt-5-mini", "gpt-5.6-terra"],
  ...["gemini-2.5-pro", "gemini-2.5-flash"],
];

/**
 * Replays a request log through each model's prompt cache, and finds its cheapest configuration:
 * no caching, or a lifetime and how much of each prompt to store. The cheapest model comes first.
 *
 * ```ts
 * import { loadPrices, promptCache, readRequests } from "@parity-kit/parity";
 *
 * const log = await readRequests("data/candidates/requests.jsonl");
 * const { rows } = promptCache(log, { prices: await loadPrices(), models: ["claude-sonnet-4-5"] });
 * console.log(rows[0].lifetimeMinutes, rows[0].saving);
 * ```
 */
export function promptCache(log: RequestLog, options: PromptCacheOptions): PromptCacheResult {
  const { prices } = checkOptions("promptCache", options, ["prices", "models"]);
  if (!Array.isArray(log?.requests)) {
    throw new ParityError(
      "wrong_argument",
      `Expected a request log, but got ${quote(log)}. Await readRequests.`,
      { log },
    );
  }
  const { requests } = log;
  const denominators: LogCounts = {
    requests: requests.length,
    inputTokens: sum(requests.map((request) => request.inputTokens)),
    outputTokens: orNull(sum(requests.map((request) => request.outputTokens))),
    spanMs: requests.at(-1)!.time - requests[0].time,
    estimated: log.estimated,
    unlimitedHitTokens: sum(replay(log, { lifetime: Infinity, minTokens: 0, isInstant: true })),
  };
  const own = prices.models.filter(({ id, input }) => input !== 0 && prices.find(id)?.isOwn);
  const names = options.models ?? (own.length > 0 ? own.map(({ id }) => id) : WELL_KNOWN);
  const warnings = [...log.warnings];
  const models = [...new Set(names)].map((model) => {
    const price = requirePrice(prices, model);
    const tried = cacheConfigurations(log, {
      model,
      price,
      hasOutput: denominators.outputTokens !== null,
    });
    const best = tried.reduce((best, next) => next.cost < best.cost * (1 - 1e-9) ? next : best);
    const { minTokens, isAssumed, unpricedMinutes: minutes } = cacheRulesFor(price);
    const longerReads = minutes && sum(replay(log, { lifetime: minutes * 60_000, minTokens }));
    if (longerReads && tried.every(({ readTokens }) => readTokens < longerReads)) {
      warnings.push(
        notice(
          "lifetime_unpriced",
          `${quote(model)} would read more from its ${minutes / 60}-hour cache, whose ` +
            "write price is not on record. To try it, give that as cache_write, with " +
            `cache_minutes: ${minutes}, in a price file.`,
          { model, minutes },
        ),
      );
    }
    const tooLong = requests.filter((request) => request.inputTokens > price.contextWindow!).length;
    if (tooLong > 0) {
      warnings.push(
        notice(
          "requests_too_long",
          `${quote(model)} cannot take ${count(tooLong, "request")}: they are too long.`,
          { model, tooLong },
        ),
      );
    }
    const row: PromptCacheRow = {
      ...best,
      pricedAs: price.id,
      uncachedCost: tried[0].cost,
      hitRate: best.readTokens / (denominators.inputTokens || 1),
      minTokens,
      assumed: isAssumed,
      tooLong,
      priceDate: price.date,
      expired: isExpired(price, prices),
    };
    return { row, tried, price };
  }).sort((a, b) => a.row.cost - b.row.cost);
  return {
    kind: "prompt_cache",
    exploratory: true,
    settings: { priceDate: prices.day },
    denominators,
    rows: models.map(({ row }) => row),
    configurations: models.flatMap(({ tried }) => tried),
    ...warned([...warnings, ...expiryWarnings(models.map(({ price }) => price), prices)]),
  };
}

/** No caching first; then, for each lifetime, whole prompts and the best prefix. */
function cacheConfigurations(
  log: RequestLog,
  { model, price, hasOutput }: { model: string; price: ModelPrice; hasOutput: boolean },
): CacheConfiguration[] {
  const { minTokens, lifetimes } = cacheRulesFor(price);
  const bill = (hits: Float64Array | null, prefix: number, isHourRate: boolean): Bill => {
    const writeRate = (isHourRate ? price.cacheWrite1h : price.cacheWrite) ?? price.input;
    const parts = { read: 0, write: 0, input: 0, output: 0 };
    let readTokens = 0;
    let writtenTokens = 0;
    log.requests.forEach(({ inputTokens, outputTokens }, i) => {
      const stored = hits && inputTokens >= minTokens ? Math.min(inputTokens, prefix) : 0;
      const read = Math.min(hits?.[i] ?? 0, stored);
      const dollars = (tokens: number, rate: Rate): number =>
        tokens * rateAt(rate, inputTokens) / 1e6;
      parts.read += dollars(read, price.cacheRead ?? 0);
      // Where a write has no price of its own, it is ordinary input.
      parts[writeRate === price.input ? "input" : "write"] += dollars(stored - read, writeRate);
      parts.input += dollars(inputTokens - stored, price.input);
      parts.output += price.perCall + (hasOutput ? dollars(outputTokens, price.output) : 0);
      readTokens += read;
      writtenTokens += stored - read;
    });
    return { readTokens, writtenTokens, cost: sum(Object.values(parts)), parts };
  };
  const uncached = { lifetimeMinutes: null, prefixTokens: null, ...bill(null, 0, false) };
  const cached = lifetimes.flatMap(({ minutes, isHourRate }) => {
    const hits = replay(log, { lifetime: minutes * 60_000, minTokens });
    const prefixes = new Set([Infinity, bestPrefix(log, hits, { price, minTokens, isHourRate })]);
    return [...prefixes].map((prefix) => ({
      lifetimeMinutes: minutes,
      prefixTokens: orNull(prefix),
      ...bill(hits, prefix, isHourRate),
    }));
  });
  return [uncached, ...cached].map((tried) => (
    { model, ...tried, saving: orNull(1 - tried.cost / uncached.cost) }
  ));
}

type Bill = Pick<CacheConfiguration, "readTokens" | "writtenTokens" | "cost" | "parts">;
