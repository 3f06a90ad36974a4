import { deepEqual, equal } from "node:assert/strict";
import { run, toolResult } from "../../../lib/runner/mod.ts";
import { has, near, refuses } from "../../support.ts";
import { csv, lacks, project, providerServer, WIRE_MODELS } from "../support.ts";
import {
  answers,
  ANY,
  assistant,
  calling,
  MODEL,
  offered,
  result,
  spoken,
  SUPPORT_TALK,
  user,
} from "./support.ts";

const talk = (more = {}) => [{
  case_id: "c1",
  input: JSON.stringify({ messages: SUPPORT_TALK, tools: offered("find", "refund"), ...more }),
}];
const FIND = '{"tool_calls":[{"name":"find","arguments":{"id":"A1"}}]}';
const LOGGED = [FIND, "It is packed.", FIND, "It has shipped."];

Deno.test("a model answers each logged step from the logged history alone, on every wire", async () => {
  for (const [model, settings] of Object.values(WIRE_MODELS)) {
    await using server = providerServer((_, n) => n === 1 ? { tool: ["refund", {}] } : `own ${n}`);
    const cases = talk().map((row) => ({ ...row, fixtures: '{"refund": [{"result": "done"}]}' }));
    await using place = await project(
      { systems: { one: server.model(model, settings) }, checks: ANY },
      cases,
    );
    const { one: { reply, cost } } = await answers(place.file);
    equal(server.requests.length, 4);
    const [first, second, , last] = server.requests.map(({ text }) => text);
    lacks(first, "packed", "And now");
    lacks(second, "It is packed", "done");
    has(last, "It is packed.", "shipped");
    lacks(last, "It has shipped", "own 2");
    deepEqual(reply.steps.map(({ item }) => item.fields.logged), LOGGED);
    deepEqual(reply.toolsCalled, ["refund"]);
    deepEqual([reply.text, reply.usage.inputTokens, reply.usage.outputTokens], ["own 4", 400, 40]);
    near(cost, 4 * 0.00012);
  }
});

Deno.test("in the transcript every assistant turn is the system's own, and the log's are quoted", async () => {
  const script = [{ tool: ["find", { id: "A1" }] }, "Packed!", { tool: ["refund", {}] }, "Gone."];
  await using server = providerServer((_, n) => script[n - 1]);
  await using place = await project({ systems: { one: server.model(MODEL) }, checks: ANY }, talk());
  await run(place.file, { evidence: true });
  const [row] = place.trials();
  const goesOn = "system: [The replay goes on from the log, where production said:\n";
  deepEqual(spoken(JSON.parse(row.transcript)), [
    "system: Help.",
    "user: Where is A1?",
    "assistant: find",
    "tool: packed",
    "assistant: Packed!",
    `${goesOn}It is packed.]`,
    "user: And now?",
    "assistant: refund",
    `${goesOn}find({"id":"A1"})]`,
    "tool: shipped",
    "assistant: Gone.",
  ]);
  equal(row.tools_called, "find,refund");
});

Deno.test("history is context, a greeting is no step, and a history of everything is a prefill", async () => {
  await using server = providerServer();
  const sentFor = async (request) => {
    await using place = await project({ systems: { one: server.model(MODEL) }, checks: ANY }, [
      { case_id: "c1", input: JSON.stringify(request) },
    ]);
    await run(place.file);
    return server.requests.splice(0).map(({ body }) => body.messages.length);
  };
  deepEqual(await sentFor({ messages: SUPPORT_TALK, history: 5 }), [6, 8]);
  deepEqual(await sentFor({ messages: [assistant("Hello!"), user("Hi"), assistant("Yes?")] }), [2]);
  deepEqual(await sentFor({ messages: [user("Hi"), assistant("{")], history: 2 }), [2]);
  await refuses(() => sentFor({ messages: SUPPORT_TALK, history: "x" }), "invalid_cell", "row 1");
  await refuses(
    () => sentFor({ messages: SUPPORT_TALK, history: 20 }),
    "invalid_cell",
    "no answer",
  );
});

Deno.test("a bad step fails the trial with its status, and the later steps still count", async () => {
  await using server = providerServer((_, n) =>
    n === 2 ? { ending: "refusal" } : n === 3 ? { text: "yes", usage: null } : "yes"
  );
  await using place = await project({ systems: { one: server.model(MODEL) }, checks: ANY }, talk());
  await run(place.file);
  const [row] = place.trials();
  deepEqual([row.status, row.score, server.requests.length], ["refused", "0", 4]);
  deepEqual([row.cost_usd, row.input_tokens ?? ""], ["", ""]);
});

Deno.test("the steps share the trial's attempts, and a second run pays only for what is missing", async () => {
  await using server = providerServer((_, n) => [1, 3, 4].includes(n) ? { status: 429 } : "yes");
  await using place = await project({ systems: { one: server.model(MODEL) }, checks: ANY }, talk());
  await run(place.file);
  deepEqual(place.trials().map(({ status }) => status), Array(3).fill("rate_limit"));
  equal((await run(place.file)).bill.calls, 0);
  equal((await run(place.file, { retryFailed: true })).bill.calls, 3);
  const last = place.trials().at(-1);
  deepEqual([last.status, last.cost_usd], ["ok", "0.00048"]);
});

Deno.test("a dry run counts every step, a budget stops between two, and the cap covers them all", async () => {
  await using server = providerServer(() => ({
    text: "yes",
    usage: { prompt_tokens: 1, completion_tokens: 100 },
  }));
  const one = server.model(MODEL, { price: { input: 0, output: 10 }, max_output_tokens: 100 });
  await using place = await project({ systems: { one }, checks: ANY }, talk());
  const { bill } = await run(place.file, { dryRun: true });
  equal(bill.calls, 4);
  near(bill.spent, 0.004);
  const stopped = await run(place.file, { budget: 0.0025 });
  deepEqual([stopped.bill.stopped.reason, stopped.file, server.requests.length], [
    "budget",
    null,
    2,
  ]);
  const { rows: [row] } = await run(place.file, { budget: 0.004 });
  equal(server.requests.length, 4);
  near(row.cost, 0.004);
  near(row.costCap, 0.004);
});

Deno.test("an application answers the user's turns, with the results that its tools gave in each", async () => {
  const given = [];
  const app = (input, { fixtures }) => {
    const { messages } = JSON.parse(input);
    given.push(messages.length);
    const output = toolResult(fixtures, "find", { id: "A1" });
    const own = [calling("find", { id: "A1" }), result("find", output), assistant(output)];
    return { output, transcript: [...messages, ...own], cost_usd: 0.25, events: { writes: 1 } };
  };
  await using place = await project({}, talk());
  const { rows } = await run(
    { cases: place.path("cases.csv"), systems: { app: { function: app } }, checks: ANY },
    { out: place.path("out/run"), evidence: true },
  );
  deepEqual([given, rows[0].cost], [[2, 6], 0.5]);
  const [row] = place.trials();
  equal(row.writes, "2");
  deepEqual(spoken(JSON.parse(row.transcript).filter(({ role }) => role === "assistant")), [
    "assistant: find",
    "assistant: packed",
    "assistant: find",
    "assistant: shipped",
  ]);
});

Deno.test("a record gives the logged steps at its own cost, but only if it is the log", async () => {
  const record = { case_id: "c1", output: "It has shipped.", cost_usd: 0.5, latency_ms: 900 };
  const other = SUPPORT_TALK.with(2, calling("refund", {}, "1"));
  await using place = await project(
    {
      systems: Object.fromEntries(
        ["old", "bare", "other"].map((name) => [name, { recorded: "a.csv" }]),
      ),
    },
    talk(),
    {
      "a.csv": csv([
        { ...record, system: "old", transcript: JSON.stringify(SUPPORT_TALK) },
        { ...record, system: "bare" },
        { ...record, system: "other", transcript: JSON.stringify(other) },
      ]),
    },
  );
  const { old, bare, other: stranger } = await answers(place.file);
  for (const { reply, cost, latencyMs } of [old, bare]) {
    deepEqual(reply.steps.map(({ reply }) => reply.text), LOGGED);
    deepEqual([reply.toolsCalled, cost, latencyMs], [["find", "find"], 0.5, 900]);
    deepEqual(
      spoken(reply.transcript),
      spoken(SUPPORT_TALK.map((turn) => ({
        ...turn,
        tool_calls: turn.tool_calls?.map((call) => call.function),
      }))),
    );
  }
  equal(stranger.failure.status, "ungraded");
});

Deno.test("beside applications a record has their steps, and unknown tool calls stay unknown", async () => {
  await using place = await project(
    { systems: { old: { recorded: "a.csv" }, app: { function: "app.js", isolate: false } } },
    talk(),
    {
      "a.csv": csv([{ case_id: "c1", output: "It has shipped." }]),
      "app.js": 'export default () => "Soon.";',
    },
  );
  const { old, app } = await answers(place.file);
  deepEqual(old.reply.steps.map(({ reply }) => [reply.text, reply.toolsCalled]), [
    ["It is packed.", ["find"]],
    ["It has shipped.", ["find"]],
  ]);
  deepEqual([app.reply.steps.length, app.reply.ownTurns, app.cost], [2, undefined, null]);
  equal(spoken(app.reply.transcript).filter((turn) => turn === "assistant: Soon.").length, 2);
});
