import { quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import {
  expiryWarnings,
  isExpired,
  isFree,
  isOverpriced,
  type ModelPrice,
  type PriceMatch,
  type Prices,
  rateAt,
  serviceFactor,
  usageCost,
} from "../../models/price.ts";
import type { Counts, Usage } from "../../models/usage.ts";
import { Labels, Numbers } from "../../table/columns.ts";
import { labelColumn, numberColumn } from "../../table/frame.ts";
import { type ModelCalls, modelCalls } from "./model_calls.ts";
import { isExcluded } from "../schema/status.ts";
import type { Table } from "../../table/table.ts";
import { toTrialFrame, toTrialTable, type TrialFrame } from "../check/trial_frame.ts";
import { YES } from "../schema/trial_schema.ts";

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
  /** The rates that were charged, per million tokens: several where tiers apply. */
  charged: { input: number; output: number }[];
}

/** The columns that pricing writes, with a value for each row of the table. */
interface PricedColumns {
  model: Float64Array;
  total?: Float64Array;
  /** Codes of the flags `free` and `cost_at_most`. */
  free: Int32Array;
  atMost: Int32Array;
}

/**
 * The trials with `cost_model` filled from their tokens, or per call, so that every analysis prices
 * them. The model is `model_used`, or else the system's name. A billed `usage.cost` is taken as it
 * is. A row that cannot be priced keeps its recorded cost, or stays unknown. Gaps become warnings
 * of every later result.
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
  const frame = toTrialFrame(trials);
  const flags = (name: string): Int32Array =>
    labelColumn(frame, name)?.codes.slice() ?? new Int32Array(frame.length);
  const costs: PricedColumns = {
    model: numberColumn(frame, "cost_model")?.slice() ?? new Float64Array(frame.length).fill(NaN),
    total: numberColumn(frame, "cost_usd")?.slice(),
    free: flags("free"),
    atMost: flags("cost_at_most"),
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
  for (const [name, codes] of [["free", costs.free], ["cost_at_most", costs.atMost]] as const) {
    if (codes.includes(YES)) columns.set(name, new Labels(name, codes, [null, false, true]));
  }
  const priced = { length: frame.length, where: frame.where, columns };
  return { trials: toTrialTable(priced, { ...frame.facts, warnings: [...warnings] }), uses };
}

function priceCalls(
  frame: TrialFrame,
  { system, model, found, rows, usageOf, warnings }: ModelCalls,
  costs: PricedColumns,
  prices: Prices,
): { use: PriceUse; warnings: Notice[] } {
  const price = found?.price ?? null;
  const tally = { priced: 0, recorded: 0, unpriced: 0, unsplit: 0, uncounted: 0, overpriced: 0 };
  const charged = new Map<string, PriceUse["charged"][number]>();
  let gap: string | undefined;
  for (const row of rows) {
    const usage = usageOf(row);
    const isBilled = usage.billedUsd !== undefined && !found?.isOwn;
    const cost = isBilled ? usage.billedUsd! : price && usageCost(price, usage);
    const before = costs.model[row];
    const total = costs.total?.[row] ?? NaN;
    // A total of 0 has no other parts to lose: it is what harnesses record for a replayed call.
    const isUnsplit = total > 0 && Number.isNaN(before);
    if (cost === null) gap ??= whyUnpriced(model, price, usage);
    if (cost !== null && !isUnsplit) {
      if (costs.total) costs.total[row] = Math.max(0, total - (before || 0)) + cost;
      costs.model[row] = cost;
      tally[isBilled ? "recorded" : "priced"]++;
      if (isBilled) continue;
      if (isFree(price!)) costs.free[row] = YES;
      costs.atMost[row] = isOverpriced(price!, usage) ? YES : 0;
      if (costs.atMost[row] === YES) tally.overpriced++;
      for (const rates of chargedRates(price!, usage)) {
        charged.set(`${rates.input} ${rates.output}`, rates);
      }
    } else if (before >= 0 || total >= 0) {
      tally.recorded++;
      if (cost !== null) tally.unsplit++;
    } else {
      tally.unpriced++;
      if (!isExcluded(frame.status[row])) tally.uncounted++;
    }
  }
  const { priced, recorded, unpriced, unsplit, uncounted, overpriced } = tally;
  const some = (n: number): string => `${count(n, "row")} of ${quote(system)}`;
  const wayOut = price ? "" : ` Give one with ${option("priceFile")} or ${option("perCall")}.`;
  const about = { system, model };
  const more = [
    uncounted > 0 &&
    notice("unknown_cost", `The cost of ${some(uncounted)} is unknown: ${gap}.${wayOut}`, about),
    gap !== undefined && recorded > unsplit &&
    notice(
      "recorded_cost",
      `The recorded cost stands for ${some(recorded - unsplit)}: ${gap}.`,
      about,
    ),
    unsplit > 0 && notice(
      "recorded_total",
      `The recorded cost_usd stands for ${some(unsplit)}, since a total may hold more ` +
        "than the model. If it is the model's cost alone, reprice it with " +
        `${option("column", "cost_model=cost_usd")}.`,
      about,
    ),
    overpriced > 0 && notice(
      "no_cache_price",
      `${quote(model)} has no cache_read price, so its cached tokens are billed as other input, ` +
        "and no saving is claimed against it.",
      about,
    ),
  ].filter((warning) => warning !== false);
  const expired = price && isExpired(price, prices);
  const match = found?.match ?? null;
  return {
    use: {
      system,
      model,
      price,
      match,
      expired,
      priced,
      recorded,
      unpriced,
      charged: [...charged.values()],
    },
    warnings: [...priced > 0 ? warnings : [], ...more],
  };
}

function chargedRates(price: ModelPrice, usage: Usage): PriceUse["charged"] {
  const factor = serviceFactor(price, usage) || 1;
  return (usage.calls?.length ? usage.calls : [usage]).map(({ inputTokens }) => ({
    input: factor * rateAt(price.input, inputTokens ?? 0),
    output: factor * rateAt(price.output, inputTokens ?? 0),
  }));
}

function whyUnpriced(model: string, price: ModelPrice | null, usage: Counts): string {
  if (!price) return `${quote(model)} has no price`;
  if (Number.isNaN(serviceFactor(price, usage))) {
    return `its price has no service_tiers entry for ${quote(usage.serviceTier)}`;
  }
  const isCounted = usage.inputTokens > 0 && usage.outputTokens >= 0;
  return usage.unaccounted ??
    (isCounted
      ? "its tokens are a sum of calls, some of which may have had the long-context price"
      : "a token count is blank or 0");
}
