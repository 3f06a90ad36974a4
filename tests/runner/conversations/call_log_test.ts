import { deepEqual, equal } from "node:assert/strict";
import { hashJson } from "../../../lib/io/hash.ts";
import { run } from "../../../lib/runner/mod.ts";
import { readCallLog } from "../../../lib/runner/plan/call_log.ts";
import { folder, has } from "../../support.ts";
import { project, providerServer } from "../support.ts";
import { ANY, assistant, jsonl, MODEL, offered, SUPPORT_TALK, user } from "./support.ts";

const OPENING = [user("Hi"), assistant("Hello.")];
const TALKS = [
  SUPPORT_TALK,
  [...OPENING, user("I am Ada."), assistant("Hello, Ada.")],
  [...OPENING, user("I am Bo."), assistant("Hello, Bo.")],
  OPENING,
];
const tools = offered("find");

const perCall = (messages, more = {}) =>
  messages.flatMap((message, at) =>
    message.role !== "assistant" ? [] : {
      request: { messages: messages.slice(0, at), tools },
      response: { choices: [{ message: { ...message, refusal: null }, finish_reason: "stop" }] },
      cost_usd: 0.25,
      latency_ms: 100,
      ...more,
    }
  );
const whole = (messages, more = {}) => {
  const { length } = perCall(messages);
  return { messages, tools, cost_usd: 0.25 * length, latency_ms: 100 * length, ...more };
};
const logged = (server, lines) =>
  project(
    {
      cases: undefined,
      calls: "log.jsonl",
      systems: { old: { recorded: true }, one: server.model(MODEL) },
      checks: ANY,
    },
    [],
    { "log.jsonl": jsonl(lines) },
  );
async function casesIn(lines) {
  await using place = await folder({ "log.jsonl": jsonl(lines) });
  return (await readCallLog(place.path("log.jsonl"))).cases;
}

Deno.test("a line per call and a line per conversation give the same trials, in any order", async () => {
  for (const labels of [() => ({}), (i) => ({ session_id: `s${i}` })]) {
    const calls = TALKS.flatMap((talk, i) => perCall(talk, labels(i)));
    const tables = [];
    for (
      const lines of [TALKS.map((talk, i) => whole(talk, labels(i))), calls, calls.toReversed()]
    ) {
      await using server = providerServer();
      await using place = await logged(server, lines);
      await run(place.file, { evidence: true });
      equal(server.requests.length, 4 + 2 + 2 + 1);
      tables.push(
        place.trials().map((row) => [
          ...[row.system, row.case_id, row.family, row.score, row.cost_usd, row.transcript],
          row.system === "old" && row.latency_ms,
        ]).sort(),
      );
    }
    deepEqual(tables[1], tables[0]);
    deepEqual(tables[2], tables[0]);
    const old = tables[0].filter(([system]) => system === "old");
    deepEqual(old.map((row) => row[4]).sort(), ["0.25", "0.5", "0.5", "1"]);
    equal(new Set(old.map((row) => row[2])).size, labels(0).session_id ? 4 : 2);
  }
});

Deno.test("answers that were paid for as single calls are used again as steps", async () => {
  await using server = providerServer();
  const lines = perCall(SUPPORT_TALK);
  await using place = await logged(server, []);
  for (const line of lines) {
    await place.write("log.jsonl", jsonl([line]));
    await run(place.file);
  }
  await place.write("log.jsonl", jsonl(lines));
  const { bill, denominators } = await run(place.file);
  deepEqual([denominators.cases, bill.calls, bill.reused], [1, 0, 4]);
});

Deno.test("a single call keeps its id and input, with its history, its prefill or its settings", async () => {
  const request = { messages: SUPPORT_TALK.slice(0, -1), tools };
  const prefill = { messages: [user("Hi"), assistant("{")] };
  const forced = { messages: [user("Hi")], tools, tool_choice: "required", stop: ["END"] };
  const cases = await casesIn(
    [request, prefill, forced].map((one) => ({ request: one, response: "ok" })),
  );
  deepEqual(
    cases.slice(0, 2).map(({ id }) => id),
    [request, prefill].map((one) => `call-${hashJson(one).slice(0, 12)}`),
  );
  deepEqual(cases.map(({ input }) => JSON.parse(input)), [
    request,
    { ...prefill, history: 2 },
    forced,
  ]);
});

Deno.test("each step is sent as it was logged, though the prompt changes from call to call", async () => {
  await using server = providerServer();
  const lines = perCall(TALKS[1]).map((line, i) => (
    { ...line, request: { ...line.request, system: `It is ${i} o'clock.` } }
  ));
  await using place = await logged(server, lines);
  equal((await run(place.file)).denominators.cases, 1);
  deepEqual(server.requests.map(({ body }) => body.messages[0].content), [
    "It is 0 o'clock.",
    "It is 1 o'clock.",
  ]);
});

Deno.test("a missing call leaves the cost unknown, a retried one is no case, and a late start is history", async () => {
  await using server = providerServer();
  const [first, second, third, fourth] = perCall(SUPPORT_TALK);
  const failed = { ...third, response: { error: { message: "overloaded" } } };
  await using place = await logged(server, [second, failed, fourth, third]);
  const { rows, warnings } = await run(place.file);
  deepEqual([rows[0].trials, rows[0].cost, server.requests.length], [1, 0.75, 3]);
  has(warnings.join(), "1 logged call repeats");
  await place.write("log.jsonl", jsonl([first, third, fourth]));
  equal((await run(place.file)).rows[0].cost, null);
});

Deno.test("calls stay apart across sessions or answer keys, and one holdout call holds all out", async () => {
  const [first, second] = perCall(TALKS[1]);
  const both = (a, b) => casesIn([{ ...first, ...a }, { ...second, ...b }]);
  equal((await both({ session_id: "a" }, { session_id: "b" })).length, 2);
  equal((await both({ expected: "Hello." }, { expected: "Ada" })).length, 2);
  const held = await both({ partition: "holdout" }, { partition: "development" });
  deepEqual(held.map(({ fields }) => fields.partition), ["holdout"]);
});

Deno.test("a session is one case though its history was cut, and each call is sent as logged", async () => {
  await using server = providerServer();
  const session = (id, name) =>
    [
      { request: { messages: [user("Hi")] }, response: "Hello." },
      { request: { messages: [assistant("Hello."), user(`I am ${name}.`)] }, response: "Welcome." },
      { request: { messages: [user("Thanks.")] }, response: "Bye." },
    ].map((line) => ({ ...line, session_id: id, cost_usd: 0.25 }));
  await using place = await logged(server, [...session("a", "Ada"), ...session("b", "Bo")]);
  const { rows, denominators } = await run(place.file, { evidence: true });
  deepEqual([denominators.cases, rows[0].cost, rows[0].meanScore], [2, 1.5, 1]);
  deepEqual(server.requests.map(({ body }) => body.messages.length).sort(), [1, 1, 1, 1, 2, 2]);
  const old = place.trials().find(({ system, family }) => system === "old" && family === "a");
  deepEqual(
    JSON.parse(old.transcript).map(({ content }) => content),
    ["Hi", "Hello.", "I am Ada.", "Welcome.", "Thanks.", "Bye."],
  );
});

Deno.test("a user's parting words are dropped where the log is known to hold answers", async () => {
  await using server = providerServer();
  const messages = [...TALKS[1], user("Bye.")];
  await using place = await logged(server, [{ messages }]);
  equal((await run(place.file)).rows[0].scored, 1);
  deepEqual(server.requests.map(({ body }) => body.messages.length), [1, 3]);
  const [request] = await casesIn([{ messages }]);
  const [talk] = await casesIn([{ messages, history: 0 }]);
  deepEqual([request, talk].map(({ input }) => JSON.parse(input).messages), [messages, TALKS[1]]);
});
