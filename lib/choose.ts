// The public API for choosing among candidates.
export { loadPrices, type PriceOptions } from "./formats/prices.ts";
export { callCost, type ModelPrice, type Prices, type Usage } from "./trials/token_prices.ts";
export { priceTrials } from "./trials/token_prices_trials.ts";
export { normalizeUsage } from "./trials/token_prices_usage.ts";
export { type PriceScanOptions, type PriceScanResult, scanPrices } from "./selection/price_scan.ts";

export { rank, type RankOptions, type RankResult } from "./selection/rank.ts";

export { readRequests } from "./formats/read_requests.ts";
export {
  promptCache,
  type PromptCacheOptions,
  type PromptCacheResult,
} from "./selection/prompt_cache.ts";
export { type RequestLog, type RequestOptions, requestsFrom } from "./selection/request_log.ts";

export { policyJson, readPolicy } from "./formats/policy_file.ts";
export { route, type RouteOptions, type RouteResult } from "./selection/route.ts";
export { applyPolicy, type RoutePolicy } from "./selection/route_policy.ts";
export { type RoutedOptions, routedTrials } from "./selection/routed_trials.ts";
