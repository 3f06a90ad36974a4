import { deepEqual, equal, ok } from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { isTraces } from "../../../lib/formats/traces/read_traces.ts";
import { LEFT_OUT } from "../../../lib/formats/traces/span.ts";
import { folder, has, refuses } from "../../support.ts";
import { jsonLines, readFiles } from "../support.ts";
import {
  assistant,
  calling,
  conversationsIn,
  conversationsOf,
  readLog,
  result,
  said,
  system,
  totals,
  user,
} from "./support.ts";

const line = (messages, message, more = {}) => ({
  request: { model: "gpt-5", messages },
  response: { choices: [{ message }], usage: { prompt_tokens: 10, completion_tokens: 2 } },
  ...more,
});
const perCall = (messages, more) =>
  messages.flatMap((message, i) =>
    message.role === "assistant" ? [line(messages.slice(0, i), message, more)] : []
  );
const opening = [system("Help."), user("Hi"), assistant("Hello")];
const order = (id) => [
  ...opening,
  user("Where is my order?"),
  calling([`c${id}`, "find_order"]),
  result(`c${id}`, `order ${id}`),
  assistant(`Order ${id} is on its way.`),
];
const CHATS = [order(1), order(2), opening, opening];

Deno.test("a line per call and a line per conversation give the same conversations", async () => {
  const shape = (conversations) =>
    conversations.map(({ messages, history, toolCalls, calls }) =>
      JSON.stringify([messages, history, toolCalls, calls.map(({ isMain }) => isMain)])
    ).sort();
  const whole = await conversationsOf(CHATS.map((messages) => ({ messages })));
  deepEqual(whole.map(({ messages }) => messages), CHATS);
  deepEqual(totals(whole), [4, 8, 2, NaN, NaN]);
  const lines = CHATS.flatMap((messages) => perCall(messages));
  for (
    const log of [
      lines,
      lines.toReversed(),
      lines.toSorted((a, b) => a.request.messages.length - b.request.messages.length),
      CHATS.flatMap((messages, i) => perCall(messages, { session_id: `s${i}` })).reverse(),
    ]
  ) {
    const conversations = await conversationsOf(log);
    deepEqual(shape(conversations), shape(whole));
    deepEqual(totals(conversations), [4, 8, 2, 80, 16]);
    equal(new Set(conversations.map(({ id }) => id)).size, 4);
  }
});

Deno.test("a whole conversation's totals count once, also as its session's lines grow", async () => {
  const usage = { prompt_tokens: 30, completion_tokens: 6 };
  const [one] = await conversationsOf([{ messages: order(1), usage, cost: 0.5, latency_ms: 900 }]);
  deepEqual(totals([one]), [1, 3, 1, 30, 6]);
  deepEqual([one.calls.map(({ costUsd }) => costUsd), one.latencyMs], [[0, 0, 0.5], 900]);
  const grown = await conversationsOf(
    [opening, order(1)].map((messages) => ({ session_id: "s", messages, usage })),
  );
  deepEqual([totals(grown), grown[0].messages], [[1, 3, 1, 60, 12], order(1)]);
});

Deno.test("one user's call does not continue another's", async () => {
  const [first, second] = perCall(order(1));
  const [a, b] = await conversationsOf([{ ...first, user: "a" }, { ...second, user: "b" }]);
  deepEqual([a.history, b.history], [2, 4]);
});

Deno.test("a tool call sent back with other ids and another spelling is the same call", async () => {
  const made = calling(["call_1", "get", { a: "\ud83d", b: 2 }]);
  const sentBack = [user("Q"), calling(["fc_1", "get", { b: 2, a: "\ud83d" }]), result("x", "R")];
  const conversations = await conversationsOf([
    line([user("Q")], made),
    line(sentBack, assistant("A")),
  ]);
  deepEqual(conversations.map(({ messages }) => messages), [[
    user("Q"),
    made,
    result("call_1", "R"),
    assistant("A"),
  ]]);
});

Deno.test("a failed call and its retry are one conversation, with an error", async () => {
  const failed = ({ request }) => ({ request, error: { message: "429" } });
  const [first, second, third] = perCall(order(1));
  const [only, ...others] = await conversationsOf(
    [failed(first), first, failed(second), second, third],
  );
  deepEqual([only.messages, only.hasError, only.leftOut, others], [order(1), true, undefined, []]);
  deepEqual(only.calls.map(({ isMain }) => isMain), [false, true, false, true, true]);
  equal((await conversationsOf([failed(first)]))[0].leftOut, LEFT_OUT.noAnswer);
});

Deno.test("a session's thread survives shortened history, helpers and a second try", async () => {
  const inSession = async (...lines) =>
    (await conversationsOf(
      lines.map((each, i) => ({ ...each, session_id: "s", timestamp: 1_770_000_000 + i })),
    ))[0];
  const [q1, q2, q3] = ["q1", "q2", "q3"].map(user);
  const [a1, a2, a3] = ["a1", "a2", "a3"].map(assistant);
  const all = ["q1", "a1", "q2", "a2", "q3", "a3"];
  const window = await inSession(line([q1], a1), line([q1, a1, q2], a2), line([q2, a2, q3], a3));
  deepEqual(said(window), all);
  deepEqual(said(await inSession(line([q1], a1), line([q2], a2), line([q3], a3))), all);
  const again = await inSession(line([q1], a1), line([q2], a2), line([q1], a3));
  deepEqual(said(again), ["q1", "a1", "q2", "a2", "q1", "a3"]);
  const titled = await inSession(
    line([q1], a1),
    line([system("Give a title."), q1, a1, user("Title?")], assistant("A long, long title")),
    line([q1, a1, q2], a3),
    line([q1, a1, q2], a2),
  );
  deepEqual(said(titled), all.slice(0, 4));
  deepEqual(titled.calls.map(({ isMain }) => isMain), [true, false, false, true]);
});

Deno.test("tool results are tied by id, and repeated ids are made unique", async () => {
  const [{ messages }] = await conversationsOf([{
    messages: [
      user("Go"),
      calling(["a", "get", { n: 1 }], ["b", "get", { n: 2 }]),
      result("b", "two"),
      result("a", "one"),
      calling(["a", "get", { n: 3 }]),
      result("a", "three"),
      assistant("Done"),
    ],
  }]);
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  deepEqual(
    calls.map(({ id }) => messages.find(({ tool_call_id }) => tool_call_id === id).content),
    ["one", "two", "three"],
  );
});

Deno.test("Responses are chained by previous_response_id, and results by call_id", async () => {
  const call = (id, input, output, previous_response_id) => ({
    request: { model: "gpt-5", instructions: "Help.", input, previous_response_id },
    response: { id, object: "response", output, usage: { input_tokens: 9, output_tokens: 1 } },
  });
  const text = {
    type: "message",
    role: "assistant",
    content: [{ type: "output_text", text: "A" }],
  };
  const asks = { type: "function_call", id: "fc", call_id: "c", name: "get", arguments: "{}" };
  const first = call("r1", "Q", [{ type: "reasoning", summary: [] }, asks]);
  const output = [{ type: "function_call_output", call_id: "c", output: "R" }];
  const second = call("r2", output, [text], "r1");
  const chain = [system("Help."), user("Q"), calling(["c", "get"]), result("c", "R")];
  for (const log of [[first, second], [second, first]]) {
    const { conversations, formats } = await readLog(log);
    deepEqual(conversations.map(({ messages }) => messages), [[...chain, assistant("A")]]);
    deepEqual([formats, totals(conversations)], [["Responses log"], [1, 2, 1, 18, 2]]);
  }
  const leftOut = async (record) => (await conversationsOf([record]))[0].leftOut;
  equal(await leftOut(second), LEFT_OUT.onServer);
  equal(await leftOut(first.response), LEFT_OUT.noContent);
  equal(await leftOut(call("r", "Q", [{ type: "web_search_call" }, text])), LEFT_OUT.hostedTool);
  const image = [{ role: "user", content: [{ type: "input_image", image_url: "x" }] }];
  equal(await leftOut(call("r", image, [text])), LEFT_OUT.media);
});

Deno.test("ratings are scaled by all their values, and labels leave out who the user is", async () => {
  const conversations = await conversationsOf([1, 5, 4].map((rating) => ({
    messages: opening,
    metadata: { rating, request_type: "refund", user_email: "a@example.com" },
  })));
  deepEqual(conversations.map(({ ratings }) => ratings), [[0], [1], [0.75]]);
  deepEqual(conversations[0].labels, { rating: "1", request_type: "refund" });
  const thumbs = await conversationsOf(
    [{ thumbs_down: true }, { thumbs_down: false }, { feedback: { value: "up" } }]
      .map((more) => ({ messages: opening, ...more })),
  );
  deepEqual(thumbs.map(({ ratings }) => ratings), [[0], [], [1]]);
});

Deno.test("what cannot be read is counted with its cause and its first line", async () => {
  const good = JSON.stringify({ messages: opening });
  const { conversations, skipped } = await readLog(
    ['t": 1}', good, '{"level":"info"}', JSON.stringify({ messages: [user("Q")] }), '{"mess']
      .join("\n"),
  );
  equal(conversations.length, 1);
  deepEqual(skipped.map(({ count }) => count), [2, 1, 1]);
  has(skipped[0].reason, "not valid JSON", "line 1");
  has(skipped[1].reason, "no known trace format", "line 3");
  await refuses(() => readLog(`[\n${good},\n{"mess`, "log.json"), "malformed_file", "line 3");
  await refuses(() => readLog([{ level: "info" }]), "unsupported_format", "Langfuse");
});

Deno.test("lists, wrappers, gzip and folders of bodies are read, and tables are no traces", async () => {
  const lines = perCall(order(1));
  await using files = await folder({
    "list.json": JSON.stringify(lines, null, 2),
    "page.json": JSON.stringify({ meta: {}, data: lines }, null, 2),
    "log.jsonl.gz": gzipSync(jsonLines(lines)),
    ...Object.fromEntries(
      lines.flatMap((bodies, i) =>
        Object.entries(bodies).map((
          [kind, body],
        ) => [`bodies/${i}-${kind}.json`, JSON.stringify(body)])
      ),
    ),
    "trials.csv": "case_id,system,score\na,x,1\n",
    "trials.jsonl": jsonLines([{ case_id: "a", system: "x", score: 1, messages: opening }]),
  });
  for (const name of ["list.json", "page.json", "log.jsonl.gz", "bodies"]) {
    ok(await isTraces([files.path(name)]), name);
    const { conversations, skipped } = await conversationsIn([files.path(name), files.path(name)]);
    deepEqual([totals(conversations), skipped], [[1, 3, 1, 30, 6], []], name);
  }
  ok(!await isTraces([files.path("trials.csv"), files.path("trials.jsonl")]));
});

Deno.test("tau-bench is read as traces and as results", async () => {
  const traj = [...order(1), user("Thanks ###STOP###")];
  const episodes = [
    { task_id: 7, trial: 0, reward: 1, traj, info: { task: { instruction: "Ask." } } },
    { task_id: 8, trial: 0, reward: 0, traj: [], info: { error: "Request timed out" } },
  ];
  const { conversations, skipped } = await readLog(episodes);
  deepEqual([conversations.map(({ messages }) => messages), skipped.length], [[order(1)], 1]);
  const { rows } = await readFiles({ "a.json": JSON.stringify(episodes) }, {}, ["x=a.json"]);
  deepEqual(
    rows.map((row) => [row.case_id, row.score, row.status, row.tools_called]),
    [["7", 1, "ok", "find_order"], ["8", null, "timeout", null]],
  );
});

Deno.test("a conversation that one prompt cannot replay in full is left out", async () => {
  const read = async (prompts) => {
    const lines = perCall(order(1), { conversation_id: "c" });
    lines.forEach(({ request }, i) => request.messages[0] = system(prompts[i]));
    const [{ leftOut, history, calls }] = await conversationsOf(lines);
    return leftOut ?? [history, calls.filter(({ isMain }) => isMain).length];
  };
  const help = "You are the support agent of a shop that sells shoes.";
  equal(await read([help, help, help + " Refunds need a receipt.".repeat(9)]), LEFT_OUT.promptGrew);
  equal(await read(["Triage.", help, help]), LEFT_OUT.handedOver);
  deepEqual(await read([1, 2, 3].map((second) => `Now: 12:00:0${second}. ${help}`)), [2, 3]);
});

Deno.test("a call that is exported twice counts once", async () => {
  const lines = perCall(order(1), { conversation_id: "c" });
  lines.forEach(({ response }, i) => response.id = `r${i}`);
  deepEqual(totals(await conversationsOf([...lines, ...lines])), [1, 3, 1, 30, 6]);
});

Deno.test("a conversation's total cost stands on its last call, and the others say so", async () => {
  const [{ calls }] = await conversationsOf([{ messages: order(1), cost_usd: 0.009 }]);
  deepEqual(calls.map((call) => call.isCountedLater ?? call.costUsd), [true, true, 0.009]);
});
