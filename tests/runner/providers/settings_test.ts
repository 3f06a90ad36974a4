import { deepStrictEqual, equal } from "node:assert/strict";
import { has } from "../../support.ts";
import { oneCall } from "../one_call.ts";
import { WIRE_MODELS } from "../support.ts";

const codes = ({ notices }) => notices.map(({ code }) => code);

Deno.test("an effort that is sent as another, or not at all, is said once", async () => {
  const changed = [
    ["google/gemini-3-pro-preview", { reasoning: "max" }, 'is sent as "high"'],
    ["google/gemini-3-pro-preview", { reasoning: "none" }, 'is sent as "low"'],
    ["openai/gpt-4o", { reasoning: "high" }, "is not sent"],
    ["vllm/llama-test", { reasoning: "low", options: { reasoningEffort: "high" } }, 'as "high"'],
  ];
  for (const [model, settings, words] of changed) {
    const result = await oneCall([model], "yes", settings);
    deepStrictEqual(codes(result), ["effort_not_sent"], result.warnings.join());
    has(result.warnings[0], words);
    equal(result.requests.length, 1);
  }
});

Deno.test("an effort that is sent as written, by name or as a budget, raises nothing", async () => {
  const models = ["openai/gpt-5-mini", "anthropic/claude-sonnet-4-5", "google/gemini-2.5-flash"];
  for (const model of [...models, "google/gemini-3-pro-preview", "vllm/llama-test"]) {
    deepStrictEqual((await oneCall([model], "yes", { reasoning: "low" })).warnings, [], model);
  }
});

Deno.test("an option that the SDK does not know is named, at any depth", async () => {
  const dropped = [
    ["responses", { top_p: 0.5, strictJsonSchema: true, metadata: { team: "a" } }, "top_p"],
    ["chat", { seed: 1, parallelToolCalls: true, logitBias: { 7: 1 } }, "seed"],
    ["anthropic", { thinking: { type: "enabled", budget_tokens: 2000 } }, "thinking.budget_tokens"],
    ["google", { thinkingConfig: { thinkingBudget: 0, level: "low" } }, "thinkingConfig.level"],
  ];
  for (const [wire, options, path] of dropped) {
    const { notices } = await oneCall(WIRE_MODELS[wire], "yes", { options });
    const named = notices.filter(({ code }) => code === "option_not_sent");
    deepStrictEqual(named.map(({ values }) => values.path), [path]);
  }
});

Deno.test("a compatible server gets any option, whatever its label", async () => {
  for (const label of ["vllm", "my-host", "llama.cpp"]) {
    const options = { top_k: 5, chat_template_kwargs: { enable_thinking: false } };
    const { warnings, requests: [{ body }] } = await oneCall([`${label}/m`], "yes", { options });
    deepStrictEqual([warnings, body.top_k, body.chat_template_kwargs], [
      [],
      5,
      options.chat_template_kwargs,
    ]);
  }
});

Deno.test("a service tier that was never sent does not lower the cost", async () => {
  const price = { input: 1, output: 2, service_tiers: { flex: 0.5 } };
  const cost = async (options) =>
    (await oneCall(WIRE_MODELS.responses, "yes", { options, price })).row.cost_usd;
  equal(await cost({ serviceTier: "flex" }), "0.00006");
  equal(await cost({ service_tier: "flex" }), "0.00012");
});
