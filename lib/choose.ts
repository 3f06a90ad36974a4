// The public API for choosing among candidates.
export { loadPrices, type PriceOptions } from "./formats/prices.ts";
export {
  callCost,
  type ModelPrice,
  modelsByPrice,
  type Prices,
  type Usage,
} from "./trials/token_prices.ts";
export { priceTrials } from "./trials/token_prices_trials.ts";
export { normalizeUsage } from "./trials/token_prices_usage.ts";
