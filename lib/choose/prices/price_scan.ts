import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { checkOptions, optionNames } from "../../core/options.ts";
import { orNull, type Result } from "../../core/result.ts";
import {
  expiryWarnings,
  FRESH_DAYS,
  isExpired,
  type ModelPrice,
  type Prices,
  rateAt,
  usageCost,
} from "../../models/price.ts";
import { sum } from "../../stats/descriptive.ts";
import { measureVolume, type Volume, type VolumeOptions } from "./volume.ts";

/** Options for `scanPrices`. */
export interface PriceScanOptions extends VolumeOptions {
  /** From `loadPrices`. */
  prices: Prices;
}

/** One model at the volume. Rates are dollars per million tokens, for a short prompt. */
export interface PriceScanRow {
  model: string;
  provider: string;
  input: number;
  output: number;
  perCall: number;
  cost: number;
  /** As a share of today's cost; `null` when no model in use was named. */
  saving: number | null;
  /** A price says nothing of quality. */
  quality: "unverified";
  priceDate: string;
  /** The last day on which the comparison holds, by the older of its two prices. */
  expires: string;
  expired: boolean;
}

/** The result of `scanPrices`. */
export interface PriceScanResult extends
  Result<
    "prices",
    { priceDate: string; current: string | null },
    Volume["counts"] & { models: number; tooSmall: number },
    PriceScanRow
  > {
  /** Always true: only the gate decides. */
  exploratory: true;
  /** What the volume costs now, at the table's prices. */
  currentCost: number | null;
}

/**
 * The models that would cost less at the same volume, the cheapest first. The volume comes from
 * trials or from token counts. With no model in use, it lists them all.
 *
 * ```ts
 * import { loadPrices, scanPrices } from "@parity-kit/parity";
 *
 * const prices = await loadPrices();
 * const { rows } = scanPrices({ prices, model: "gpt-5", inputTokens: 2000, outputTokens: 300 });
 * console.log(rows[0].model, rows[0].quality);
 * ```
 */
export function scanPrices(options: PriceScanOptions): PriceScanResult {
  const { prices } = checkOptions(
    "scanPrices",
    options,
    optionNames<PriceScanOptions>()(
      "prices",
      "trials",
      "range",
      "incumbent",
      "model",
      "inputTokens",
      "cachedTokens",
      "outputTokens",
      "calls",
    ),
  );
  const { current, used, bands, counts, warnings } = measureVolume(prices, options);
  const costAt = (price: (band: Volume["bands"][0]) => ModelPrice): number =>
    sum(bands.map((band) => band.calls * (usageCost(price(band), band.usage) ?? NaN)));
  const currentCost = current === null ? null : costAt((band) => band.price!);

  const fitting = prices.models.filter((price) => !(counts.longestInput > price.contextWindow!));
  const listed = fitting.map((price) => ({ price, cost: costAt(() => price) }))
    .filter(({ price, cost }) => cost > 0 || (cost === 0 && price.provider === "user"))
    .filter(({ cost }) => cost < (currentCost ?? Infinity) * (1 - 1e-9))
    .sort((a, b) => a.cost - b.cost);
  const rows = listed.map(({ price, cost }): PriceScanRow => {
    const [date] = [price, ...used].map(({ date }) => date).sort();
    return {
      model: price.id,
      provider: price.provider,
      input: rateAt(price.input, 0),
      output: rateAt(price.output, 0),
      perCall: price.perCall,
      cost,
      saving: currentCost === null ? null : orNull(1 - cost / currentCost),
      quality: "unverified",
      priceDate: date,
      expires: new Date(Date.parse(date) + FRESH_DAYS * 86_400_000).toISOString().slice(0, 10),
      expired: isExpired({ date }, prices),
    };
  });
  if (counts.uncounted > 0) {
    warnings.push(
      notice(
        "uncounted_calls",
        `Left out of the volume: ${count(counts.uncounted, "call")} with no token counts.`,
      ),
    );
  }
  return {
    kind: "prices",
    exploratory: true,
    settings: { priceDate: prices.day, current },
    denominators: {
      ...counts,
      models: fitting.length,
      tooSmall: prices.models.length - fitting.length,
    },
    currentCost,
    rows,
    ...warned([
      ...new Set(warnings),
      ...expiryWarnings([...used, ...listed.map(({ price }) => price)], prices),
    ]),
  };
}
