import { deepEqual, equal, ok } from "node:assert/strict";
import { loadPrices } from "../../lib/formats/prices.ts";
import { scanPrices } from "../../lib/choose/prices/price_scan.ts";
import { wordPriceScan } from "../../lib/views/prices/words.ts";
import { has, near, refuses } from "../support.ts";
import { field } from "./support.ts";

const prices = await loadPrices({ priceDate: "2026-11-14" });
const rowOf = (result, model) => result.rows.find((row) => row.model === model);

Deno.test("the scan lists only cheaper models, each with quality unverified", () => {
  const result = scanPrices({ prices, model: "gpt-5", inputTokens: 2000, outputTokens: 100 });
  near(result.currentCost, 2 * 1.25 + 0.1 * 10);
  near(rowOf(result, "gpt-5-mini").saving, 0.8);
  ok(result.rows.every((row) => row.cost > 0 && row.cost < 3.5 && row.quality === "unverified"));
  has(wordPriceScan(result).headline, "quality unverified");
});

Deno.test("a comparison holds for 30 days and has expired on the next", async () => {
  const later = await loadPrices({ priceDate: "2026-11-15" });
  const [fresh, stale] = [prices, later].map((prices) => scanPrices({ prices, model: "gpt-5" }));
  deepEqual([fresh.rows[0].expired, fresh.rows[0].expires, fresh.warnings], [
    false,
    "2026-11-14",
    [],
  ]);
  ok(stale.rows.every((row) => row.expired));
  has(wordPriceScan(stale).headline, "expired");
});

Deno.test("the volume of trials keeps each call's price tier, and leaves out what it cannot use", () => {
  const inputs = [100_000, 300_000, null, 900_000];
  const trials = field(4, {
    "claude-opus-4-1-20250805": (i) => ({ input_tokens: inputs[i], output_tokens: 0 }),
  }, { of: (i) => ({ partition: i === 3 ? "holdout" : "development" }) });
  const result = scanPrices({ prices, trials });
  near(rowOf(result, "gemini-2.5-pro").cost, 0.1 * 1.25 + 0.3 * 2.5);
  equal(rowOf(result, "claude-haiku-4-5"), undefined);
  has(result.warnings.join(), "1 call with no token counts");
  near(scanPrices({ prices, trials, calls: 20 }).currentCost, 10 * result.currentCost);
});

Deno.test("a model in use that has no price is refused, never taken as free", () =>
  refuses(
    () => scanPrices({ prices, model: "gtp-5-mini" }),
    "unknown_cost",
    "no price",
    '"gpt-5-mini"',
  ));
