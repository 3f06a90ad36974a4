import type {
  CacheConfiguration,
  PromptCacheResult,
} from "../../choose/prompt_cache/prompt_cache.ts";
import { count, dollars, duration, integer, percent, plain, series } from "../../core/format.ts";
import { checkedTables, expiryFinding } from "../prices/prices_used.ts";
import { titleNames } from "../rank/choice.ts";
import { costChange } from "../scores.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

/** A configuration in a few words: `5 min, first 2,048 tokens`. */
function configurationName({ lifetimeMinutes, prefixTokens }: CacheConfiguration): string {
  if (lifetimeMinutes === null) return "no caching";
  const lifetime = lifetimeMinutes % 60 === 0
    ? `${lifetimeMinutes / 60} h`
    : `${plain(lifetimeMinutes)} min`;
  return `${lifetime}, ` +
    `${prefixTokens === null ? "whole prompt" : `first ${integer(prefixTokens)} tokens`}`;
}

/** A replay through prompt caches, in words. */
export function wordPromptCache(result: PromptCacheResult): Wording {
  const { rows, configurations, denominators: log } = result;
  const names = (some: readonly { model: string }[]): string =>
    series([...new Set(some.map(({ model }) => model))]);
  const wasteful = configurations.filter(({ saving }) => saving !== null && saving < -0.005);
  const [worst] = wasteful.toSorted((a, b) => a.saving! - b.saving!);
  const outliving = configurations.filter((row) => row.lifetimeMinutes! * 60_000 > log.spanMs);
  const assumed = rows.filter((row) => row.assumed);
  const change = ({ saving }: CacheConfiguration): string =>
    costChange(saving === null ? null : 1 - saving);
  return {
    title: "Prompt cache",
    subject: `Prompt cache: ${count(log.requests, "request")} with ` +
      titleNames(rows.map(({ model }) => model), "model"),
    headline: headline(result),
    tone: rows.some((row) => row.lifetimeMinutes !== null) ? "good" : "plain",
    findings: sentences(
      `At most ${percent(log.unlimitedHitTokens / log.inputTokens)} of the input could come from ` +
        `any cache: ${integer(log.unlimitedHitTokens)} of ${count(log.inputTokens, "token")}.`,
      worst &&
        `Caching can also cost more: "${configurationName(worst)}" on ${worst.model} is ` +
          `${change(worst)}, because it pays to write what is never read.`,
      outliving.length > 0 &&
        `The log spans only ${duration(log.spanMs)}, less than some lifetimes. It starts with an ` +
          "empty cache, so a longer log may favour those more.",
      log.outputTokens === null && "Output tokens are unknown, so the costs cover the input alone.",
      ...expiryFinding(rows.filter((row) => row.expired)),
    ),
    tables: [
      ...tableView(
        `${count(log.requests, "request")}, without caching and with the best caching`,
        rows,
        {
          Model: (row) => row.model,
          "Lifetime and prefix": configurationName,
          "From cache": (row) => percent(row.hitRate),
          Without: (row) => dollars(row.uncachedCost),
          With: (row) => dollars(row.cost),
          Change: change,
        },
      ),
      ...tableView("Every configuration tried", configurations, {
        Model: (row) => row.model,
        "Lifetime and prefix": configurationName,
        "Tokens read": (row) => integer(row.readTokens),
        Written: (row) => integer(row.writtenTokens),
        Cost: (row) => dollars(row.cost),
        Change: change,
      }, { isDetail: true }),
      ...checkedTables(rows),
    ],
    notes: sentences(
      "This is an exploratory simulation at list prices, and says nothing of quality. It assumes " +
        "that any stored prefix can be read until it expires; providers may evict sooner, and " +
        "explicit caches read only at the breakpoints that you set.",
      log.estimated > 0 &&
        `The input tokens of ${count(log.estimated, "request")} are estimated, at 4 characters a ` +
          "token or from whole blocks. An input_tokens column makes them exact.",
      assumed.length > 0 &&
        `The minimum prefix or the lifetime is assumed for ${names(assumed)}. A price file sets ` +
          "them with cache_min_tokens and cache_minutes.",
    ),
    method: [
      "Requests are replayed in order of time through a cache of prefixes. A read renews " +
      "an entry, a prefix below the model's minimum is neither stored nor read, and " +
      "requests at the same instant cannot read each other's writes. For each lifetime, " +
      "the number of tokens to store is the cheapest for this log. Caches that are billed " +
      "by storage time are not simulated.",
    ],
  };
}

function headline({ rows }: PromptCacheResult): string {
  const [best] = rows.toSorted((a, b) => (b.saving ?? 0) - (a.saving ?? 0));
  if (best.lifetimeMinutes === null) {
    return "Caching saves nothing on this log with " +
      `${rows.length > 1 ? "any of these models" : best.model}.`;
  }
  return `Caching would make these requests ${rows.length > 1 ? "up to " : ""}` +
    `${costChange(1 - best.saving!)}: ${best.model} (${configurationName(best)}) costs ` +
    `${dollars(best.cost)} instead of ${dollars(best.uncachedCost)}.`;
}
