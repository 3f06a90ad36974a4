import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { statIfExists } from "../../lib/io/files.ts";
import { Budget } from "../../lib/runner/calls/budget.ts";
import { Journal } from "../../lib/runner/calls/journal.ts";
import { run } from "../../lib/runner/mod.ts";
import { wordRun } from "../../lib/views/runner/run.ts";
import { progressText } from "../../scripts/cli/calling.ts";
import { has, near, refuses, ROOT } from "../support.ts";
import { csv, project, providerServer, questionOf, questions } from "./support.ts";

/** Input is free and output is $10 a million, so a call can cost $0.01 and by default costs $0.0001. */
const capped = (server, model = "openai/gpt-test", more = {}) =>
  server.model(model, { price: { input: 0, output: 10 }, max_output_tokens: 1000, ...more });
const FULL = { text: "yes", usage: { input_tokens: 1, output_tokens: 1000 } };

Deno.test("a dry run counts and prices, and calls and writes nothing", async () => {
  await using server = providerServer();
  await using place = await project({
    systems: { a: capped(server), b: capped(server) },
    trials: 3,
  }, questions(5));
  const result = await run(place.file, { dryRun: true });
  equal(result.bill.calls, 30);
  near(result.bill.spent, 30 * 500 * 10 / 1e6);
  near(result.bill.targets[0].ceiling, 15 * 0.01);
  has(wordRun(result).headline, "30 trials on 5 cases would take 30 calls and cost about $0.15");
  deepStrictEqual([server.requests.length, await statIfExists(place.path("out"))], [0, undefined]);

  await run(place.file, { limit: 1 });
  const { bill } = await run(place.file, { dryRun: true });
  deepStrictEqual([bill.calls, bill.reused], [24, 6]);
  near(bill.spent, 24 * 0.0001);
});

Deno.test("calls under way cannot pass the budget, and a resumed run shares it", async () => {
  await using server = providerServer(() => FULL);
  await using place = await project(
    { systems: { one: capped(server) }, concurrency: 16 },
    questions(20),
  );
  const first = await run(place.file, { budget: 0.055 });
  deepStrictEqual([first.bill.stopped.reason, server.requests.length, place.trials().length], [
    "budget",
    5,
    5,
  ]);
  await run(place.file, { budget: 0.055 });
  deepStrictEqual([server.requests.length, place.trials().length], [5, 5]);
  const last = await run(place.file, { budget: 0.2 });
  deepStrictEqual([last.bill.stopped, server.requests.length], [null, 20]);
});

Deno.test("what a cheap or a failed call did not use goes back into the budget", async () => {
  await using server = providerServer((_, n) => n % 2 ? { status: 500 } : "yes");
  await using place = await project({ systems: { one: capped(server) } }, questions(10));
  const { bill, rows } = await run(place.file, { budget: 0.011, concurrency: 1 });
  deepStrictEqual([bill.stopped, bill.calls, rows[0].scored], [null, 20, 10]);
  near(bill.spent, 0.001);
});

Deno.test("a call that may have been billed keeps its reservation", async () => {
  await using server = providerServer(() => ({ raw: "{" }));
  await using place = await project({
    systems: { one: capped(server) },
    retry: { max_attempts: 9 },
  });
  const { bill } = await run(place.file, { budget: 0.025 });
  deepStrictEqual([bill.stopped.reason, server.requests.length], ["budget", 2]);
});

Deno.test("the reservation covers the thinking that the SDK adds to Anthropic's limit", async () => {
  await using server = providerServer();
  const one = capped(server, "anthropic/claude-sonnet-4-5", { reasoning: "high" });
  await using place = await project({ systems: { one } });
  const { bill } = await run(place.file, { dryRun: true });
  await run(place.file);
  ok(server.requests[0].body.max_tokens > 1000);
  near(bill.targets[0].ceiling, server.requests[0].body.max_tokens * 10 / 1e6);
});

Deno.test("a budget that could not be kept is refused before any call, and 0 is a budget", async () => {
  await using server = providerServer();
  await using place = await project({
    systems: {
      a: server.model("vllm/unlisted", { price: undefined }),
      b: server.model("openai/gpt-test"),
      c: { command: ["true"] },
      d: capped(server),
    },
  });
  await refuses(
    () => run(place.file, { budget: 1 }),
    "not_ready",
    /system a.*a price/,
    /system b.*max_output_tokens/,
    /system c.*max_cost_per_call/,
  );
  await refuses(() => run(place.file, { budget: -1 }), "invalid_option", "--budget");
  equal((await run(place.file, { budget: 0, systems: ["d"] })).bill.stopped.reason, "budget");
  equal(server.requests.length, 0);
});

Deno.test("an application that costs more than it said stops the run", async () => {
  await using place = await project({}, questions(5));
  const { bill } = await run({
    cases: place.path("cases.csv"),
    systems: { app: { function: () => ({ output: "yes", cost_usd: 3 }), max_cost_per_call: 1 } },
  }, { out: place.path("out"), budget: 100, concurrency: 1 });
  has(bill.stopped.message, "cost $3.00, more than the $1.00 set aside");
  equal(bill.calls, 1);
});

Deno.test("no order of calls overspends", async () => {
  const call = fc.record({
    most: fc.integer({ min: 0, max: 40 }),
    share: fc.constantFrom(0, 0.5, 1),
    turns: fc.nat(9),
  });
  await fc.assert(fc.asyncProperty(fc.array(call), fc.nat(200), async (calls, limit) => {
    const budget = new Budget(limit, 0);
    let exposed = 0;
    await Promise.all(calls.map(async ({ most, share, turns }) => {
      if (!await budget.reserve(most)) return ok(budget.spent + most > limit);
      ok((exposed += most) <= limit);
      for (let i = 0; i < turns; i++) await null;
      exposed -= most * (1 - share);
      budget.settle(most, most * share);
    }));
  }));
});

Deno.test("the cache key covers system, settings, input and trial, but not prices or checks", async () => {
  await using server = providerServer();
  const one = server.model("openai/gpt-test", { prompt: "A" });
  await using place = await project({ systems: { one } });
  const newCalls = async (changes) => (await run(await place.rewrite(changes))).bill.calls;
  equal(await newCalls({}), 1);
  equal(await newCalls({ checks: { other: { type: "contains" } } }), 0);
  equal(await newCalls({ systems: { one: { ...one, price: { input: 10, output: 20 } } } }), 0);
  equal(place.trials()[0].cost_usd, "0.0012");
  equal(await newCalls({ trials: 3 }), 2);
  equal(await newCalls({ systems: { one, twin: one } }), 1);
  const changes = [
    { prompt: "B" },
    { temperature: 0 },
    { reasoning: "low" },
    { model: "openai/gpt-other" },
    { version: 2 },
    { template: "Q: {{input}}" },
  ];
  for (const change of changes) {
    equal(await newCalls({ systems: { one: { ...one, ...change } } }), 1);
  }
  await place.write("cases.csv", csv(questions(1, () => ({ input: "another" }))));
  equal(await newCalls({}), 1);
});

Deno.test("concurrency is bounded, and progress tells spend and time left", async () => {
  const gate = Promise.withResolvers();
  await using server = providerServer(async (_, n) => {
    if (n === 4) gate.resolve();
    await gate.promise;
    return "yes";
  });
  await using place = await project(
    { systems: { one: server.model("openai/gpt-test") } },
    questions(30),
  );
  const seen = [];
  await run(place.file, { concurrency: 4, onProgress: (progress) => seen.push(progress) });
  equal(server.load.most, 4);
  deepStrictEqual([seen.length, seen.at(-1).done, seen.at(-1).millisecondsLeft], [30, 30, 0]);
  near(seen.at(-1).spent, 30 * 0.00012);
  equal(
    progressText({ done: 5, total: 1200, spent: 0.25, millisecondsLeft: 90_000 }),
    "5 of 1,200, $0.25 spent, 90.0 s left",
  );
});

Deno.test("an outage stops the run, and --retry-failed fills only the gaps", async () => {
  let isDown = true;
  await using server = providerServer(() => isDown ? { status: 503 } : "yes");
  await using place = await project({
    systems: { one: server.model("openai/gpt-test") },
    concurrency: 1,
  }, questions(20));
  has((await run(place.file)).bill.stopped.message, "failed on 5 cases in a row", "HTTP 503");
  equal(server.requests.length, 15);
  isDown = false;
  const resumed = await run(place.file);
  deepStrictEqual([resumed.bill.calls, resumed.rows[0].excluded], [15, 5]);
  const again = await run(place.file, { retryFailed: true });
  deepStrictEqual([again.bill.calls, again.rows[0].excluded, place.trials().length], [5, 0, 35]);
  equal((await run(place.file)).rows[0].scored, 20);
});

Deno.test("a run that stops early keeps the rows of earlier runs", async () => {
  await using server = providerServer((request) =>
    request.model === "locked" ? { status: 401 } : "yes"
  );
  const a = server.model("openai/gpt-test");
  await using place = await project({ systems: { a }, concurrency: 1 }, questions(6));
  await run(place.file);
  await run(await place.rewrite({ systems: { b: server.model("openai/locked"), a } }));
  equal(place.trials().length, 6);
});

Deno.test("a table that a person edited is kept", async () => {
  await using server = providerServer();
  await using place = await project({ systems: { one: server.model("openai/gpt-test") } });
  await run(place.file);
  await place.write("out/run/trials.csv", "case_id,human_review\nc1,accept\n");
  const [, kept] = (await run(place.file)).warnings.join().match(/now (trials\.edited-\w+\.csv)/);
  has(await place.read(`out/run/${kept}`), "c1,accept");
  deepStrictEqual((await run(place.file)).warnings, []);
});

Deno.test("a journal line that a kill cut short costs only its own call", async () => {
  await using server = providerServer((request) => `yés ${questionOf(request)}`);
  await using place = await project({
    systems: { one: server.model("openai/gpt-test") },
    concurrency: 1,
  }, questions(4));
  await run(place.file);
  const whole = await place.read("out/run/journal.jsonl");
  await place.write("out/run/journal.jsonl", whole.slice(0, whole.lastIndexOf("yés")));
  const { bill, warnings } = await run(place.file);
  deepStrictEqual([bill.calls, bill.reused], [1, 3]);
  has(warnings.join(), "killed with 1 call under way");
  equal((await run(place.file)).bill.calls, 0);
});

Deno.test("a file that is no journal, or is damaged, is refused and left as it is", async () => {
  await using server = providerServer();
  await using place = await project({ systems: { one: server.model("openai/gpt-test") } });
  const header = '{"format":"parity-journal","version":1}\n';
  for (
    const [text, words] of [["my notes", "not a journal"], [
      header.replace("1", "2"),
      "not a journal",
    ], [`${header}oops\n`, "line 2 is damaged"]]
  ) {
    await place.write("out/run/journal.jsonl", text);
    await refuses(() => run(place.file), ["later_release", "record_damaged"], words);
    equal(await place.read("out/run/journal.jsonl"), text);
  }
});

Deno.test("a journal of version 1 still opens, and its keys still match", async () => {
  const sample = join(ROOT, "tests/fixtures/runner/v1");
  await using journal = await Journal.open(join(sample, "journal.jsonl"), { write: false });
  near(journal.charged("run"), 0.02);
  const { bill } = await run(join(sample, "run.yaml"), { out: sample, dryRun: true });
  deepStrictEqual([bill.calls, bill.reused], [0, 2]);
});
