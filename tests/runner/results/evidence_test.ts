import { deepEqual, equal } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { has, refuses } from "../../support.ts";
import {
  csv,
  everythingIn,
  lacks,
  project,
  providerServer,
  questionOf,
  questions,
  WIRE_MODELS,
} from "../support.ts";

const MODEL = "vllm/llama-test";
const TOOLS = { find_order: { fixtures: [{ result: { state: "shipped" } }] } };
const app = (reply) => ({ "app.js": `export default () => (${JSON.stringify(reply)});` });
const APP = { systems: { app: { function: "app.js#default", isolate: false } } };
const call = (name) => ({ id: name, type: "function", function: { name, arguments: "{}" } });

Deno.test("each code check says what it expected and found, but only with evidence", async () => {
  const checks = {
    queue: { type: "exact", field: "queue", value: "billing" },
    total: {
      type: "number",
      field: "total",
      value: "10",
      tolerance: 0.5,
      relative_tolerance: 0.07,
    },
    rude: { type: "contains", field: "note", value: "idiot", negate: true },
    absent: { type: "exact", field: "id", value: "1" },
    shape: { type: "json_schema", schema: { properties: { total: { type: "string" } } } },
    own: { type: "function", function: "check.js#default", weight: 0 },
    keyed: { type: "contains", value: "{{hint}}" },
  };
  const output = { queue: "Zebediah", total: 10.25, note: "x".repeat(200) };
  await using place = await project(
    { ...APP, checks },
    questions(2, (n) => ({ hint: n === 2 ? "x" : "" })),
    { ...app({ output }), "check.js": "export default () => false;" },
  );
  await run(place.file);
  lacks(
    await place.read("out/run/trials.csv"),
    "Zebediah",
    "reason",
    "transcript",
    "blocking_gates",
  );
  await run(place.file, { evidence: true });
  const [row] = place.trials();
  equal(row["reason.queue"], "Expected queue to be “billing”; found “Zebediah”.");
  equal(row["reason.total"], "Expected total to be 10, give or take 0.5 or 7%; found “10.25”.");
  equal(row["reason.rude"], `Expected note not to contain “idiot”; found “${"x".repeat(120)}…”.`);
  has(row["reason.absent"], "Expected JSON with the field id; found “{");
  has(row["reason.shape"], "to fit the schema. At /total:", '"string"');
  equal(row["reason.own"], "The function returned false.");
  equal(row["reason.keyed"], "Not evaluated: the case has no hint.");
  equal(row.grader_reason, "Failed: queue, absent, shape.");
  deepEqual([row.transcript, row.tools_called], [undefined, undefined]);
});

Deno.test("a rubric gives each grader's reason, and a correction its author's", async () => {
  await using server = providerServer(({ model }) =>
    JSON.stringify({ reason: `${model} thinks so`, pass: model === "kind" })
  );
  const rubric = { type: "rubric", rubric: "Polite", version: 1 };
  const graders = ["vllm/kind", "vllm/harsh"].map((name) => server.model(name));
  await using place = await project(
    {
      ...APP,
      checks: { both: { ...rubric, graders }, one: { ...rubric, graders: [graders[0]] } },
      corrections: [{
        check: "one",
        case: "c2",
        output: "yes",
        pass: false,
        by: "Noor",
        reason: "Curt",
      }],
    },
    questions(2),
    app("yes"),
  );
  await run(place.file);
  const asked = server.requests.length;
  await run(place.file, { evidence: true });
  const [first, second] = place.trials();
  equal(
    first["reason.both"],
    "vllm/kind (pass): kind thinks so\nvllm/harsh (fail): harsh thinks so",
  );
  deepEqual([first["reason.one"], second["reason.one"]], [
    "kind thinks so",
    "Decided by Noor: Curt",
  ]);
  equal(server.requests.length, asked);
});

Deno.test("a model keeps its calls and their results, on every wire and from the journal", async () => {
  for (const [model, settings] of Object.values(WIRE_MODELS)) {
    await using server = providerServer((request) =>
      questionOf(request) === 1 && !request.text.includes("shipped")
        ? { tool: ["find_order", { id: "A1" }] }
        : "yes"
    );
    const systems = { app: server.model(model, { ...settings, prompt: "Help." }) };
    await using place = await project({ systems, tools: TOOLS }, questions(2));
    await run(place.file);
    deepEqual(place.trials().map((row) => row.tools_called), ["find_order", "none"]);
    await run(place.file, { evidence: true });
    const [used, plain] = place.trials();
    deepEqual(JSON.parse(used.transcript), [
      { role: "system", content: "Help." },
      { role: "user", content: "question 1" },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ name: "find_order", arguments: '{"id":"A1"}' }],
      },
      { role: "tool", content: '{"state":"shipped"}', name: "find_order" },
      { role: "assistant", content: "yes" },
    ]);
    deepEqual([plain.transcript, server.requests.length], ["", 3]);
  }
});

Deno.test("calls in a case's conversation are not the system's own", async () => {
  const history = [
    { role: "user", content: "Where is it?" },
    { role: "assistant", tool_calls: [call("track")] },
    { role: "tool", tool_call_id: "track", content: "lost" },
  ];
  const transcript = [...history, { role: "assistant", tool_calls: [call("refund")] }];
  await using server = providerServer();
  await using place = await project(
    { systems: { ...APP.systems, model: server.model(MODEL) } },
    questions(1, () => ({ input: JSON.stringify(history) })),
    app({ output: "yes", transcript }),
  );
  await run(place.file, { evidence: true });
  const bySystem = Object.fromEntries(
    place.trials().map((
      row,
    ) => [row.system, [row.tools_called, JSON.parse(row.transcript).length]]),
  );
  deepEqual(bySystem, { app: ["refund", 4], model: ["none", 4] });
});

Deno.test("an application's transcript loses its secrets, and a tool's name any private text", async () => {
  const [known, guessed] = ["hunter2-hunter2-hunter2", `sk-${"a".repeat(24)}`];
  const transcript = [
    { role: "assistant", tool_calls: [call("search"), call("email Zebediah now")] },
    { role: "tool", content: `${known} "https://x.test/?token=abc" ${guessed}` },
  ];
  Deno.env.set("PARITY_TEST_SECRET", known);
  try {
    await using place = await project(APP, questions(1), app({ output: "yes", transcript }));
    await run(place.file);
    equal(place.trials()[0].tools_called, "search,other");
    await run(place.file, { evidence: true });
    equal(
      JSON.parse(place.trials()[0].transcript)[1].content,
      '[redacted] "https://x.test/?token=[redacted]" [redacted]',
    );
    lacks(everythingIn(place.path("out")), known);
  } finally {
    Deno.env.delete("PARITY_TEST_SECRET");
  }
});

Deno.test("a transcript that is no list of messages stops the run", async () => {
  await using place = await project(APP, questions(1), app({ output: "yes", transcript: ["hi"] }));
  has((await run(place.file)).bill.stopped.message, "transcript", "list of messages");
});

Deno.test("recorded answers keep their transcript and tools", async () => {
  const transcript = JSON.stringify([{ role: "assistant", tool_calls: [call("search")] }]);
  const answers = csv([{ case_id: "c1", output: "yes", transcript, tools_called: "search" }]);
  const systems = { old: { recorded: "answers.csv" } };
  await using place = await project({ systems }, questions(1), { "answers.csv": answers });
  await run(place.file, { evidence: true });
  const [row] = place.trials();
  deepEqual([row.tools_called, JSON.parse(row.transcript)[0].tool_calls[0].name], [
    "search",
    "search",
  ]);
});

Deno.test("every row names the gates of the checks and of the application", async () => {
  const checks = { calm: { type: "contains", value: "!", negate: true, blocking: "shouting" } };
  const files = app({ output: "yes", events: { leaks: 0 } });
  await using place = await project({ ...APP, checks }, questions(2), files);
  await run(place.file);
  deepEqual(place.trials().map((row) => row.blocking_gates), ["leaks,shouting", "leaks,shouting"]);
  await place.rewrite({ checks: { calm: { ...checks.calm, blocking: "blocking_gates" } } });
  await refuses(() => run(place.file), "invalid_settings", "cannot name a blocking gate");
});
