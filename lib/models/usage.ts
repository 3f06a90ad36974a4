import { ParityError, quote } from "../core/error.ts";
import { orNull } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import { SERVICE_TIER, unpricedEntries, type UsageRole, usageRole } from "./usage_fields.ts";

/** One call's tokens. Input includes cache reads and writes, and output includes reasoning. */
export interface Usage {
  /** `null` is unknown. */
  inputTokens?: number | null;
  /** Read from the cache. */
  cachedTokens?: number | null;
  /** Written to the cache. */
  cacheWriteTokens?: number | null;
  /** Those of `cacheWriteTokens` that were stored for an hour. */
  cacheWrite1hTokens?: number | null;
  /** `null` is unknown. */
  outputTokens?: number | null;
  /** Such as `flex` or `priority`. Absent for the standard tier. */
  serviceTier?: string;
  /** What the provider says that it billed. */
  billedUsd?: number;
  /** Where the counts are a sum: each call, or none if they were not recorded apart. */
  calls?: Usage[];
  /** What could not be accounted for. The input and output counts are then unknown. */
  unaccounted?: string;
}

/** The counts of a usage, in the order in which `call_tokens` lists them. */
export const TOKEN_KINDS = [
  "inputTokens",
  "cachedTokens",
  "cacheWriteTokens",
  "cacheWrite1hTokens",
  "outputTokens",
] as const;

/** A usage with every count present; NaN is unknown. */
export type Counts = Usage & Record<typeof TOKEN_KINDS[number], number>;

/** Whether a source counts the cache beside the input, and the reasoning beside the output. */
export interface Counting {
  isCacheBeside: boolean;
  isReasoningBeside: boolean;
}

const STANDARD_TIERS = ["", "default", "standard", "auto", "on_demand"];
const TICKS_PER_DOLLAR = 1e10;

/**
 * A provider's own `usage` object in the kit's terms. APIs differ on whether cached tokens are
 * within the input and reasoning within the output, so the reported total settles that. If the
 * counts do not add up to it, or one cannot be priced, the input and output are `null`.
 *
 * ```ts
 * import { normalizeUsage } from "@parity-kit/parity";
 *
 * const usage = { input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 50 };
 * console.log(normalizeUsage(usage).inputTokens); // 1000
 * ```
 */
export function normalizeUsage(usage: object): Usage {
  if (typeof usage !== "object" || usage === null) {
    const text = `normalizeUsage takes a provider's usage object, but got ${quote(usage)}.`;
    throw new ParityError("wrong_argument", text, { caller: "normalizeUsage" });
  }
  const fields = new Map(flattened(usage, "usage."));
  const numbers = [...fields].filter(([, value]) => typeof value === "number");
  const read = usageReader(numbers.map(([path]) => path));
  const counts: Usage = read((field) => numbers[field][1] as number).counts;
  for (const kind of TOKEN_KINDS) counts[kind] = orNull(counts[kind]!);
  return withServiceTier(counts, [...fields].find(([path]) => SERVICE_TIER.test(path))?.[1]);
}

/** The usage with its service tier, unless that is the standard one. */
export function withServiceTier<Of extends Usage>(usage: Of, tier: unknown): Of {
  const serviceTier = String(tier ?? "").trim().toLowerCase().replace(/^on_demand_/, "");
  return STANDARD_TIERS.includes(serviceTier) ? usage : { ...usage, serviceTier };
}

/**
 * Reads the usage in fields with these paths; `valueAt` gives NaN for a blank one. `usual` is how
 * the source is known to count, and `shown` is what this call's own numbers show of that.
 */
export function usageReader(
  paths: readonly string[],
): (valueAt: (field: number) => number, usual?: Counting) => { counts: Counts; shown: Counting } {
  const fields = Map.groupBy(paths.keys(), (field) => usageRole(paths[field]));
  return (valueAt, usual) => {
    const get = (role: UsageRole): number => {
      for (const field of fields.get(role) ?? []) {
        if (!Number.isNaN(valueAt(field))) return valueAt(field);
      }
      return NaN;
    };
    const { counts, shown } = reconcile(get, usual);
    const unpriced = fields.get("unknown")?.find((field) => valueAt(field) > 0);
    if (unpriced !== undefined) counts.unaccounted = `${paths[unpriced]} cannot be priced`;
    if (counts.unaccounted) counts.inputTokens = counts.outputTokens = NaN;
    const billed = billedDollars(get);
    if (billed > 0) counts.billedUsd = billed;
    return { counts, shown };
  };
}

/** The usage of several calls together. It keeps each, since a long-context tier is per call. */
export function totalUsage(calls: readonly Usage[]): Usage {
  if (calls.length <= 1) return calls[0] ?? {};
  const total: Usage = { calls: calls.flatMap((call) => call.calls ?? call) };
  if (calls.some((call) => call.calls?.length === 0)) total.calls = [];
  for (const kind of TOKEN_KINDS) {
    const ifAbsent = kind === "inputTokens" || kind === "outputTokens" ? NaN : 0;
    total[kind] = orNull(sum(calls.map((call) => call[kind] ?? ifAbsent)));
  }
  const tiers = new Set(calls.map((call) => call.serviceTier));
  return withServiceTier(total, tiers.size > 1 ? "mixed" : calls[0].serviceTier);
}

/** A usage as columns of a trial table. What is unknown is `undefined`. */
export function usageCells(usage: Usage = {}): Record<string, number | string | undefined> {
  const isKnown = (usage.inputTokens ?? usage.outputTokens ?? 0) > 0;
  const known = (tokens?: number | null): number | undefined =>
    isKnown ? tokens ?? undefined : undefined;
  return {
    input_tokens: known(usage.inputTokens),
    cached_tokens: known(usage.cachedTokens),
    cache_write_tokens: known(usage.cacheWriteTokens),
    cache_write_1h_tokens: usage.cacheWrite1hTokens || undefined,
    output_tokens: known(usage.outputTokens),
    service_tier: usage.serviceTier,
    call_tokens: isKnown && usage.calls
      ? JSON.stringify(usage.calls.map((call) => TOKEN_KINDS.map((kind) => call[kind] ?? 0)))
      : undefined,
  };
}

/** The calls that a `call_tokens` cell lists; none if it cannot be read. */
export function parseCallTokens(cell: string): Usage[] {
  return Array.from(cell.matchAll(/\[(\d[\d,\s]*)\]/g), ([, list]) => {
    const counts = list.split(",").map(Number);
    return Object.fromEntries(TOKEN_KINDS.map((kind, i) => [kind, counts[i]]));
  });
}

function reconcile(
  get: (role: UsageRole) => number,
  usual: Counting | undefined,
): { counts: Counts; shown: Counting } {
  const input = firstKnown(get("prompt"), get("input")) + (get("toolPrompt") || 0);
  const read = firstKnown(get("read"), get("readBeside")) || 0;
  const written = firstKnown(get("written"), get("writtenBeside")) || get("written1h") || 0;
  const thoughts = get("reasoningBeside");
  const reasoning = firstKnown(thoughts, get("reasoning")) || 0;
  const output = firstKnown(get("output"), thoughts * 0);
  const cache = read + written;
  // A part above its whole was counted beside it.
  const shown = { isCacheBeside: cache > input, isReasoningBeside: reasoning > output };
  // A gateway that also uses OpenAI's names has added Anthropic's cache counts to the input.
  const hasAnthropicNames = (get("readBeside") > 0 || get("writtenBeside") > 0) && Number.isNaN(
    firstKnown(get("prompt"), firstKnown(get("read"), get("written"))),
  );
  let moreInput = shown.isCacheBeside || usual?.isCacheBeside || hasAnthropicNames ? cache : 0;
  let moreOutput = shown.isReasoningBeside || usual?.isReasoningBeside || thoughts > 0
    ? reasoning
    : 0;
  let unaccounted: string | undefined;
  const beyond = get("total") > 0 ? get("total") - input - output : NaN;
  if (!Number.isNaN(beyond) && beyond !== moreInput + moreOutput) {
    const fit = [[0, 0], [cache, 0], [0, reasoning], [cache, reasoning]].find(([a, b]) =>
      a + b === beyond
    );
    if (!fit) unaccounted = "the token counts do not add up to their total";
    if (fit && !shown.isCacheBeside) moreInput = fit[0];
    if (fit && !shown.isReasoningBeside) moreOutput = fit[1];
  }
  const counts: Counts = {
    inputTokens: input + moreInput,
    cachedTokens: read,
    cacheWriteTokens: written,
    cacheWrite1hTokens: get("written1h") || 0,
    outputTokens: output + moreOutput,
  };
  if (unaccounted) counts.unaccounted = unaccounted;
  return { counts, shown };
}

/** With the user's own key, OpenRouter's `cost` is only its fee, which is less than the model's. */
function billedDollars(get: (role: UsageRole) => number): number {
  const billed = firstKnown(get("billed"), get("billedTicks") / TICKS_PER_DOLLAR);
  const upstream = get("billedUpstream");
  return upstream > 2 * billed ? billed + upstream : billed;
}

function firstKnown(a: number, b: number): number {
  return Number.isNaN(a) ? b : a;
}

function flattened(object: object, prefix: string): [path: string, value: unknown][] {
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
    if (Array.isArray(value)) return [[prefix + key, unpricedEntries(key, value)]];
    const isNested = typeof value === "object" && value !== null;
    return isNested ? flattened(value, `${prefix}${key}.`) : [[prefix + key, value]];
  });
}
