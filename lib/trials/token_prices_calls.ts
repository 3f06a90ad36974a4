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
  return groups.filter((rows) => rows.length > 0).map((rows) => {
    const system = String(frame.systems.at(rows[0]));
    const { model, found } = lookUp(prices, system, String(models?.at(rows[0]) ?? system));
    const { usageOf, warnings } = wayOfCounting(rows, read, system);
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

/** The user's own price comes first, for the model and then for the system. */
function lookUp(
  prices: Prices,
  system: string,
  model: string,
): Pick<ModelCalls, "model" | "found"> {
  const [byModel, bySystem] = [prices.find(model), prices.find(system)];
  const isSystemPriced = bySystem?.isOwn && bySystem.match !== "loose" && !byModel?.isOwn;
  return isSystemPriced ? { model: system, found: bySystem } : { model, found: byModel };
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
