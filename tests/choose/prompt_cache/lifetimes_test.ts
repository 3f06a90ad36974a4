import { deepStrictEqual } from "node:assert/strict";
import { promptCache } from "../../../lib/choose/prompt_cache/prompt_cache.ts";
import { requestsFrom } from "../../../lib/choose/prompt_cache/request_log.ts";
import { loadPrices } from "../../../lib/formats/prices.ts";
import { folder } from "../../support.ts";

/** The lifetimes tried, and the warnings, for one prompt that is sent ten times. */
async function offered(model, minutesApart, options = {}) {
  const requests = Array.from({ length: 10 }, (_, i) => (
    { timestamp: new Date(i * minutesApart * 60_000).toISOString(), hash_ids: [1, 2] }
  ));
  const prices = await loadPrices({ priceDate: "2026-10-20", ...options });
  const { configurations, notices } = promptCache(requestsFrom(requests, { blockTokens: 1000 }), {
    prices,
    models: [model],
  });
  const lifetimes = new Set(configurations.flatMap((one) => one.lifetimeMinutes ?? []));
  return [...lifetimes, ...notices.map(({ code }) => code)];
}

// The lifetimes are those of promptCacheRetention and promptCacheOptions in @ai-sdk/openai's docs.
Deno.test("each OpenAI model is offered only the lifetimes that it takes", async () => {
  deepStrictEqual(await offered("gpt-5.4", 1), [5, 1440]);
  deepStrictEqual(await offered("gpt-5.5", 1), [1440]);
  deepStrictEqual(await offered("gpt-5.6-terra", 1), [30]);
});

Deno.test("the 12-hour cache is named where it would help, and tried once it has a price", async () => {
  deepStrictEqual(await offered("gpt-5.6-terra", 120), [30, "lifetime_unpriced"]);
  await using place = await folder({
    "prices.yaml": JSON.stringify({
      date: "2026-10-20",
      models: {
        "gpt-5.6-terra": {
          input: 2,
          output: 12,
          cache_read: 0.2,
          cache_write: 5,
          cache_minutes: 720,
        },
      },
    }),
  });
  const priceFile = place.path("prices.yaml");
  deepStrictEqual(await offered("gpt-5.6-terra", 120, { priceFile }), [720]);
});
