/**
 * What a field of a usage object counts. `…Beside` is a count that its API keeps out of the whole.
 */
export type UsageRole = keyof typeof LEAVES | "unknown";

/** The last part of a field's path, in lower case and without underscores, for each role. */
const LEAVES = {
  input: /^(inputtokens?(count)?|tokensin)$/,
  prompt: /^(prompttokens?(count)?|promptevalcount)$/,
  toolPrompt: /^tooluseprompttokencount$/,
  read:
    /^((num|input)?cached(input|prompt)?tokens|cachereadtokens|cachedcontenttokencount|promptcachehittokens)$/,
  written: /^cache(write|creation)tokens$/,
  readBeside: /^(cachereadinputtokens?(count)?|inputtokenscacheread)$/,
  writtenBeside: /^(cache(creation|write)inputtokens?(count)?|inputtokenscachewrite)$/,
  written1h: /^(cachewrite1htokens|ephemeral1hinputtokens)$/,
  output: /^((output|completion|candidates)tokens?(count)?|evalcount|tokensout)$/,
  reasoning: /^(output)?(reasoning|thinking)(output)?tokens$/,
  reasoningBeside: /^thoughtstokencount$/,
  total: /^totaltokens?(count)?$/,
  billed: /^usagecost$/,
  billedTicks: /^costinusdticks$/,
  billedUpstream: /^upstreaminferencecost$/,
};

/** Names that are too plain to trust outside a usage object. */
const SHORT_LEAVES: Record<string, UsageRole> = {
  input: "input",
  prompt: "prompt",
  cached: "read",
  cacheread: "read",
  inputcacheread: "read",
  cachewrite: "written",
  cachecreation: "written",
  output: "output",
  completion: "output",
  reasoning: "reasoning",
  total: "total",
  cost: "billed",
};

/** Fields that cost nothing: other views of the same tokens, times, counters and settings. */
const FREE =
  /^(text|image|nocache|promptcachemiss|ephemeral5minput|ttl30m|(accepted|rejected)prediction)(tokens)?$|time|duration|latency|persecond|cost|^(num)?requests$|^toolcalls$|^(max|min)|budget|limit/;

/** A field or column that names the tier at which a call was served. */
export const SERVICE_TIER = /(^|\.)(service_?tier|traffic_?type)$/i;

/** The columns that may hold a call's usage, for a command that reads only what it needs. */
export const USAGE_COLUMN = new RegExp(`token|usage|eval_count|${SERVICE_TIER.source}`);

/**
 * How many entries of a list in a usage object cannot be priced. Gemini lists tokens by modality,
 * and bills audio and generated images at other rates. Anthropic lists a call's iterations, and
 * its totals hold only those of the type `message`.
 */
export function unpricedEntries(path: string, list: readonly unknown[]): number {
  const atTextRate = /candidates|response/i.test(path)
    ? /^text$/i
    : /^(text|image|video|document)$/i;
  return list.filter((entry) => {
    if (typeof entry !== "object" || entry === null) return false;
    const { modality, type } = entry as Record<string, unknown>;
    const isCounted = Object.values(entry).some((value) => typeof value === "number" && value > 0);
    return isCounted && type !== "message" && !atTextRate.test(`${modality}`);
  }).length;
}

/**
 * The role of a field or column, by its path, such as `usage.prompt_tokens_details.cached_tokens`.
 * `unknown` is a count that may be billed and that the kit cannot price, such as audio or searches.
 */
export function usageRole(path: string): UsageRole | undefined {
  if (/grader|judge|assertion/i.test(path)) return undefined;
  const parts = path.toLowerCase().replace(/[_\s-]/g, "").split(".");
  const leaf = parts.pop()!;
  const isInUsage = parts.some((part) => /usage|tokens?(details)?$|^cachecreation$/.test(part));
  if (parts.length > 0 && !isInUsage) return undefined;
  // The AI SDK writes `inputTokens: { total }`.
  const name = leaf === "total" && /^(in|out)puttokens$/.test(parts.at(-1) ?? "")
    ? parts.at(-1)!
    : leaf;
  const role = Object.entries(LEAVES).find(([, pattern]) => pattern.test(name))?.[0];
  if (role) return role as UsageRole;
  if (isInUsage && Object.hasOwn(SHORT_LEAVES, name)) return SHORT_LEAVES[name];
  const mayBeBilled = isInUsage ||
    /(cache|reason|thought|think|audio).*token|token.*cache/.test(name);
  return mayBeBilled && !FREE.test(name) ? "unknown" : undefined;
}
