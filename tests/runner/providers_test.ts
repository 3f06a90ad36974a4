import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { acceptedTaskCost } from "../../lib/analysis/cost/accepted_task_cost.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { run } from "../../lib/runner/mod.ts";
import { has, near } from "../support.ts";
import { oneCall } from "./one_call.ts";
import { project, providerServer, questionOf, questions, WIRE_MODELS } from "./support.ts";

const SCHEMA = {
  type: "object",
  properties: { answer: { type: "string" } },
  required: ["answer"],
  additionalProperties: false,
};

for (const [wire, model] of Object.entries(WIRE_MODELS)) {
  Deno.test(`${wire}: each kind of output gets its status, is billed and is never retried`, async () => {
    const answers = [
      '{"answer":"yes"}',
      '{"answer":"no"}',
      "  ",
      '{"answer":',
      '{"answer":7}',
      { ending: "refusal" },
      { ending: "blocked" },
      { text: '{"answer":"yes"}', ending: "length" },
    ];
    await using server = providerServer((request) => answers[questionOf(request) - 1]);
    await using place = await project({
      systems: { one: { ...server.model(...model), prompt: "Be brief.", output_schema: SCHEMA } },
      checks: { right: { type: "exact", field: "answer" } },
    }, questions(8));
    await run(place.file);
    const rows = place.trials();
    deepStrictEqual(rows.map((row) => `${row.status} ${row.score}`), [
      ...["ok 1", "ok 0", "empty 0", "schema_invalid 0", "schema_invalid 0"],
      ...["refused 0", "refused 0", "truncated 0"],
    ]);
    equal(server.requests.length, 8);
    for (const row of rows.slice(0, 6)) near(Number(row.cost_usd), (100 * 1 + 10 * 2) / 1e6);
    equal(rows[0].model_used, model[0].split("/")[1]);
    deepStrictEqual([rows[0].input_tokens, rows[0].output_tokens], ["100", "10"]);
    has(rows[0].response_id, /^response-\d$/);
    ok(Number(rows[0].latency_ms) >= 0 && Date.parse(rows[0].timestamp) > 0);
    has(JSON.stringify(server.requests[0].body), "Be brief.", '"required":["answer"]');
  });

  Deno.test(`${wire}: 429, 5xx, broken JSON and a dropped connection are retried, a row each`, async () => {
    const faults = [{ status: 429 }, { status: 503 }, { raw: '{"id": "cut o' }, { drop: true }];
    await using server = providerServer((_, n) => faults[n - 1] ?? "yes");
    await using place = await project({
      systems: { one: server.model(...model) },
      retry: { max_attempts: 5 },
    });
    await run(place.file);
    const rows = place.trials();
    deepStrictEqual(rows.map((row) => row.attempt), ["1", "2", "3", "4", "5"]);
    has(
      rows.map((row) => row.status).join(" "),
      /^rate_limit provider_error provider_error (provider|connection)_error ok$/,
    );
    // What was turned away is free; what broke on its way back may have been billed.
    deepStrictEqual(rows.map((row) => row.cost_usd), ["0", "0", "", "", "0.00012"]);
    equal((await readTrials(place.path("out/run/trials.csv"))).numRows(), 5);
  });

  Deno.test(`${wire}: a hang is a timeout, of unknown cost`, async () => {
    await using server = providerServer(() => ({ hang: true }));
    await using place = await project({
      systems: { one: server.model(...model) },
      retry: { timeout_seconds: 0.05, max_attempts: 2 },
    });
    const result = await run(place.file);
    deepStrictEqual(place.trials().map((row) => [row.status, row.score, row.cost_usd]), [
      ["timeout", "", ""],
      ["timeout", "", ""],
    ]);
    deepStrictEqual([result.rows[0].excluded, result.rows[0].meanScore, result.bill.unpriced], [
      1,
      null,
      2,
    ]);
  });

  Deno.test(`${wire}: 401 stops the run, scores nothing and uses up no attempt`, async () => {
    let isFixed = false;
    await using server = providerServer((_, n) => n <= 2 || isFixed ? "yes" : { status: 401 });
    await using place = await project(
      { systems: { one: server.model(...model) }, concurrency: 1 },
      questions(9),
    );
    const { bill } = await run(place.file);
    has(bill.stopped.message, "system one was not authorised", "HTTP 401");
    deepStrictEqual([server.requests.length, place.trials().length], [3, 2]);
    isFixed = true;
    await run(place.file);
    deepStrictEqual(place.trials().map((row) => row.attempt + row.status), Array(9).fill("1ok"));
  });

  Deno.test(`${wire}: tool results come from fixtures, and the steps add up`, async () => {
    await using server = providerServer(({ text }) =>
      text.includes("shipped on Monday") ? "yes" : { tool: ["order", { id: "A1", verbose: true }] }
    );
    const fixtures = [{ args: { id: "B2" }, result: "lost" }, {
      args: { id: "A1" },
      result: "shipped on Monday",
    }];
    await using place = await project({
      systems: { one: server.model(...model) },
      tools: { order: { description: "Looks up an order", fixtures } },
    });
    await run(place.file);
    const [row] = place.trials();
    deepStrictEqual([row.score, row.input_tokens, row.cost_usd], ["1", "200", "0.00024"]);
    has(server.requests[0].text, "Looks up an order");
    if (wire === "google") has(server.requests[1].text, "signed");
    await run(place.file);
    equal(server.requests.length, 2);
  });
}

Deno.test("an empty output that stopped for length is truncated, and billed", async () => {
  const usage = {
    input_tokens: 50,
    output_tokens: 16,
    output_tokens_details: { reasoning_tokens: 16 },
  };
  const { row } = await oneCall(WIRE_MODELS.responses, { ending: "length", usage });
  deepStrictEqual([row.status, row.score, row.cost_usd], ["truncated", "0", "0.000082"]);
});

Deno.test("cache reads cost the same however a provider counts them", async () => {
  const price = { input: 1, cache_read: 0.1, output: 0 };
  const usages = {
    chat: {
      prompt_tokens: 1000,
      completion_tokens: 0,
      prompt_tokens_details: { cached_tokens: 800 },
    },
    responses: {
      input_tokens: 1000,
      output_tokens: 0,
      input_tokens_details: { cached_tokens: 800 },
    },
    anthropic: { input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 0 },
    google: { promptTokenCount: 1000, cachedContentTokenCount: 800 },
  };
  for (const [wire, usage] of Object.entries(usages)) {
    const { row } = await oneCall(WIRE_MODELS[wire], { text: "yes", usage }, { price });
    deepStrictEqual(
      [row.input_tokens, row.cached_tokens, row.cost_usd],
      ["1000", "800", "0.00028"],
      wire,
    );
  }
});

Deno.test("reasoning is billed once, as output", async () => {
  const usages = {
    chat: {
      prompt_tokens: 1,
      completion_tokens: 120,
      completion_tokens_details: { reasoning_tokens: 100 },
    },
    google: { promptTokenCount: 1, candidatesTokenCount: 20, thoughtsTokenCount: 100 },
  };
  for (const [wire, usage] of Object.entries(usages)) {
    const { row } = await oneCall(WIRE_MODELS[wire], { text: "yes", usage }, {
      price: { input: 0, output: 1 },
    });
    deepStrictEqual([row.output_tokens, row.cost_usd], ["120", "0.00012"], wire);
  }
});

Deno.test("cache writes are priced by how long they live", async () => {
  const price = { input: 3, cache_write: 3.75, cache_write_1h: 6, output: 15 };
  for (const [hour, cost] of [[0, "0.375"], [100_000, "0.6"]]) {
    const usage = {
      input_tokens: 0,
      output_tokens: 0,
      cache_creation_input_tokens: 100_000,
      cache_creation: {
        ephemeral_5m_input_tokens: 100_000 - hour,
        ephemeral_1h_input_tokens: hour,
      },
    };
    const { row } = await oneCall(WIRE_MODELS.anthropic, { text: "yes", usage }, { price });
    deepStrictEqual([row.input_tokens, row.cache_write_tokens, row.cost_usd], [
      "100000",
      "100000",
      cost,
    ]);
  }
});

Deno.test("a replayed call spends nothing now, and keeps its cost", async () => {
  await using server = providerServer(() => ({
    text: "yes",
    usage: { input_tokens: 10_000, output_tokens: 0 },
  }));
  await using place = await project({ systems: { one: server.model("openai/gpt-test") } });
  near((await run(place.file)).bill.spent, 0.01);
  const { bill, file } = await run(place.file);
  deepStrictEqual([bill.spent, bill.calls, bill.reused, bill.reusedCost], [0, 0, 1, 0.01]);
  near(acceptedTaskCost(await readTrials(file)).rows[0].costPerAccepted, 0.01);
});

Deno.test("no price, or no usage, is an unknown cost and never 0", async () => {
  equal((await oneCall(["vllm/gpt-4o"], "yes", { price: undefined })).row.cost_usd, "");
  equal((await oneCall(WIRE_MODELS.chat, { text: "yes", usage: null })).row.cost_usd, "");
  equal(
    (await oneCall(WIRE_MODELS.chat, "yes", { price: { input: 0, output: 0 } })).row.cost_usd,
    "0",
  );
});

Deno.test("after a fallback, the model that answered is recorded and priced", async () => {
  // List prices per million tokens: gpt-4o-mini $0.15 and $0.60, gpt-4o $2.50 and $10.
  const asked = await oneCall(["openai/gpt-4o-mini"], "yes", { price: undefined });
  near(Number(asked.row.cost_usd), (100 * 0.15 + 10 * 0.6) / 1e6);
  const other = await oneCall(["openai/gpt-4o-mini"], { text: "yes", model: "gpt-4o" }, {
    price: undefined,
  });
  equal(other.row.model_used, "gpt-4o");
  near(Number(other.row.cost_usd), (100 * 2.5 + 10 * 10) / 1e6);
});

Deno.test("reasoning effort and the output limit reach each provider", async () => {
  const sent = async (model, more) =>
    (await oneCall([model, more], "yes", { reasoning: "low", max_output_tokens: 900 })).requests[0]
      .body;
  const openai = await sent("openai/gpt-5-mini");
  deepStrictEqual([openai.reasoning.effort, openai.max_output_tokens, openai.store], [
    "low",
    900,
    false,
  ]);
  equal((await sent("vllm/llama-test")).reasoning_effort, "low");
  equal((await sent("anthropic/claude-sonnet-4-5")).thinking.type, "enabled");
  ok((await sent("google/gemini-2.5-flash")).generationConfig.thinkingConfig.thinkingBudget > 0);
});

Deno.test("a setting that the model does not take is reported", async () => {
  const { warnings } = await oneCall(["openai/gpt-5-mini"], "yes", { temperature: 0.5 });
  has(warnings.join(), "temperature is not supported");
});

Deno.test("a tool loop ends at max_steps, and a call with no fixture is reported", async () => {
  await using server = providerServer(() => ({ tool: ["order", { id: "Z9" }] }));
  await using place = await project({
    systems: { one: server.model("openai/gpt-test", { max_steps: 3 }) },
    tools: { order: { fixtures: [{ args: { id: "A1" }, result: "here" }] } },
  });
  const { warnings } = await run(place.file);
  deepStrictEqual([place.trials()[0].status, server.requests.length], ["truncated", 3]);
  has(warnings.join(), "matched no fixture");
});

Deno.test("a case's own fixture comes first, and all steps share one trial's attempts", async () => {
  await using server = providerServer(({ text }, n) =>
    n === 1 || text.includes("its own") ? { status: 500 } : { tool: ["order", {}] }
  );
  await using place = await project(
    {
      systems: { one: server.model("openai/gpt-test") },
      tools: { order: { fixtures: [{ result: "shared" }] } },
    },
    questions(1, () => ({ fixtures: JSON.stringify({ order: [{ result: "its own" }] }) })),
  );
  await run(place.file);
  deepStrictEqual(place.trials().map((row) => [row.status, row.cost_usd]), [
    ["provider_error", "0"],
    ["provider_error", "0"],
    ["provider_error", "0.00012"],
  ]);
});

Deno.test("response ids that are too short to be unique are not written", async () => {
  equal(
    (await oneCall(WIRE_MODELS.compatible, { text: "yes", id: "chatcmpl-417" })).row.response_id,
    undefined,
  );
});
