import { deepStrictEqual, equal } from "node:assert/strict";
import { hashJson } from "../../../lib/io/hash.ts";
import { run, screen } from "../../../lib/runner/mod.ts";
import { has, refuses } from "../../support.ts";
import { project, providerServer, questions, WIRE_MODELS } from "../support.ts";

const SCHEMA = { type: "object", properties: { id: { type: "string" } } };
const USER = { role: "user", content: "Where is it?" };
const ORDER = { name: "order", parameters: SCHEMA };
const CACHE = { type: "ephemeral", ttl: "1h" };

/** Replays one logged request, and returns the bodies that were sent. */
async function replay(wire, request, { system, spec, script } = {}) {
  await using server = providerServer(script);
  const [model, settings] = WIRE_MODELS[wire];
  await using place = await project(
    { systems: { one: server.model(model, { ...settings, ...system }) }, ...spec },
    questions(1, () => ({ input: JSON.stringify({ messages: [USER], ...request }) })),
  );
  const { warnings } = await run(place.file);
  const bodies = server.requests.map(({ body }) => body);
  const [, key] = (await place.read("out/run/journal.jsonl")).match(/"key":"(\w+)"/);
  return { body: bodies[0], bodies, warnings: warnings.join("\n"), key, url: server.url };
}

Deno.test("a logged Chat request is sent as it was", async () => {
  const requests = [
    {
      tools: [{ type: "function", function: { ...ORDER, strict: true } }],
      tool_choice: { type: "function", function: { name: "order" } },
      parallel_tool_calls: false,
      stop: ["END"],
    },
    { tools: [{ type: "function", function: ORDER }], tool_choice: "required" },
    { tools: [{ type: "function", function: ORDER }], tool_choice: "none" },
    { response_format: { type: "json_object" } },
    ...[true, false].map((strict) => ({
      response_format: { type: "json_schema", json_schema: { name: "id", schema: SCHEMA, strict } },
    })),
  ];
  for (const wire of ["chat", "compatible"]) {
    for (const request of requests) {
      const { body: { model: _, store: __, ...body }, warnings } = await replay(wire, request);
      deepStrictEqual([body, warnings], [{ messages: [USER], ...request }, ""]);
    }
  }
});

Deno.test("a logged Anthropic request keeps its tool choice and each cache breakpoint", async () => {
  const text = (text, cache_control) => ({
    type: "text",
    text,
    ...cache_control && { cache_control },
  });
  const request = {
    system: [text("The rules.", CACHE), text("Today is Monday.")],
    messages: [
      { role: "user", content: [text("A document.", CACHE), text("Where is it?")] },
      { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "order", input: {} }] },
      {
        role: "user",
        content: [{
          type: "tool_result",
          tool_use_id: "t1",
          content: "lost",
          cache_control: CACHE,
        }],
      },
    ],
    tools: [{ name: "order", input_schema: SCHEMA, cache_control: CACHE }],
    tool_choice: { type: "any", disable_parallel_tool_use: true },
  };
  const system = { max_output_tokens: 100 };
  const { body: { model: _, ...body }, warnings } = await replay("anthropic", request, { system });
  deepStrictEqual([body, warnings], [{ ...request, max_tokens: 100 }, ""]);

  const own = await replay("anthropic", request, { system: { prompt: "New rules." } });
  deepStrictEqual(own.body.system, [text("New rules.", CACHE)]);
  deepStrictEqual((await replay("anthropic", { cache_control: CACHE })).body.cache_control, CACHE);

  const other = await replay("chat", request);
  deepStrictEqual([other.body.tool_choice, other.body.parallel_tool_calls], ["required", false]);
  equal(other.body.messages[0].content, "The rules.\nToday is Monday.");
  has(other.warnings, "the logged cache_control cannot be sent");
});

Deno.test("what a replay cannot keep is listed, and history is never sent", async () => {
  const request = { temperature: 0.2, seed: 7, tool_choice: "required", history: 0, model: "x" };
  const { body, warnings } = await replay("compatible", request);
  deepStrictEqual(Object.keys(body), ["model", "messages"]);
  has(warnings, "1 logged request", "temperature", "seed", "tool_choice");
  const json = await replay("anthropic", { response_format: { type: "json_object" } });
  has(json.warnings, "responseFormat is not supported");
});

Deno.test("a system's own schema is strict, whatever the logged one was", async () => {
  const json_schema = { name: "old", schema: {}, strict: false };
  const { body } = await replay("compatible", { response_format: { json_schema } }, {
    system: { output_schema: SCHEMA },
  });
  deepStrictEqual(body.response_format.json_schema, {
    name: "response",
    schema: SCHEMA,
    strict: true,
  });
});

Deno.test("a forced tool is forced once, so that the loop can end", async () => {
  const { bodies } = await replay("compatible", { tools: [ORDER], tool_choice: "required" }, {
    spec: { tools: { order: { fixtures: [{ result: "lost" }] } } },
    script: (_, n) => n === 1 ? { tool: ["order", {}] } : "yes",
  });
  deepStrictEqual(bodies.map((body) => body.tool_choice), ["required", undefined]);
});

Deno.test("a request that is sent as before keeps its key in the journal, and no other does", async () => {
  // The key of version 1 journals.
  const earlierKey = (baseURL, schema) => {
    const messages = [{ role: "user", content: [{ type: "text", text: USER.content }] }];
    const tools = [{ type: "function", name: "order", inputSchema: SCHEMA }];
    const text = JSON.stringify({ messages, tools, schema });
    return hashJson([{ model: "vllm/llama-test", baseURL }, text, [
      "one",
      null,
      "c1",
      "original",
      1,
    ]]);
  };
  const isKept = async (request) => {
    const { key, url } = await replay("compatible", { tools: [ORDER], ...request });
    return key === earlierKey(url, request.response_format?.json_schema?.schema);
  };
  const format = (strict) => ({ response_format: { json_schema: { schema: SCHEMA, strict } } });
  const marked = [{ role: "user", content: [{ text: USER.content, cache_control: CACHE }] }];
  for (const same of [{}, { tool_choice: "auto", seed: 1 }, format(true), { messages: marked }]) {
    equal(await isKept(same), true, JSON.stringify(same));
  }
  const json = { response_format: { type: "json_object" } };
  for (const other of [{ tool_choice: "required" }, format(false), json, { stop: "END" }]) {
    equal(await isKept(other), false, JSON.stringify(other));
  }
});

Deno.test("screen never compares two efforts that are sent alike", async () => {
  await using server = providerServer();
  const gemini = (more) => server.model("google/gemini-3-pro-preview", more);
  const systems = { one: gemini({ reasoning: "high", efforts: ["none", "low", "max"] }) };
  await using place = await project({ systems }, questions(12));
  const { rows, notices } = await screen(place.file, { maxCost: 1 });
  deepStrictEqual(rows.map(({ system }) => system).sort(), ["one", "one@low"]);
  deepStrictEqual(
    notices.filter(({ code }) => code === "same_effort").map(({ values }) => values.name).sort(),
    ["one@max", "one@none"],
  );
  await place.rewrite({
    systems: { a: gemini({ reasoning: "high" }), b: gemini({ reasoning: "max" }) },
  });
  await refuses(() => screen(place.file, { maxCost: 1 }), "invalid_settings", '"a"', '"b"');
});
