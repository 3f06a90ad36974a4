/** The names of hosts and APIs that promptfoo and Bedrock put before a model's. */
const HOST =
  /^((openai|azure\w*|anthropic|google|vertex|bedrock|mistral|xai|groq|deepseek|cohere|openrouter|ollama|togetherai|chat|messages|responses|completion):)+|^((us|eu|apac|global)\.)?(anthropic|meta|amazon|mistral|cohere|openai)\./;
const SNAPSHOT = /[-@](\d{4}-?\d\d-?\d\d|\d\d-\d\d|\d{4}|00\d)$/;

/** What a model's name gives away about who made it. The earliest match in the name counts. */
const MAKERS: Record<string, RegExp> = {
  openai: /(?<![a-z])(openai|chatgpt|gpt[-_ ]?(\d|oss)|o[134](-mini|-pro|$))/,
  anthropic: /(?<![a-z])(anthropic|claude|sonnet|opus|haiku)/,
  google: /(?<![a-z])(google|gemini|gemma|palm)/,
  meta: /(?<![a-z])llama/,
  mistral: /(?<![a-z])(mistral|mixtral|codestral)/,
  cohere: /(?<![a-z])(cohere|command-[ar])/,
  deepseek: /(?<![a-z])deepseek/,
  alibaba: /(?<![a-z])qwen/,
  xai: /(?<![a-z])grok/,
  cerebras: /cerebras/,
};

/** A model id without its host: `azure/GPT-4.1-2025-04-14` is `gpt-4-1`, as of `20250414`. */
export function parseModelId(id: string): { name: string; snapshot: string | null } {
  const bare = id.trim().toLowerCase().replace(/^.*\//, "").replace(HOST, "")
    .replace(/-v\d:\d$|[-@:]latest$/, "").replaceAll(".", "-");
  const dated = bare.match(SNAPSHOT);
  return dated
    ? { name: bare.slice(0, dated.index), snapshot: dated[1].replaceAll("-", "") }
    : { name: bare, snapshot: null };
}

/**
 * Whether two ids name one model, whoever hosts it. An undated id matches each of its snapshots.
 * Two snapshots are two models, unless `anySnapshot` is set: a check that a grader or judge is
 * independent sets it.
 */
export function isSameModel(a: string, b: string, { anySnapshot = false } = {}): boolean {
  const first = parseModelId(a);
  const second = parseModelId(b);
  const isUndated = first.snapshot === null || second.snapshot === null;
  return first.name === second.name &&
    (anySnapshot || isUndated || first.snapshot === second.snapshot);
}

/** Who made a model, going by its name; `null` if that does not say. A host makes nothing. */
export function modelMaker(id: string): string | null {
  const { name } = parseModelId(id);
  const found = Object.entries(MAKERS)
    .map(([maker, pattern]) => ({ maker, at: name.search(pattern) }))
    .filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at);
  return found[0]?.maker ?? null;
}

/** The maker or, where the name does not say, the host: the best guess at whose taste it has. */
export function makerOrHost(id: string): string | undefined {
  return modelMaker(id) ?? id.match(/^([^/]+)\//)?.[1].toLowerCase();
}
