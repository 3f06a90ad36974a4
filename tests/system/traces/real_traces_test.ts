import { deepEqual, equal, ok } from "node:assert/strict";
import { listResultFiles } from "../../../lib/formats/inputs.ts";
import { readTrials } from "../../../lib/formats/read_trials.ts";
import { isTraces } from "../../../lib/formats/traces/read_traces.ts";
import { opened } from "../../formats/support.ts";
import { conversationsIn, totals } from "../../formats/traces/support.ts";
import { folder, has, near, parity, realData, withRealData } from "../../support.ts";

const TAU = [0, 1].map((trial) => `tau-bench/gpt-4o-airline.tasks0-24.trial${trial}.json`);

/** From SOURCES.md: conversations, calls, tool calls, input and output tokens, and dollars. */
const SOURCES = {
  "otel-genai/pydantic_ai_live_spans.json": [1, 2, 1, 1251, 78, 0.0054153],
  "otel-genai/openai_agents_genai_live_spans.json": [1, 8, 5, 1870, 253],
  "openllmetry/tempo_export_with_batches.json": [1, 2, 1, 4648, 129],
  "openinference/smol_deep_research_agent.json": [1, 6, 2, 17952, 7122],
  "openinference/openai_agents_openinference_live_spans.json": [1, 5, 4, 1228, 194],
  "vercel-ai/traces-vercel.lines10-13.jsonl": [5, 8, 6, 13388, 2001],
  "langfuse/google-adk-2025-08-28.trace.json": [1, 2, 1, 67, 9, 0.0000103],
  "langfuse/langgraph-python-2025-08-22.trace.json": [1, 2, 1, 168, 66, 0.000234],
  "langfuse/microsoft-agent-2025-12-17.trace.json": [1, 2, 1, 293, 106, 0.00028525],
  "langsmith/trace_genres_revenue.jsonl": [1, 4, 3, 3327, 302],
  "openai-responses/toolCallRequest": [1, 2, 2, 383, 598],
  "openai-responses/parallelToolCallsRequest": [1, 1, 0, 189, 1250],
  [TAU[0]]: [25, 363, 144, NaN, NaN],
  [TAU[1]]: [25, 339, 169, NaN, NaN],
};

const read = (name) => conversationsIn([realData("traces", name)]);

Deno.test("every real trace gives its calls, tool calls and tokens", withRealData, async () => {
  for (const file of await listResultFiles(realData("traces"))) {
    ok(Object.keys(SOURCES).some((name) => file.includes(name)), file);
  }
  for (const [name, expected] of Object.entries(SOURCES)) {
    ok(await isTraces([realData("traces", name)]), name);
    const { conversations, skipped } = await read(name);
    deepEqual([name, ...totals(conversations)], [name, ...expected.slice(0, 5)]);
    deepEqual([skipped, conversations.flatMap(({ leftOut }) => leftOut ?? [])], [[], []]);
    const costs = conversations.flatMap(({ calls }) => calls.map(({ costUsd }) => costUsd));
    if (expected[5]) near(costs.reduce((a, b) => a + b), expected[5], 1e-12, name);
    else ok(costs.every((cost) => cost === undefined), name);
    for (const { messages } of conversations) {
      const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
      equal(new Set(ids).size, ids.length, name);
    }
  }
  const { conversations } = await read("");
  equal(conversations.length, Object.values(SOURCES).reduce((sum, [count]) => sum + count, 0));
});

Deno.test(
  "in real traces with sub-agents, the main thread is the caller's",
  withRealData,
  async () => {
    for (
      const [name, main] of [
        ["otel-genai/openai_agents_genai_live_spans.json", [0, 3, 7]],
        ["openinference/openai_agents_openinference_live_spans.json", [0, 4]],
        ["openinference/smol_deep_research_agent.json", [1, 5]],
      ]
    ) {
      const [{ calls }] = (await read(name)).conversations;
      deepEqual([...calls.keys()].filter((i) => calls[i].isMain), main, name);
    }
  },
);

Deno.test("real harness logs are no traces", withRealData, async () => {
  for (const harness of ["inspect", "promptfoo", "tau-bench-airline"]) {
    for (const file of await listResultFiles(realData(harness))) ok(!await isTraces([file]), file);
  }
});

Deno.test("tau-bench's files give a report with their transcripts", withRealData, async () => {
  const paths = TAU.map((name) => realData("traces", name));
  const { rows } = opened(await readTrials(paths));
  const systems = [...Map.groupBy(rows, ({ system }) => system).values()];
  deepEqual(systems.map((own) => own.filter(({ score }) => score).length / 25), [0.24, 0.32]);

  await using out = await folder();
  await parity(["report", ...paths, "--evidence", "--out", out.path("evidence.html")]);
  await parity(["report", ...paths, "--out", out.path("plain.html")]);
  has(await out.read("evidence.html"), "get_reservation_details", "mia_li_3668");
  ok(!(await out.read("plain.html")).includes("mia_li_3668"));
});
