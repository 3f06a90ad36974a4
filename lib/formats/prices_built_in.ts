import {
  calcPrice,
  findProvider,
  type ModelInfo,
  type Provider,
  waitForUpdate,
} from "@pydantic/genai-prices";
import type { ModelPrice, Prices, Rate } from "../trials/token_prices.ts";

/** The package ships no date of its own, so its release stands for one. */
export const BUILT_IN = { source: "genai-prices 0.1.13", date: "2026-10-15" };

/** Those who make the models. Resellers and clouds are found by name, as in `groq/…`. */
const MAKERS = [
  "openai",
  "anthropic",
  "google",
  "mistral",
  "deepseek",
  "x-ai",
  "moonshotai",
  "cohere",
  "minimax",
  "zhipuai",
];

/** The table has no field for what a model does, so ids tell which take no ordinary chat call. */
const NOT_FOR_CHAT = new RegExp(
  "ft[:-]|embed|rerank|moderation|guard|tts|audio|realtime|live|transcribe|whisper|voxtral|ocr|" +
    "image|vision|search|computer-use|^(text-)?(ada|babbage|curie|davinci)",
);

/** The package's prices on a day. It is never refreshed over the network. */
export async function builtInPrices(
  day: string,
  offeredBy: readonly string[] = MAKERS,
): Promise<Omit<Prices, "day"> & { providers: string[] }> {
  const providers = await waitForUpdate() ?? [];
  const models = providers.filter(({ id }) => offeredBy.includes(id)).flatMap((provider) =>
    provider.models
      .filter(({ id, deprecated }) => !deprecated && !NOT_FOR_CHAT.test(id))
      .filter(({ id }) => offeredBy !== MAKERS || isMadeBy(id, provider))
      .flatMap((model) => priceOn(day, model, provider) ?? [])
  );
  const find: Prices["find"] = (name) => {
    const [, prefix, rest] = name.match(/^([^/:]+)[/:](?:(?:chat|messages|responses):)?(.+)$/) ??
      [];
    const providerId = prefix && findProvider({ providerId: prefix })?.id;
    const model = providerId ? rest : name;
    const found = calcPrice({}, model, { providerId });
    const price = found && priceOn(day, found.model, found.provider);
    if (!price) return null;
    const match = price.id.toLowerCase() === model.toLowerCase() ? "exact" : "loose";
    return { price, match, isOwn: false };
  };
  return { models, find, providers: providers.map(({ id }) => id) };
}

function isMadeBy(modelId: string, provider: Provider): boolean {
  return (findProvider({ modelId }) ?? provider).id === provider.id;
}

/** The last price to start by that day. Of prices by time of day it takes the dearest. */
function priceOn(day: string, model: ModelInfo, provider: Provider): ModelPrice | null {
  const periods = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  const start = periods.findLastIndex(({ constraint }) =>
    !constraint || (constraint.type === "start_date" && constraint.start_date <= day)
  );
  const base = (rate: Rate = 0): number => typeof rate === "number" ? rate : rate.base;
  const [{ prices }] = periods
    .filter(({ constraint }, i) =>
      i === Math.max(0, start) || (i > start && constraint?.type === "time_of_date")
    )
    .sort((a, b) => base(b.prices.input_mtok) - base(a.prices.input_mtok));
  if (prices.input_mtok === undefined || prices.output_mtok === undefined) return null;
  return {
    id: model.id,
    provider: provider.id,
    ...BUILT_IN,
    input: prices.input_mtok,
    output: prices.output_mtok,
    cacheRead: prices.cache_read_mtok,
    cacheWrite: prices.cache_write_mtok,
    cacheWrite1h: prices.cache_write_1h_mtok,
    perCall: base(prices.requests_kcount) / 1000,
    contextWindow: model.context_window,
  };
}
