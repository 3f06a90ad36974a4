import { deepEqual, equal } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { has, near, refuses } from "../../support.ts";
import {
  csv,
  everythingIn,
  lacks,
  project,
  providerServer,
  shown,
  WIRE_MODELS,
} from "../support.ts";
import { answers, ANY, assistant, calling, MODEL, result, spoken, user } from "./support.ts";

const SCRIPTED = [{ case_id: "c1", input: "Hi", turns: '["Order A1.", "Thanks."]', tier: "gold" }];
const WITH_GOAL = [{ case_id: "c1", input: "Hi", goal: "Return the kettle", expected: "the key" }];
const tools = { find: { fixtures: [{ result: "in the depot" }] } };
const says = (message) => JSON.stringify({ done: message === "", message });
const played = (server, more = {}) => ({
  systems: { one: server.model(MODEL, { prompt: "House rules." }) },
  user: { model: server.model("vllm/player", { price: { input: 10, output: 20 } }), ...more },
  tools,
  checks: ANY,
});

Deno.test("scripted turns come one at a time, after the model's own answers and tool calls", async () => {
  for (const [model, settings] of Object.values(WIRE_MODELS)) {
    await using server = providerServer((_, n) => n === 2 ? { tool: ["find", {}] } : `own ${n}`);
    const one = server.model(model, { ...settings, template: "{{tier}}: {{input}}" });
    await using place = await project({ systems: { one }, tools }, SCRIPTED);
    const { one: { reply } } = await answers(place.file);
    lacks(server.requests[0].text, "A1");
    lacks(server.requests[2].text, "Thanks");
    has(server.requests[3].text, "gold: Hi", "own 1", "in the depot", "own 3", "Thanks.");
    deepEqual(spoken(reply.transcript), [
      "user: gold: Hi",
      "assistant: own 1",
      "user: Order A1.",
      "assistant: find",
      "tool: in the depot",
      "assistant: own 3",
      "user: Thanks.",
      "assistant: own 4",
    ]);
    deepEqual(reply.steps.map(({ reply }) => reply.toolsCalled), [[], ["find"], []]);
  }
});

Deno.test("an application is told the talk so far and nothing else, and an empty answer ends it", async () => {
  const requests = [];
  const app = (_, request) => requests.push(request) === 1 ? "Which order?" : "";
  await using place = await project({}, SCRIPTED);
  await run(
    { cases: place.path("cases.csv"), systems: { app: { function: app } }, checks: ANY },
    { out: place.path("out/run") },
  );
  deepEqual(requests.map(({ input }) => JSON.parse(input).messages), [
    [user("Hi")],
    [user("Hi"), assistant("Which order?"), user("Order A1.")],
  ]);
  lacks(JSON.stringify(requests), "Thanks");
  equal(place.trials()[0].status, "empty");
});

Deno.test("a model plays the user from its goal and the dialogue, at the evaluation's cost", async () => {
  const script = [
    { tool: ["find", {}] },
    "How can I help?",
    says("Take it back."),
    "Done.",
    says(""),
  ];
  await using server = providerServer((_, n) => script[n - 1]);
  await using place = await project(played(server), WITH_GOAL);
  const { bill, rows } = await run(place.file);
  const { player, "llama-test": system } = Object.groupBy(server.requests, ({ model }) => model);
  equal(shown(player[1], "goal"), "Return the kettle");
  deepEqual(JSON.parse(shown(player[1], "dialogue")), [
    user("Hi"),
    assistant("How can I help?"),
    user("Take it back."),
    assistant("Done."),
  ]);
  lacks(player[1].text, "House rules", "depot", "the key");
  lacks(system.map(({ text }) => text).join(), "kettle");
  near(rows[0].cost, 3 * 0.00012);
  equal(place.trials()[0].cost_usd, "0.00036");
  near(bill.targets.find(({ target }) => target === "user vllm/player").spent, 2 * 0.0012);
  has(everythingIn(place.path("out/run/snapshots")), "vllm/player", '"max_turns": 8');
  lacks(await place.read("out/run/trials.csv"), "kettle");
  equal((await run(place.file)).bill.calls, 0);
});

Deno.test("max_turns ends a talk that goes on, and a dry run assumes that many", async () => {
  await using server = providerServer(({ model }) => model === "player" ? says("More.") : "Yes.");
  await using place = await project(played(server, { max_turns: 3 }), WITH_GOAL);
  equal((await run(place.file, { dryRun: true })).bill.calls, 5);
  const { bill, warnings } = await run(place.file);
  equal(bill.calls, 5);
  has(warnings.join(), "max_turns");
});

Deno.test("a user model that fails leaves the trial out, and one with no price bars a budget", async () => {
  await using server = providerServer(({ model }) => model === "player" ? { status: 500 } : "Yes.");
  await using place = await project(played(server), WITH_GOAL);
  const { warnings } = await run(place.file);
  deepEqual(place.trials().map((row) => [row.status, row.score]), [["ungraded", ""]]);
  has(warnings.join(), "plays the user");
  await place.rewrite({ user: { model: server.model("vllm/player", { price: undefined }) } });
  await refuses(() => run(place.file, { budget: 1 }), "not_ready", "user vllm/player");
});

Deno.test("no template may show the script or the goal, and slips in them are named", async () => {
  await using server = providerServer();
  await using place = await project(played(server), [{ ...SCRIPTED[0], ...WITH_GOAL[0] }]);
  for (const column of ["turns", "goal"]) {
    await place.rewrite({ defaults: { template: `{{input}} {{${column}}}` } });
    await refuses(() => run(place.file), "invalid_settings", "has not said yet");
  }
  await place.rewrite({ user: undefined });
  await place.write("cases.csv", csv([{ ...WITH_GOAL[0], turns: 3 }]));
  has((await run(place.file)).warnings.join(), "add user:");
  equal(server.requests.length, 1);
  await place.write("cases.csv", csv([{ ...SCRIPTED[0], turns: "Thanks." }]));
  await refuses(() => run(place.file), "invalid_cell", "row 1", "JSON list");
});

Deno.test("a record of a scripted talk is cut at the user's turns, and one without them is ungraded", async () => {
  const transcript = JSON.stringify([
    ...[user("Hi"), assistant("Which?"), user("Order A1."), calling("find", {})],
    ...[result("find", "lost"), assistant("Lost."), user("Thanks."), assistant("Bye.")],
  ]);
  const record = { case_id: "c1", output: "Bye." };
  await using place = await project(
    { systems: { old: { recorded: "a.csv" }, bare: { recorded: "a.csv" } } },
    SCRIPTED,
    { "a.csv": csv([{ ...record, system: "old", transcript }, { ...record, system: "bare" }]) },
  );
  const { old, bare } = await answers(place.file);
  deepEqual(old.reply.steps.map(({ reply }) => reply.text), ["Which?", "Lost.", "Bye."]);
  deepEqual([old.reply.toolsCalled, bare.failure.status], [["find"], "ungraded"]);
});
