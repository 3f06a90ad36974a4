import { deepStrictEqual, equal, notDeepStrictEqual, ok } from "node:assert/strict";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { run } from "../../lib/runner/mod.ts";
import { wordRun } from "../../lib/views/runner/run.ts";
import { has, near, refuses } from "../support.ts";
import {
  csv,
  everythingIn,
  lacks,
  project,
  providerServer,
  questionOf,
  questions,
} from "./support.ts";

const jsonl = (...records) => records.map((record) => JSON.stringify(record)).join("\n");
const user = (content) => ({ role: "user", content });
const fromLog = (systems, records, more = {}) =>
  project(
    {
      cases: undefined,
      calls: "log.jsonl",
      systems,
      checks: { any: { type: "pattern", value: "." } },
      ...more,
    },
    [],
    {
      "log.jsonl": jsonl(...records),
    },
  );

Deno.test("systems × wordings × trials are all run, and each system goes first in turn", async () => {
  await using server = providerServer();
  const cases = [
    { case_id: "001", variant: "plain", input: "question 1", expected: "yes", bank: "edge" },
    { case_id: "001", variant: "terse", input: "question 2" },
    { case_id: "=1+1", variant: "plain", input: "question 3", expected: "yes", bank: "core" },
  ];
  const systems = Object.fromEntries(
    ["a", "b", "c"].map((name) => [name, server.model(`openai/${name}`)]),
  );
  await using place = await project({ systems, trials: 2, concurrency: 1 }, cases);
  const { file } = await run(place.file);
  equal(server.requests.map(({ model }) => model).join(""), "abcbcacab".repeat(2));
  ok(server.requests.every(({ body }) => body.input.length === 1));
  const rows = (await readTrials(file, { cases: place.path("cases.csv") })).objects();
  equal(
    new Set(rows.map((row) => [row.case_id, row.variant, row.system, row.trial].join())).size,
    18,
  );
  ok(
    rows.every((row) => row.score === 1 && row.bank === (row.case_id === "001" ? "edge" : "core")),
  );
  has(await place.read("out/run/trials.csv"), "'=1+1");
});

Deno.test("families run together, in an order that the seed decides and the file does not", async () => {
  const orderOf = async (cases, seed) => {
    await using server = providerServer();
    await using place = await project({
      systems: { a: server.model("openai/a") },
      concurrency: 1,
      seed,
    }, cases);
    await run(place.file);
    return server.requests.map((request) => questionOf(request) % 8);
  };
  const cases = questions(16, (n) => ({ family: `f${n % 8}` }));
  const order = await orderOf(cases, 0);
  ok(order.every((family, i) => family === order[i - i % 2]));
  deepStrictEqual(await orderOf(cases.toReversed(), 0), order);
  notDeepStrictEqual(await orderOf(cases, 1), order);
});

Deno.test("without a study, no holdout case, relative or twin is sent", async () => {
  await using server = providerServer();
  const cases = [
    { case_id: "open", input: "question 1", partition: "development" },
    { case_id: "held", input: "question 2", partition: "Holdout", family: "f" },
    { case_id: "relative", input: "question 3", family: "f" },
    { case_id: "twin", input: "question 2" },
  ];
  await using place = await project(
    { systems: { a: server.model("openai/a") }, checks: {} },
    cases,
  );
  const result = await run(place.file);
  deepStrictEqual(server.requests.map(questionOf), [1]);
  has(wordRun(result).notes.join(), "3 cases of the holdout");
  await place.write("cases.csv", csv([cases[1]]));
  await refuses(() => run(place.file), "nothing_to_do", "Every case is in the holdout");
  await place.write("cases.csv", csv(questions(2, (n) => ({ split: n > 1 ? "holdout" : "dev" }))));
  await refuses(() => run(place.file), "ambiguous_input", "columns: { partition: split }");
  equal(
    (await run(await place.rewrite({ columns: { partition: "split" } }))).denominators.heldOut,
    1,
  );
});

Deno.test("the snapshot is there before the first call, and private text needs --evidence", async () => {
  let pinned;
  await using server = providerServer(() => {
    pinned = everythingIn(place.path("out/run/snapshots"));
    return "a private answer";
  });
  await using place = await project(
    {
      systems: {
        a: server.model("openai/a", {
          prompt_file: "prompt.md",
          template: "{{tier}}: {{input}}",
          temperature: 0,
        }),
      },
    },
    questions(1, () => ({ tier: "gold customer" })),
    { "prompt.md": "Answer briefly." },
  );
  await run(place.file);
  has(pinned, "Answer briefly.", "{{tier}}: {{input}}", '"temperature": 0', '"version": 1');
  has(server.requests[0].text, "gold customer: question 1");
  lacks(pinned + await place.read("out/run/trials.csv"), "question 1", "private answer", "gold");
  await run(place.file, { evidence: true });
  has(await place.read("out/run/trials.csv"), "question 1", "a private answer");
});

Deno.test("a log of OpenAI, Anthropic and Google calls is replayed, beside what production answered", async () => {
  await using server = providerServer();
  const openai = {
    case_id: "a",
    request: {
      model: "gpt-4o",
      messages: [{ role: "system", content: "Old prompt." }, user("question 1")],
    },
    response: {
      model: "gpt-4o",
      choices: [{ message: { role: "assistant", content: "old one" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1000, completion_tokens: 100 },
    },
  };
  const anthropic = {
    case_id: "b",
    request: {
      system: "Old prompt.",
      messages: [
        user("question 2"),
        {
          role: "assistant",
          content: [{ type: "tool_use", id: "t1", name: "look", input: { q: 1 } }],
        },
        user([{ type: "tool_result", tool_use_id: "t1", content: "looked up" }]),
      ],
      tools: [{ name: "look", input_schema: { type: "object" } }],
    },
    response: { content: [{ type: "text", text: "old tw" }], stop_reason: "max_tokens" },
    cost_usd: 0.5,
  };
  const google = {
    case_id: "c",
    request: { contents: [{ parts: [{ text: "question 3" }] }] },
    response: {
      candidates: [{
        content: { role: "model", parts: [{ text: "old three" }] },
        finishReason: "STOP",
      }],
    },
  };
  const failed = {
    case_id: "d",
    request: { messages: [user("question 4")] },
    response: { error: { message: "overloaded" } },
  };
  await using place = await fromLog(
    {
      old: { recorded: true },
      same: server.model("anthropic/same"),
      fresh: server.model("google/fresh", { prompt: "New prompt." }),
    },
    [openai, anthropic, google, failed],
  );
  const { bill, warnings } = await run(place.file, { evidence: true });
  const old = place.trials().filter(({ system }) => system === "old");
  deepStrictEqual(old.map((row) => [row.output, row.status, row.cost_usd]), [
    ["old one", "ok", "0.0035"], // at gpt-4o's list price of $2.50 and $10 a million
    ["old tw", "truncated", "0.5"],
    ["old three", "ok", ""],
  ]);
  has(warnings.join(), "1 trial has no recorded answer");
  near(bill.spent, 8 * 0.00012);
  const sent = (model, n) =>
    server.requests.find((one) => one.model === model && questionOf(one) === n).text;
  has(sent("same", 2), "Old prompt.", "looked up");
  has(sent("fresh", 1), "New prompt.");
  lacks(sent("fresh", 1), "Old prompt.", "old one");
});

Deno.test("a log's ids hold no text, a repeat is one case, a conversation one family, and images are listed", async () => {
  await using server = providerServer();
  const opening = [user("my secret question"), { role: "assistant", content: "the logged answer" }];
  await using place = await fromLog({ one: server.model("openai/one") }, [
    { messages: opening },
    { messages: opening },
    { messages: [...opening, user("and then?")] },
    {
      custom_id: "picture",
      body: {
        messages: [user([{ type: "image_url", image_url: { url: `${server.url}/a.png` } }])],
      },
    },
    { messages: [user("held")], metadata: { partition: "holdout" } },
  ]);
  const { warnings, denominators } = await run(place.file);
  const rows = place.trials();
  deepStrictEqual([rows.length, rows[0].family === rows[1].family, denominators.heldOut], [
    2,
    true,
    1,
  ]);
  has(rows[0].case_id, /^call-[0-9a-f]{12}$/);
  has(warnings.join(), "1 logged call repeats", "not text: picture");
  deepStrictEqual(server.requests.map(({ body }) => body.input.length).sort(), [1, 3]);
});

Deno.test("where a logged call ended by asking for a tool, asking is the answer", async () => {
  await using server = providerServer(() => ({ tool: ["refund", { order: 7 }] }));
  const tool_calls = [{
    id: "1",
    type: "function",
    function: { name: "refund", arguments: '{"order": 7}' },
  }];
  await using place = await fromLog(
    { old: { recorded: true }, one: server.model("anthropic/one") },
    [{
      messages: [user("refund order 7"), { role: "assistant", content: null, tool_calls }],
      tools: [{ type: "function", function: { name: "refund", parameters: { type: "object" } } }],
    }],
    { checks: { order: { type: "number", field: "tool_calls.0.arguments.order", value: 7 } } },
  );
  deepStrictEqual((await run(place.file)).rows.map(({ meanScore }) => meanScore), [1, 1]);
});

Deno.test("a table of recorded answers keeps each trial's last attempt, and refuses duplicates", async () => {
  const rows = [
    { case_id: "c1", system: "old", trial: 0, attempt: 2, output: "yes" },
    { case_id: "c1", system: "old", trial: 0, attempt: 1, status: "timeout" },
    { case_id: "c1", system: "old", trial: 1, attempt: 1, output: "no" },
    { case_id: "c1", system: "other", trial: 0, attempt: 1, output: "no" },
  ];
  await using place = await project(
    { systems: { old: { recorded: "a.csv" } }, trials: 3 },
    questions(1),
    { "a.csv": csv(rows) },
  );
  await run(place.file);
  deepStrictEqual(place.trials().map(({ score }) => score), ["1", "0"]);
  await place.write("a.csv", csv([...rows, rows[2]]));
  await refuses(() => run(place.file), "duplicate_row", "two answers", '"c1"');
});

Deno.test("slips in a run file or its cases are refused with the way out", async () => {
  await using server = providerServer();
  const one = server.model("openai/one");
  await using place = await project({ systems: { one } }, questions(1), {
    "other.csv": "id,question\n1,hello\n",
    "blank.csv": "case_id,input\na,\n",
    "log.jsonl": '{"prompt": "hello"}',
  });
  const slips = [
    [{ trails: 2 }, /line \d+: trails is not a known key. Did you mean "trials"/],
    [{ systems: { one: { ...one, model: "gpt-5" } } }, "openai/NAME"],
    [{ systems: { one: { prompt: "x" } } }, "needs a model"],
    [{ systems: { one: { ...one, template: "{{input}} {{expected}}" } } }, "answer key"],
    [{ systems: { one: { ...one, template: "{{inptu}}" } } }, 'Did you mean "input"'],
    [
      { systems: { one: { ...one, api_key_env: "PARITY_TEST_UNSET" } } },
      "PARITY_TEST_UNSET is not set",
    ],
    [{ systems: { one: { recorded: true } } }, "no log"],
    [{ incumbent: "on" }, 'Did you mean "one"'],
    [{ cases: undefined }, "cases is missing"],
    [{ cases: "other.csv" }, 'columns: { input: "THEIRS" }'],
    [{ cases: "blank.csv" }, /blank.csv, row 1.*has no input/],
    [{ calls: "log.jsonl" }, "line 1: there are no messages"],
    [{ trials: 1e6 }, "trials"],
  ];
  for (const [changes, words] of slips) {
    await refuses(async () => run(await place.rewrite(changes)), [
      "invalid_settings",
      "not_ready",
      "unknown_name",
      "missing_column",
      "invalid_cell",
      "malformed_file",
    ], words);
  }
  equal(server.requests.length, 0);
  await run(
    await place.rewrite({ cases: "other.csv", columns: { input: "question" }, checks: {} }),
  );
  has(server.requests[0].text, "hello");
});

Deno.test("recorded answers keep their one-hour cache writes", async () => {
  const usage = { input_tokens: 900, cache_write_tokens: 500, cache_write_1h_tokens: 300 };
  await using place = await project(
    { systems: { old: { recorded: "a.csv" } } },
    questions(1),
    { "a.csv": csv([{ case_id: "c1", output: "yes", ...usage }]) },
  );
  await run(place.file);
  equal(place.trials()[0].cache_write_1h_tokens, "300");
});
