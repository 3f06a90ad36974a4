import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import {
  acceptedTaskCost,
  callCost,
  loadPrices,
  normalizeUsage,
  priceTrials,
  rank,
  readTrials,
  show,
  trialsFrom,
} from "../../lib/mod.ts";
import { isSameModel, makerOrHost } from "../../lib/models/identity.ts";
import { BUILT_IN } from "../../lib/models/price.ts";
import { casesOf, decided } from "../gate/study.ts";
import { folder, has, near, pairedRows, parity, repeat, ROOT } from "../support.ts";

const fault = (...names) => join(ROOT, "tests/fixtures/faults", ...names);
const builtIn = await loadPrices({ priceDate: "2026-12-01" });
const own = await loadPrices({
  priceFile: fault("cache-field", "prices.yaml"),
  priceDate: "2027-01-02",
});
const spendOf = (trials, prices) => acceptedTaskCost(priceTrials(trials, prices)).rows[0].spend;
const spend = (row, prices = own) =>
  spendOf(trialsFrom([{ case_id: "a", system: "m", score: 1, ...row }]), prices);
const costs = (cases, of) =>
  trialsFrom(
    pairedRows(
      repeat(cases, [1, 1]),
      (i, system) => system === "incumbent" ? { cost_usd: 1 } : of(i),
    ),
  );

Deno.test("one model has one identity, whoever hosts it and however its date is written", () => {
  const same = [
    ["gpt-5", "azure/GPT-5-2025-08-07"],
    ["openai:chat:gpt-4.1", "gpt-4.1-2025-04-14"],
    ["claude-sonnet-4-5@20250929", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"],
    ["llama3:latest", "ollama/llama3"],
  ];
  const different = [["gpt-5", "gpt-5-mini"], ["llama3:8b", "llama3:70b"], [
    "gpt-4o-2024-05-13",
    "gpt-4o-2024-08-06",
  ]];
  deepEqual([same, different].map((pairs) => pairs.filter(([a, b]) => isSameModel(a, b))), [
    same,
    [],
  ]);
  deepEqual(["openai/gpt-5", "azure/gpt-5-mini", "local/mine"].map(makerOrHost), [
    "openai",
    "openai",
    "local",
  ]);
});

Deno.test("a saving allows for runaways up to a ceiling, which a cap sets and a dearer trial voids", () => {
  const trials = costs(200, () => ({ cost_usd: 0.5 }));
  const ratio = (options) => acceptedTaskCost(trials, options).ratios[0];
  // With no spread, the score bound lets a share t² / (n + t²) of tasks be at the ceiling.
  const hidden = 1.652547 ** 2 / (200 + 1.652547 ** 2);
  near(ratio().upper, 0.5 * (1 + 19 * hidden), 1e-5);
  near(ratio({ costCap: 1 }).upper, 0.5 * (1 + hidden), 1e-5);
  deepEqual([ratio().ceiling, ratio({ costCap: 0.4 }).upper], [10, null]);
  has(
    show(acceptedTaskCost(trials)).text,
    "50% cheaper (at least 37%, provided no task costs more than $10.00)",
  );
  has(show(rank(trials)).text, "provided no task costs more than $10.00");
  equal(acceptedTaskCost(costs(200, (i) => ({ cost_usd: i ? 0.1 : 30 }))).ratios[0].ceiling, 30);
});

Deno.test("the gate's claim names its ceiling, and a trial over the contract's cap voids the saving", async () => {
  has(
    (await decided({})).claim,
    "The observed saving per accepted task is 50%",
    "provided no task costs more than $20.00",
  );
  const contract = { production_test: { cost_cap: 1.5 }, task_banks: { core: { trials_each: 3 } } };
  const over = await decided(
    { contract },
    ({ isNew, n, trial }) => isNew && n === 0 && trial === 1 && { cost_usd: 2 },
  );
  equal(over.told, "pass shadow benefit");
});

Deno.test("a long-context tier is per call, and the rate that was charged is shown", async () => {
  const files = ["old.json", "new.json"].map((name) => fault("many-calls", name));
  const result = (await parity(["cost", ...files, "--prices", "--json"])).json();
  near(result.ratios[0].candidate, 0.425);
  near(result.ratios[0].ratio, 0.73, 0.005);
  deepEqual(result.prices[1].charged, [{ input: 1.25, output: 10 }]);
  const long = { system: "gemini-2.5-pro", input_tokens: 300_000, output_tokens: 0 };
  near(spend(long, builtIn), 0.75);
  equal(spend({ ...long, call_tokens: "[]" }, builtIn), null);
});

Deno.test("usage is reconciled with its total, and what does not add up is unknown", async () => {
  near(spendOf(await readTrials(fault("reasoning-apart", "t.jsonl")), own), 0.0415);
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 500,
    completion_tokens_details: { reasoning_tokens: 100 },
  };
  deepEqual(
    [1500, 1600, 1700].map((total_tokens) =>
      normalizeUsage({ ...usage, total_tokens }).outputTokens
    ),
    [500, 600, null],
  );
  equal(spend({ usage: { ...usage, total_tokens: 1700 } }), null);
  equal(spend({ usage: { ...usage, prompt_tokens_details: { audio_tokens: 900 } } }), null);
  equal(spend({ usage: { ...usage, server_tool_use: { web_search_requests: 2 } } }), null);
  near(
    spend({ usage: { ...usage, prompt_tokens_details: { audio_tokens: 0 }, queue_time: 0.2 } }),
    0.006,
  );
});

Deno.test("cached tokens are known under each vendor's and framework's name", async () => {
  near(spendOf(await readTrials(fault("cache-field", "t.jsonl")), own), 0.02);
  const shapes = [
    {
      prompt_tokens: 100_000,
      completion_tokens: 100,
      prompt_cache_hit_tokens: 90_000,
      prompt_cache_miss_tokens: 10_000,
    },
    { inputTokens: 100_000, outputTokens: 100, cachedInputTokens: 90_000 },
    { inputTokens: 10_000, outputTokens: 100, cacheReadInputTokens: 90_000, totalTokens: 100_100 },
    {
      inputTokens: { total: 100_000, noCache: 10_000, cacheRead: 90_000 },
      outputTokens: { total: 100 },
    },
    { promptTokenCount: 100_000, candidatesTokenCount: 100, cachedContentTokenCount: 90_000 },
  ];
  for (const usage of shapes) {
    near(spend({ usage }), 0.02, 1e-9, JSON.stringify(usage));
    near(callCost(own, "m", normalizeUsage(usage)), 0.02);
  }
});

Deno.test("a service tier has its own price or none, and a billed cost is taken", async () => {
  const flex = await readTrials(fault("service-tier", "t.jsonl"));
  equal(spendOf(flex, builtIn), null);
  await using dir = await folder({
    "p.yaml":
      "date: 2027-01-02\nmodels:\n  gpt-5-mini: { input: 0.25, output: 2, service_tiers: { flex: 0.5 } }",
  });
  near(spendOf(flex, await loadPrices({ priceFile: dir.path("p.yaml") })), 0.0225);
  near(
    spend(
      { system: "gpt-5", usage: { prompt_tokens: 10, completion_tokens: 5, cost: 0.7 } },
      builtIn,
    ),
    0.7,
  );
});

Deno.test("a zero is no price unless the system is declared free", async () => {
  const zeros = (more) => (i) => i % 5 < 3 ? { cost_usd: 0, ...more } : { cost_usd: 1 };
  const ratio = (of) => acceptedTaskCost(costs(200, of)).ratios[0].ratio;
  deepEqual([{ cached: true }, { input_tokens: 900 }, {}].map((more) => ratio(zeros(more))), [
    null,
    null,
    1,
  ]);
  equal(ratio(() => ({ cost_usd: 0 })), null);
  const free = priceTrials(
    costs(200, () => ({ cost_usd: 0, input_tokens: 900 })),
    await loadPrices({ perCall: { candidate: 0 } }),
  );
  equal(acceptedTaskCost(free).ratios[0].upper, 0);
  const cached = await decided(
    { cases: casesOf("c", 300) },
    ({ isNew, n }) => isNew && { cost_usd: 2, ...n % 5 < 3 && { cost_usd: 0, cached: true } },
  );
  equal(cached.told, "pass shadow benefit");
});

Deno.test("an incumbent's price with no cache rate supports no saving", async () => {
  await using dir = await folder({
    "p.yaml":
      "date: 2027-01-02\nmodels:\n  incumbent: { input: 2, output: 2 }\n  candidate: { input: 1, output: 1 }",
  });
  const rows = pairedRows(
    repeat(200, [1, 1]),
    () => ({ input_tokens: 1000, cached_tokens: 900, output_tokens: 10 }),
  );
  const [ratio] = acceptedTaskCost(
    priceTrials(trialsFrom(rows), await loadPrices({ priceFile: dir.path("p.yaml") })),
  ).ratios;
  has(ratio.reason, "cache_read");
  equal(ratio.upper, null);
});

Deno.test("grading is the study's spend, unless it runs in production", () => {
  const trials = trialsFrom(pairedRows(repeat(50, [1, 1]), (_, system) => {
    const cost_model = system === "incumbent" ? 1 : 0.1;
    return { cost_model, cost_grader: 0.8, cost_usd: cost_model + 0.8 };
  }));
  const result = acceptedTaskCost(trials);
  near(result.ratios[0].ratio, 0.1);
  near(result.rows[0].gradingSpend, 40);
  near(acceptedTaskCost(trials, { gradingInProduction: true }).ratios[0].ratio, 0.5);
});

Deno.test("one lookup knows a provider's other names, and no vendor's price for another host", async () => {
  deepEqual(
    ["xai/grok-4", "x-ai/grok-4", "xai:grok-4"].map((name) => builtIn.find(name)?.price.id),
    repeat(3, "grok-4-0709"),
  );
  deepEqual(["ollama/gpt-5", "openai-compatible/gpt-5"].map(builtIn.find), [null, null]);
  equal(builtIn.find("gpt-5").price.source, BUILT_IN.source);
  const { imports } = JSON.parse(await Deno.readTextFile(join(ROOT, "deno.json")));
  ok(
    imports["@pydantic/genai-prices"].endsWith(BUILT_IN.source.replace(" ", "@")),
    "update BUILT_IN with the package",
  );
});

Deno.test("usage in a list is priced only if the totals hold it at the rate of text", () => {
  const anthropic = (type) => ({
    input_tokens: 100,
    output_tokens: 10,
    iterations: [{ type, input_tokens: 100, output_tokens: 10 }],
  });
  const gemini = (modality) => ({
    promptTokenCount: 100,
    candidatesTokenCount: 10,
    promptTokensDetails: [{ modality, tokenCount: 100 }],
  });
  const plain = spend({ input_tokens: 100, output_tokens: 10 });
  for (const usage of [anthropic("message"), gemini("TEXT")]) {
    deepEqual([normalizeUsage(usage).inputTokens, spend({ usage })], [100, plain]);
  }
  for (const usage of [anthropic("compaction"), gemini("AUDIO")]) {
    deepEqual([normalizeUsage(usage).inputTokens, spend({ usage })], [null, null]);
  }
  const priority = { ...gemini("TEXT"), trafficType: "ON_DEMAND_PRIORITY" };
  deepEqual([normalizeUsage(priority).serviceTier, spend({ usage: priority })], ["priority", null]);
});

Deno.test("settings and counters beside the tokens leave the price alone", () => {
  const tokens = { input_tokens: 100, output_tokens: 10 };
  equal(
    spend({ ...tokens, max_reasoning_tokens: 900, thinking_budget_tokens: 900 }),
    spend(tokens),
  );
  equal(spend({ usage: { ...tokens, tool_calls: 2 } }), spend(tokens));
});

Deno.test("the command reads a nested service tier, as the library does", async () => {
  const row = { case_id: "a", system: "m", score: 1, input_tokens: 100, output_tokens: 10 };
  await using dir = await folder({
    "log.jsonl": JSON.stringify({ ...row, response: { service_tier: "priority" } }),
  });
  const prices = ["--price-file", fault("cache-field", "prices.yaml")];
  const { rows } = (await parity(["cost", dir.path("log.jsonl"), ...prices, "--json"])).json();
  equal(rows[0].spend, null);
});
