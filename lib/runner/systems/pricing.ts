import { quote } from "../../core/error.ts";
import { loadPrices } from "../../formats/prices.ts";
import {
  expiryWarnings,
  type ModelPrice,
  type PriceMatch,
  type Prices,
  type Rate,
  usageCost,
} from "../../trials/token_prices.ts";
import type { Reply } from "../calls/call.ts";
import type { SystemSpec } from "../plan/system_schema.ts";

/** What one system or model charges. */
export interface Tariff {
  price: ModelPrice | undefined;
  warnings: string[];
  /** The dollars of a reply; `null` if they are unknown. */
  cost(reply: Pick<Reply, "usage" | "costUsd" | "model">): number | null;
}

/** Finds tariffs. The price table is loaded when the first one needs it. */
export type PriceList = (
  spec: Pick<SystemSpec, "model" | "price" | "cost_per_call" | "recorded">,
) => Promise<Tariff>;

/** Prices from the run file, then from its price file, then the built-in ones. */
export function priceList(priceFile?: string): PriceList {
  let loading: Promise<Prices> | undefined;
  return async ({ model, price: own, cost_per_call: perCall, recorded }) => {
    if (own || perCall !== undefined || (model === undefined && !recorded)) {
      const price = own || perCall !== undefined ? ownPrice(own, perCall) : undefined;
      const cost: Tariff["cost"] = ({ costUsd, usage = {} }) =>
        costUsd ?? (price ? usageCost(price, usage) : null);
      return { price, warnings: [], cost };
    }
    const prices = await (loading ??= loadPrices({ priceFile }));
    const found = model === undefined ? undefined : matchOf(prices, model);
    const byAnswerer = new Map<string, ModelPrice | undefined>();
    // After a fallback, it is the model that answered that is billed.
    const priceOf = (answerer?: string): ModelPrice | undefined => {
      if (answerer === undefined || found?.isOwn || (model && !found)) return found?.price;
      if (!byAnswerer.has(answerer)) {
        const name = found ? `${found.price.provider}/${answerer}` : answerer;
        byAnswerer.set(answerer, (prices.find(name) ?? found)?.price);
      }
      return byAnswerer.get(answerer);
    };
    const loose = found?.match === "loose" &&
      `${quote(model)} is priced as ${found.price.provider}/${found.price.id}, a loose match. If ` +
        "that is wrong, give it a price in the run file.";
    return {
      price: found?.price,
      warnings: [
        ...loose ? [loose] : [],
        ...expiryWarnings(found ? [found.price] : [], prices)
          .map((text) =>
            text.replace("with --price-file", "under price or prices in the run file")
          ),
      ],
      cost({ costUsd, usage = {}, model }) {
        const price = priceOf(model);
        return costUsd ?? (price ? usageCost(price, usage) : null);
      },
    };
  };
}

/** The most that a call within these token counts can cost, whatever its cache use and tier. */
export function dearestCost(price: ModelPrice, inputTokens: number, outputTokens: number): number {
  const most = (rate: Rate = 0): number =>
    typeof rate === "number" ? rate : Math.max(
      rate.base,
      ...rate.tiers.filter(({ start }) => inputTokens > start).map((tier) => tier.price),
    );
  const input = Math.max(...[price.input, price.cacheWrite, price.cacheWrite1h].map(most));
  return price.perCall + (inputTokens * input + outputTokens * most(price.output)) / 1e6;
}

/** What a vendor charges for a model says nothing of what it costs on the team's own server. */
function matchOf(prices: Prices, model: string): PriceMatch | undefined {
  const found = prices.find(model) ?? undefined;
  const isVendors = !model.includes("/") || model.startsWith(`${found?.price.provider}/`);
  return found?.isOwn || isVendors ? found : undefined;
}

function ownPrice(own: SystemSpec["price"], perCall = 0): ModelPrice {
  return {
    id: "",
    provider: "user",
    source: "the run file",
    date: "",
    input: own?.input ?? 0,
    output: own?.output ?? 0,
    cacheRead: own?.cache_read,
    cacheWrite: own?.cache_write,
    cacheWrite1h: own?.cache_write_1h,
    perCall,
  };
}
