import type { Notice } from "../../core/notice.ts";
import { loadPrices } from "../../formats/prices.ts";
import { isSameModel } from "../../models/identity.ts";
import { expiryWarnings, type ModelPrice, type Prices, usageCost } from "../../models/price.ts";
import { priceFields } from "../../models/price_schema.ts";
import type { Reply } from "../calls/call.ts";
import type { SystemSpec } from "../plan/system_schema.ts";

/** What one system or model charges. */
export interface Pricing {
  price: ModelPrice | undefined;
  warnings: Notice[];
  /** The dollars of a reply; `null` if they are unknown. */
  cost(reply: Pick<Reply, "usage" | "costUsd" | "model">): number | null;
}

/** Finds what a system charges. The price table is loaded when the first one needs it. */
export type PriceList = (
  spec: Pick<SystemSpec, "model" | "price" | "cost_per_call" | "recorded">,
) => Promise<Pricing>;

/** Prices from the run file, then from its price file, then the built-in ones. */
export function priceList(priceFile?: string): PriceList {
  let loading: Promise<Prices> | undefined;
  return async ({ model, price: own, cost_per_call: perCall, recorded }) => {
    if (own || perCall !== undefined) {
      const price: ModelPrice = {
        ...{ id: "", provider: "user", source: "the run file", date: "", input: 0, output: 0 },
        ...priceFields(own ?? {}),
        perCall: perCall ?? 0,
      };
      return { price, warnings: [], cost: (reply) => replyCost(reply, price) };
    }
    if (model === undefined && !recorded) {
      return { price: undefined, warnings: [], cost: (reply) => replyCost(reply, undefined) };
    }
    const prices = await (loading ??= loadPrices({ priceFile }));
    const found = model === undefined ? null : prices.find(model);
    const byAnswerer = new Map<string, ModelPrice | undefined>();
    // After a fallback, it is the model that answered that is billed.
    const priceOf = (answerer?: string): ModelPrice | undefined => {
      if (answerer === undefined || found?.isOwn || (model && !found)) return found?.price;
      if (!byAnswerer.has(answerer)) {
        const listed = prices.find(found ? `${found.price.provider}/${answerer}` : answerer);
        byAnswerer.set(
          answerer,
          (listed ?? (model && isSameModel(answerer, model) ? found : null))?.price,
        );
      }
      return byAnswerer.get(answerer);
    };
    return {
      price: found?.price,
      warnings: expiryWarnings(found ? [found.price] : [], prices),
      cost: (reply) => replyCost(reply, priceOf(reply.model)),
    };
  };
}

/**
 * What the system or its provider says it cost, or else the price. A zero beside tokens says
 * nothing.
 */
function replyCost(
  { costUsd, usage = {} }: Pick<Reply, "usage" | "costUsd">,
  price?: ModelPrice,
): number | null {
  const hasTokens = usage.inputTokens! > 0 || usage.outputTokens! > 0 ||
    usage.unaccounted !== undefined;
  const stated = costUsd === 0 && hasTokens ? undefined : costUsd;
  return stated ?? usage.billedUsd ?? (price ? usageCost(price, usage) : null);
}
