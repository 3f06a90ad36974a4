import { quote } from "../core/error.ts";
import { count } from "../core/format.ts";
import { Numbers } from "./columns.ts";
import { numbersOf } from "./frame.ts";
import { isExcluded } from "./status.ts";
import type { Table } from "./table.ts";
import {
  expiryWarnings,
  isExpired,
  type ModelPrice,
  type PriceMatch,
  type Prices,
  usageCost,
} from "./token_prices.ts";
import { type ModelCalls, modelCalls } from "./token_prices_calls.ts";
import { type TrialFrame, trialFrameOf, trialTableOf } from "./trial_frame.ts";

/** How one system's calls to one model were priced. */
export interface PriceUse {
  system: string;
  model: string;
  price: ModelPrice | null;
  match: PriceMatch["match"] | null;
  expired: boolean | null;
  /** Rows priced from the table, rows that keep a recorded cost, and rows with neither. */
  priced: number;
  recorded: number;
  unpriced: number;
}

/**
 * The trials with `cost_model` filled from their tokens, or per call, so that every analysis prices
 * them. The model is `model_used`, or else the system's name. A row that cannot be priced keeps its
 * recorded cost, or stays unknown. Loose matches and gaps become warnings of every later result.
 *
 * ```ts
 * import { acceptedTaskCost, loadPrices, priceTrials, trialsFrom } from "@parity-kit/parity";
 *
 * const trials = trialsFrom([
 *   { case_id: "a", system: "gpt-5-mini", score: 1, input_tokens: 900, output_tokens: 120 },
 * ]);
 * console.log(acceptedTaskCost(priceTrials(trials, await loadPrices())).rows[0].spend);
 * ```
 */
export function priceTrials(trials: Table, prices: Prices): Table {
  return pricedTrials(trials, prices).trials;
}

/** The same, with the price that each system and model was given. */
export function pricedTrials(trials: Table, prices: Prices): { trials: Table; uses: PriceUse[] } {
  const frame = trialFrameOf(trials);
  const costs = {
    model: numbersOf(frame, "cost_model")?.slice() ?? new Float64Array(frame.length).fill(NaN),
    total: numbersOf(frame, "cost_usd")?.slice(),
  };
  const groups = modelCalls(frame, prices).map((calls) => priceCalls(frame, calls, costs, prices));
  const uses = groups.map(({ use }) => use);
  const warnings = new Set([
    ...frame.facts.warnings,
    ...groups.flatMap((group) => group.warnings),
    ...expiryWarnings(uses.flatMap((use) => use.priced > 0 ? [use.price!] : []), prices),
  ]);

  const columns = new Map(frame.columns).set("cost_model", new Numbers("cost_model", costs.model));
  if (costs.total) columns.set("cost_usd", new Numbers("cost_usd", costs.total));
  const priced = { length: frame.length, where: frame.where, columns };
  return { trials: trialTableOf(priced, { ...frame.facts, warnings: [...warnings] }), uses };
}

function priceCalls(
  frame: TrialFrame,
  { system, model, found, rows, usageOf, warnings }: ModelCalls,
  costs: { model: Float64Array; total?: Float64Array },
  prices: Prices,
): { use: PriceUse; warnings: string[] } {
  const price = found?.price ?? null;
  let [priced, recorded, unpriced, unsplit, uncounted, undiscounted] = [0, 0, 0, 0, 0, 0];
  for (const row of rows) {
    const usage = usageOf(row);
    const cost = price && usageCost(price, usage);
    const [before, total] = [costs.model[row], costs.total?.[row] ?? NaN];
    // A total of 0 has no other parts to lose: it is what harnesses record for a replayed call.
    const isUnsplit = total > 0 && Number.isNaN(before);
    if (cost !== null && !isUnsplit) {
      if (costs.total) costs.total[row] = Math.max(0, total - (before || 0)) + cost;
      costs.model[row] = cost;
      priced++;
      if (usage.cachedTokens > 0 && price!.input !== 0 && price!.cacheRead === undefined) {
        undiscounted++;
      }
    } else if (before >= 0 || total >= 0) {
      recorded++;
      if (cost !== null) unsplit++;
    } else {
      unpriced++;
      if (!isExcluded(frame.status[row])) uncounted++;
    }
  }
  const some = (n: number): string => `${count(n, "row")} of ${quote(system)}`;
  const gap = price ? "a token count is blank or 0" : `${quote(model)} has no price`;
  const wayOut = price ? "" : " Give one with --price-file or --per-call.";
  const more = [
    uncounted > 0 && `The cost of ${some(uncounted)} is unknown: ${gap}.${wayOut}`,
    recorded > unsplit && `The recorded cost stands for ${some(recorded - unsplit)}: ${gap}.`,
    unsplit > 0 &&
    `The recorded cost_usd stands for ${some(unsplit)}, since a total may hold more than the ` +
      "model. If it is the model's cost alone, reprice it with --column cost_model=cost_usd.",
    undiscounted > 0 &&
    `${quote(model)} has no cache_read price, so its cached tokens are billed as other input.`,
  ].filter((warning) => warning !== false);
  const expired = price && isExpired(price, prices);
  return {
    use: { system, model, price, match: found?.match ?? null, expired, priced, recorded, unpriced },
    warnings: [...priced > 0 ? warnings : [], ...more],
  };
}
