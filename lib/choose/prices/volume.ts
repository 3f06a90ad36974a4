import { ParityError, quote } from "../../core/error.ts";
import { type Notice, option } from "../../core/notice.ts";
import { requireNumber } from "../../core/options.ts";
import type { ModelPrice, Prices } from "../../models/price.ts";
import { type Counts, TOKEN_KINDS } from "../../models/usage.ts";
import { modelCalls, requirePrice } from "../../trials/cost/model_calls.ts";
import { type ScoreOptions, scoreTrials, systemRows } from "../../trials/scoring/scored.ts";
import type { Table } from "../../table/table.ts";
import { findIncumbent } from "../candidate_set.ts";

/** A volume of calls: the incumbent's trials, or one call's tokens and a number of calls. */
export interface VolumeOptions extends Pick<ScoreOptions, "range"> {
  trials?: Table;
  incumbent?: string;
  /** The model in use. With trials, the default is their `model_used` or the system's name. */
  model?: string;
  /** For each call. Defaults: 1,000 in, none of them cached, and 300 out. */
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  /** Default: 1,000, or as many as the trials hold. */
  calls?: number;
}

type Tokens = Record<typeof TOKEN_KINDS[number], number>;

/** Calls gathered into bands within which every model's price is linear. */
export interface Volume {
  current: string | null;
  /** The prices paid now. */
  used: ModelPrice[];
  /** `usage` is the band's mean. */
  bands: { price: ModelPrice | null; calls: number; usage: Tokens }[];
  counts: Tokens & Record<"calls" | "longestInput" | "uncounted" | "holdoutRows", number>;
  warnings: Notice[];
}

type Found = Omit<Volume, "counts" | "used"> & { more: Partial<Volume["counts"]> };

/** The volume that the options describe. */
export function measureVolume(prices: Prices, options: VolumeOptions): Volume {
  const { current, bands, more, warnings } = options.trials
    ? fromTrials(prices, options.trials, options)
    : fromCounts(prices, options);
  const given = bands.reduce((total, band) => total + band.calls, 0);
  const calls = requireNumber(option("calls"), options.calls ?? given, { least: 1 });
  for (const band of bands) band.calls *= calls / given;
  const totals = tokens((kind) => bands.reduce((sum, b) => sum + b.calls * b.usage[kind], 0));
  const counts = { calls, ...totals, longestInput: 0, uncounted: 0, holdoutRows: 0, ...more };
  return { current, used: bands.flatMap(({ price }) => price ?? []), bands, counts, warnings };
}

function tokens(of: (kind: keyof Tokens) => number): Tokens {
  return Object.fromEntries(TOKEN_KINDS.map((kind) => [kind, of(kind)])) as Tokens;
}

function fromCounts(prices: Prices, options: VolumeOptions): Found {
  const { model = options.incumbent, inputTokens = 1000, cachedTokens = 0, outputTokens = 300 } =
    options;
  const usage = {
    ...tokens(() => 0),
    inputTokens: requireNumber(option("inputTokens"), inputTokens, { least: 1 }),
    cachedTokens: requireNumber(option("cachedTokens"), cachedTokens, {
      least: 0,
      most: inputTokens,
    }),
    outputTokens: requireNumber(option("outputTokens"), outputTokens, { least: 0 }),
  };
  const price = model === undefined ? null : requirePrice(prices, model);
  const bands = [{ price, calls: 1000, usage }];
  return { current: model ?? null, bands, more: { longestInput: inputTokens }, warnings: [] };
}

function fromTrials(prices: Prices, trials: Table, options: VolumeOptions): Found {
  if ((options.inputTokens ?? options.cachedTokens ?? options.outputTokens) !== undefined) {
    throw new ParityError(
      "conflicting_options",
      "The volume comes from trials or from token counts. Give one of them.",
    );
  }
  const scored = scoreTrials(trials, { range: options.range });
  const system = findIncumbent(scored, options.incumbent);
  const isInScope = new Uint8Array(scored.frame.length);
  for (const row of systemRows(scored, system)) isInScope[row] = 1;

  const warnings: Notice[] = [];
  const more = { longestInput: 0, uncounted: 0, holdoutRows: scored.leftOut.holdoutRows };
  const bands = modelCalls(scored.frame, prices).flatMap((calls) => {
    const rows = calls.rows.filter((row) => isInScope[row]);
    const counted = rows.filter((row) => {
      const { inputTokens, outputTokens } = calls.usageOf(row);
      return inputTokens > 0 && outputTokens >= 0;
    });
    more.uncounted += rows.length - counted.length;
    if (counted.length === 0) return [];
    warnings.push(...calls.warnings);
    const price = requirePrice(prices, options.model ?? calls.model);
    const starts = tierStarts([price, ...prices.models]);
    const sums = new Map<number, Volume["bands"][0]>();
    // A tier is per call, so a row that sums several calls is taken apart.
    const eachCall = Array.from(counted, calls.usageOf).flatMap((usage) =>
      usage.calls?.length ? usage.calls as Counts[] : usage
    );
    for (const usage of eachCall) {
      const tier = starts.findLastIndex((start) => usage.inputTokens > start);
      if (!sums.has(tier)) sums.set(tier, { price, calls: 0, usage: tokens(() => 0) });
      const band = sums.get(tier)!;
      band.calls++;
      for (const kind of TOKEN_KINDS) {
        band.usage[kind] += (usage[kind] - band.usage[kind]) / band.calls;
      }
      more.longestInput = Math.max(more.longestInput, usage.inputTokens);
    }
    return [...sums.values()];
  });
  if (bands.length > 0) return { current: options.model ?? system, bands, more, warnings };
  throw new ParityError(
    "missing_column",
    `No trial of ${quote(system)} has input_tokens and output_tokens, so its volume is ` +
      `unknown. Drop the file, and give ${option("model")}, ${option("inputTokens")} and ` +
      `${option("outputTokens")}.`,
    { system },
  );
}

function tierStarts(models: readonly ModelPrice[]): number[] {
  const rates = models.flatMap(({ input, output, cacheRead, cacheWrite, cacheWrite1h }) =>
    [input, output, cacheRead, cacheWrite, cacheWrite1h].filter((rate) => typeof rate === "object")
  );
  const starts = rates.flatMap(({ tiers }) => tiers.map(({ start }) => start));
  return [...new Set(starts)].sort((a, b) => a - b);
}
