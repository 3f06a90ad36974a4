/** Token counts as a harness gives them: the parts may or may not be inside the two main counts. */
export interface ReportedTokens {
  input?: number;
  output?: number;
  total?: number;
  cached?: number;
  cacheWrite?: number;
  reasoning?: number;
}

/** Counts in our meaning: input includes cache reads and writes, and output includes reasoning. */
export type Tokens = {
  input_tokens?: number;
  cached_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
};

/**
 * The total shows which parts were counted apart, since that varies by provider and version.
 * Where it does not, `isCacheApart` gives the harness's custom.
 */
export function tokensOf(reported: ReportedTokens, isCacheApart: boolean): Tokens {
  const { input, output, total = NaN, cached = 0, cacheWrite = 0, reasoning = 0 } = reported;
  if (input === undefined || output === undefined || input + output + cached + cacheWrite === 0) {
    return {};
  }
  const cache = cached + cacheWrite;
  const [moreInput, moreOutput] = [[0, 0], [cache, 0], [0, reasoning], [cache, reasoning]]
    .find(([a, b]) => input + a + output + b === total) ?? [isCacheApart ? cache : 0, 0];
  return {
    input_tokens: input + (cache > input ? cache : moreInput),
    cached_tokens: cached,
    cache_write_tokens: cacheWrite,
    output_tokens: output + (reasoning > output ? reasoning : moreOutput),
  };
}

/** The sum, or `undefined` if there is nothing to add or any part is unknown. */
export function sumKnown(parts: readonly (number | undefined)[]): number | undefined {
  if (parts.length === 0 || parts.includes(undefined)) return undefined;
  return (parts as number[]).reduce((sum, part) => sum + part);
}
