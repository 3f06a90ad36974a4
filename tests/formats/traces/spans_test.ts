import { deepEqual, equal } from "node:assert/strict";
import { LEFT_OUT } from "../../../lib/formats/traces/span.ts";
import {
  assistant,
  calling,
  conversationsOf,
  readLog,
  result,
  said,
  totals,
  user,
} from "./support.ts";

const NOON = Date.parse("2026-03-01T12:00:00Z");
const span = (traceId, spanId, parentSpanId, seconds, attributes, more) => ({
  traceId,
  spanId,
  parentSpanId,
  name: spanId,
  startTimeUnixNano: `${NOON + seconds[0] * 1000}000000`,
  endTimeUnixNano: `${NOON + seconds[1] * 1000}000000`,
  attributes: Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: `${value}` } : { stringValue: value },
  })),
  ...more,
});
const envelope = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
const parts = (messages) =>
  JSON.stringify(
    messages.map(({ role, content }) => ({ role, parts: [{ type: "text", content }] })),
  );
const TOKENS = { "gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 2 };
const CHAT = { "gen_ai.operation.name": "chat" };
const AGENT = { "gen_ai.operation.name": "invoke_agent" };
const content = (input, answer) => ({
  "gen_ai.input.messages": parts(input),
  "gen_ai.output.messages": parts([assistant(answer)]),
});
const chat = (input, answer) => ({ ...CHAT, ...TOKENS, ...content(input, answer) });

Deno.test("traces of a session are one conversation, across lines and out of order", async () => {
  const agent = { ...AGENT, ...TOKENS, "gen_ai.conversation.id": "s" };
  const spans = [
    span("t2", "call", "root", [61, 62], chat([user("q1"), assistant("a1"), user("q2")], "a2")),
    span("t1", "call", "root", [0, 1], chat([user("q1")], "a1")),
    span("t1", "root", "", [0, 2], agent),
    span("t2", "root", "", [60, 63], agent),
    span("t1", "call", "root", [0, 1], chat([user("q1")], "a1")),
    span("t3", "health", "", [5, 6], {}),
  ];
  const document = JSON.stringify(envelope(...spans), null, 1);
  for (const log of [spans, spans.map((each) => envelope(each)), document]) {
    const { conversations, skipped } = await readLog(log);
    const [{ id, startedAt, latencyMs }] = conversations;
    deepEqual(totals(conversations), [1, 2, 0, 20, 4]);
    deepEqual(said(conversations[0]), ["q1", "a1", "q2", "a2"]);
    deepEqual([id, startedAt, latencyMs], ["s", "2026-03-01T12:00:00.000Z", 2000 + 3000]);
    deepEqual(skipped.map(({ count }) => count), [1]);
  }
});

Deno.test("stacked spans are one call, whichever layer has the tokens or the messages", async () => {
  const text = { ...CHAT, ...content([user("q")], "a") };
  for (const [outer, inner] of [[text, TOKENS], [TOKENS, text], [text, text]]) {
    const conversations = await conversationsOf([
      span("t", "inner", "outer", [0, 1], { ...CHAT, ...inner }),
      span("t", "outer", "", [0, 1], { ...CHAT, ...outer }),
    ]);
    deepEqual(totals(conversations), outer === inner ? [1, 1, 0, NaN, NaN] : [1, 1, 0, 10, 2]);
    deepEqual(said(conversations[0]), ["q", "a"]);
  }
  const twice = { ...chat([user("q")], "a"), "gen_ai.response.id": "r" };
  const beside = ["x", "y"].map((id) => span("t", id, "root", [0, 1], twice));
  deepEqual(totals(await conversationsOf(beside)), [1, 1, 0, 10, 2]);
});

Deno.test("an agent that starts inside a call makes calls of its own", async () => {
  const conversations = await conversationsOf([
    span("t", "outer", "", [0, 9], chat([user("q")], "a")),
    span("t", "agent", "outer", [1, 8], AGENT),
    span("t", "inner", "agent", [2, 3], chat([user("other")], "b")),
  ]);
  deepEqual(totals(conversations), [1, 2, 0, 20, 4]);
});

Deno.test("flattened messages are in the order of their numbers", async () => {
  const attributes = { "llm.request.type": "chat", "gen_ai.completion.0.content": "11" };
  for (const i of [...Array(11).keys()].map(String).sort()) {
    attributes[`gen_ai.prompt.${i}.role`] = i % 2 ? "assistant" : "user";
    attributes[`gen_ai.prompt.${i}.content`] = i;
  }
  const [conversation] = await conversationsOf([span("t", "s", "", [0, 1], attributes)]);
  deepEqual([said(conversation), conversation.history], [[...Array(12).keys()].map(String), 11]);
});

Deno.test("hidden, cut or dropped content is left out, and its tokens still count", async () => {
  const whole = chat([user("q")], "a");
  const cut = (key) => ({ ...whole, [key]: whole[key].slice(0, 30) });
  for (
    const [attributes, more, reason] of [
      [{ ...CHAT, ...TOKENS }, {}, LEFT_OUT.noContent],
      [chat([user("__REDACTED__")], "a"), {}, LEFT_OUT.noContent],
      [cut("gen_ai.input.messages"), {}, LEFT_OUT.cutOff],
      [cut("gen_ai.output.messages"), {}, LEFT_OUT.cutOff],
      [{ ...whole, "gen_ai.input.messages": "<omitted>" }, {}, LEFT_OUT.cutOff],
      [{ ...CHAT, ...TOKENS, "input.value": '{"messages": [{"ro' }, {}, LEFT_OUT.cutOff],
      [whole, { droppedAttributesCount: 3 }, LEFT_OUT.cutOff],
    ]
  ) {
    const conversations = await conversationsOf([span("t", "s", "", [0, 1], attributes, more)]);
    deepEqual([conversations[0].leftOut, totals(conversations)], [reason, [1, 1, 0, 10, 2]]);
  }
});

Deno.test("a failed tool is an error, and its span gives the last answer's result", async () => {
  for (const code of [2, "STATUS_CODE_ERROR"]) {
    const [{ messages, hasError, toolCalls }] = await conversationsOf([
      span("t", "call", "root", [0, 1], {
        ...chat([user("q")], ""),
        "gen_ai.output.messages": JSON.stringify(
          [{ role: "assistant", parts: [{ type: "tool_call", id: "c", name: "get" }] }],
        ),
      }),
      span("t", "tool", "root", [1, 2], {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "get",
        "gen_ai.tool.call.result": "down",
      }, { status: { code } }),
    ]);
    deepEqual(messages, [user("q"), calling(["c", "get"]), result("c", "down")]);
    deepEqual([hasError, toolCalls], [true, 1]);
  }
});

Deno.test("Langfuse's disjoint tokens are added up, and a judge's score is no rating", async () => {
  const download = (id, usageDetails) => ({
    trace: {
      id,
      sessionId: "s",
      scores: [
        { name: "user-feedback", value: 0, source: "API" },
        { name: "user-feedback", value: 1, source: "EVAL" },
      ],
    },
    observations: [{
      id: "g",
      type: "GENERATION",
      startTime: "2026-03-01T12:00:00Z",
      input: JSON.stringify([user(id)]),
      output: "a",
      usageDetails,
    }],
  });
  const details = { input_cached_tokens: 60, output_reasoning_tokens: 7, total: 110 };
  const conversations = await conversationsOf([
    download("t1", { input: 40, output: 3, ...details }),
    download("t2", { input: 100, output: 10, ...details }),
  ]);
  const [{ calls, ratings }] = conversations;
  deepEqual(totals(conversations), [1, 2, 0, 200, 20]);
  deepEqual([calls.map(({ usage }) => usage.cachedTokens), ratings], [[60, 60], [0, 0]]);
});

// The fields are those of https://docs.langchain.com/langsmith/run-data-format.
Deno.test("LangSmith's API runs join by thread, not project, and parents add nothing", async () => {
  const trace = (id, thread_id) => {
    const run = {
      trace_id: id,
      session_id: "project",
      start_time: "2026-03-01T12:00:00.000000",
      end_time: "2026-03-01T12:00:01.500000",
      prompt_tokens: 10,
      completion_tokens: 2,
      total_cost: "0.25",
      extra: { metadata: { thread_id, ls_model_name: "gpt-5" } },
    };
    return [
      { ...run, id, run_type: "chain", feedback_stats: { user_score: { n: 1, avg: 1 } } },
      {
        ...run,
        id: `${id}-llm`,
        parent_run_id: id,
        run_type: "llm",
        inputs: { messages: [user(id)] },
        outputs: { choices: [{ message: assistant("a") }] },
      },
    ];
  };
  const conversations = await conversationsOf(
    [trace("1", "x"), trace("2", "x"), trace("3", "y")].flat(),
  );
  deepEqual(totals(conversations), [2, 3, 0, 30, 6]);
  const { id, startedAt, ratings, calls: [{ model, costUsd, latencyMs }] } = conversations[1];
  deepEqual(
    [id, startedAt, ratings, model, costUsd, latencyMs],
    ["y", "2026-03-01T12:00:00.000Z", [1], "gpt-5", 0.25, 1500],
  );
});

// The fields are those of `StandardLoggingPayload` in LiteLLM's litellm/types/utils.py.
Deno.test("LiteLLM's payloads give whole times and costs, and none of the proxy's metadata", async () => {
  const payload = (id, messages, answer, more) => ({
    id,
    trace_id: id,
    call_type: "acompletion",
    status: "success",
    model: "gpt-5",
    messages,
    response: { choices: [{ message: assistant(answer) }] },
    model_parameters: { tools: [{ type: "function", function: { name: "get" } }] },
    prompt_tokens: 10,
    completion_tokens: 2,
    response_cost: 0.25,
    startTime: NOON / 1000 + messages.length,
    endTime: `${NOON / 1000 + messages.length + 1.5}`,
    response_time: 0.1,
    metadata: { user_api_key_alias: "k", requester_metadata: { request_type: "refund" } },
    ...more,
  });
  const { conversations, skipped } = await readLog([
    payload("1", [user("q1")], "a1"),
    payload("2", [user("q1"), assistant("a1"), user("q2")], "a2", { response_cost: 0 }),
    payload("3", [user("redacted-by-litellm")], "redacted-by-litellm"),
    payload("4", "text", "", { call_type: "aembedding" }),
  ]);
  const [{ latencyMs, labels, tools, calls }, hidden] = conversations;
  deepEqual([totals(conversations), skipped.length], [[2, 3, 0, 30, 6], 1]);
  deepEqual([latencyMs, labels, tools.length], [3000, { request_type: "refund" }, 1]);
  deepEqual(calls.map(({ costUsd }) => costUsd), [0.25, undefined]);
  equal(hidden.leftOut, LEFT_OUT.noContent);
});
