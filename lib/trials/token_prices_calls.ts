import { ParityError, quote } from "../core/error.ts";
import { suggest } from "../core/suggest.ts";
import { bucket, combine, itemsOf } from "./codes.ts";
import { labelsOf } from "./frame.ts";
import type { ModelPrice, PriceMatch, Prices } from "./token_prices.ts";
import { type Counts, usageReader } from "./token_prices_usage.ts";
import type { TrialFrame } from "./trial_frame.ts";

/** The calls of one system to one model. */
export interface ModelCalls {
  system: string;
  /** The name that was looked up: `model_used`, or else the system's. */
  model: string;
  found: PriceMatch | null;
  rows: Int32Array;
  usageOf(row: number): Counts;
  /** How the name or the counts were interpreted, where that was not plain. */
  warnings: string[];
}

/** Groups trials by system and model, and finds each group's price and its way of counting. */
export function modelCalls(frame: TrialFrame, prices: Prices): ModelCalls[] {
  const models = labelsOf(frame, "model_used");
  const keys = combine(frame.systems, models);
  const buckets = bucket(keys);
  const read = usageReader(frame);
  const groups = Array.from({ length: keys.count }, (_, key) => itemsOf(buckets, key));
  const named = groups.filter((rows) => rows.length > 0).map((rows) => {
    const system = String(frame.systems.at(rows[0]));
    const model = String(models?.at(rows[0]) ?? system);
    return { rows, system, model, found: prices.find(model) };
  });
  const bySystem = Map.groupBy(named, ({ system }) => system);
  return named.map(({ rows, system, ...byModel }) => {
    const { usageOf, warnings } = wayOfCounting(rows, read, system);
    const own = systemPrice(prices, system, byModel.found, bySystem.get(system)!);
    const { model, found } = own ? { model: system, found: own } : byModel;
    if (found?.match === "loose") warnings.unshift(looseWarning(model, found));
    return { system, model, found, rows, usageOf, warnings };
  });
}

/** The price of a model that must have one. A loose match adds to `warnings`. */
export function requirePrice(prices: Prices, name: string, warnings: string[]): ModelPrice {
  const found = prices.find(name);
  if (found?.match === "loose") warnings.push(looseWarning(name, found));
  if (found) return found.price;
  throw new ParityError(
    `${quote(name)} has no price.${
      suggest(name, prices.models.map(({ id }) => id))
    } Name a model ` +
      "that `parity prices` lists with --model, or give its price with --price-file.",
  );
}

function looseWarning(name: string, { price }: PriceMatch): string {
  return `${quote(name)} is priced as ${price.provider}/${price.id}, a loose match. If that is ` +
    "wrong, give its price with --price-file.";
}

/**
 * The user's price for a system, where it stands for this one of its models. A price per token is
 * one model's, so where a system falls back to others, each model that has a price keeps its own.
 */
function systemPrice(
  prices: Prices,
  system: string,
  byModel: PriceMatch | null,
  models: readonly Pick<ModelCalls, "model" | "found">[],
): PriceMatch | null {
  const own = prices.find(system);
  if (!own?.isOwn || own.match === "loose" || byModel?.isOwn) return null;
  const isFlat = own.price.input === 0 && own.price.output === 0 && own.price.perCall > 0;
  const used = models.filter(({ model }) => model !== system).map(({ found }) => found?.price.id);
  return !isFlat && byModel && new Set(used).size > 1 ? null : own;
}

/**
 * A part above its whole shows that it was counted beside it. One such row settles the matter for
 * the whole group, since the other rows would read either way.
 */
function wayOfCounting(
  rows: Int32Array,
  read: (row: number) => Counts,
  system: string,
): Pick<ModelCalls, "usageOf" | "warnings"> {
  let [isCacheBeside, isReasoningBeside] = [false, false];
  for (const row of rows) {
    const usage = read(row);
    isCacheBeside ||= usage.cachedTokens + usage.cacheWriteTokens > usage.inputTokens;
    isReasoningBeside ||= usage.reasoningTokens > usage.outputTokens;
  }
  const warnings = [
    isCacheBeside &&
    `${quote(system)} has more cached than input tokens, so all its input counts are read as ` +
      "Anthropic gives them: without the cache's reads and writes.",
    isReasoningBeside &&
    `${quote(system)} has more reasoning than output tokens, so all its output counts are read ` +
      "as Google gives them: without the reasoning.",
  ].filter((warning) => warning !== false);
  const usageOf = (row: number): Counts => {
    const usage = read(row);
    if (isCacheBeside) usage.inputTokens += usage.cachedTokens + usage.cacheWriteTokens;
    if (isReasoningBeside) usage.outputTokens += usage.reasoningTokens;
    return usage;
  };
  return { usageOf, warnings };
}
