import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { statIfExists } from "../../lib/io/files.ts";
import { run, toolResult } from "../../lib/runner/mod.ts";
import { has, refuses } from "../support.ts";
import { lacks, project, questions, rowsIn } from "./support.ts";

const command = (file) => [Deno.execPath(), "run", "-A", "--no-config", "--no-lock", file];
const READ = "const request = await new Response(Deno.stdin.readable).json();";

/** Runs a function of the test's own. */
async function inline(answer, spec = {}, cases = 1) {
  await using place = await project({}, questions(cases));
  const result = await run({
    cases: place.path("cases.csv"),
    systems: { app: { function: answer, ...spec.system } },
    checks: spec.checks ?? { right: { type: "exact" } },
    tools: spec.tools,
    retry: { backoff_seconds: 0 },
  }, { out: place.path("out") });
  return { ...result, trials: result.file ? rowsIn(result.file) : [] };
}

Deno.test("each trial of a function starts with fresh modules and an empty folder", async () => {
  const code = `let calls = 0;
    export default (input, { scratch }) => {
      const files = [...Deno.readDirSync(scratch)].length;
      Deno.writeTextFileSync(scratch + "/left", "");
      return ++calls === 1 && files === 0 ? "yes" : "dirty";
    };`;
  await using place = await project(
    {
      systems: { clean: { function: "app.js" }, shared: { function: "app.js", isolate: false } },
      trials: 3,
    },
    questions(1),
    { "app.js": code },
  );
  deepStrictEqual((await run(place.file)).rows.map(({ meanScore }) => meanScore), [1, 1 / 3]);
});

Deno.test("an application gets the input and fixtures, never the answer key, and its folder is removed", async () => {
  let seen;
  const { trials } = await inline((_, request) => {
    seen = request;
    return toolResult(request.fixtures, "stock", { item: "tent" });
  }, {
    system: { prompt: "P" },
    tools: { stock: { fixtures: [{ args: { item: "tent" }, result: "no" }] } },
  });
  deepStrictEqual([seen.input, seen.case_id, seen.trial, seen.prompt], [
    "question 1",
    "c1",
    1,
    "P",
  ]);
  lacks(JSON.stringify(seen), '"yes"', "expected");
  deepStrictEqual([trials[0].status, trials[0].score, await statIfExists(seen.scratch)], [
    "ok",
    "0",
    undefined,
  ]);
});

Deno.test("an application reports its status, cost, model, events and state", async () => {
  const { trials: [row] } = await inline(
    () => ({
      output: { done: true },
      cost_usd: 0,
      model: "m-1",
      events: { writes: 2 },
      state: { paid: 5 },
    }),
    {
      system: { cost_per_call: 9 },
      checks: { paid: { type: "function", function: (_, { state }) => state.paid === 5 } },
    },
  );
  deepStrictEqual([row.score, row.cost_usd, row.model_used, row.writes], ["1", "0", "m-1", "2"]);
  equal((await inline(() => ({ status: "refused" }))).trials[0].status, "refused");
  equal((await inline(() => undefined)).trials[0].status, "empty");
  equal((await inline(() => "yes")).trials[0].cost_usd, "");
  const usage = { prompt_tokens: 1000, completion_tokens: 500 };
  const priced = await inline(() => ({ output: "yes", usage }), {
    system: { price: { input: 1, output: 2 } },
  });
  equal(priced.trials[0].cost_usd, "0.002");
});

Deno.test("an application's faults are retried, with their costs and events kept", async () => {
  const replies = [{ status: "rate_limit", retry_after: 0 }, {
    status: "timeout",
    cost_usd: 0.5,
    events: { writes: 1 },
  }, "yes"];
  const { trials } = await inline(() => replies.shift());
  deepStrictEqual(trials.map((row) => [row.status, row.cost_usd, row.writes]), [
    ["rate_limit", "0", ""],
    ["timeout", "0.5", "1"],
    ["ok", "", ""],
  ]);
  const crashed = await inline(() => Promise.reject(new Error("boom")));
  deepStrictEqual(crashed.trials.map(({ status }) => status), Array(3).fill("provider_error"));
  has(crashed.warnings.join(), "the journal has the details");
  ok(!crashed.warnings.join().includes("boom"));
});

Deno.test("a key problem or a reply of the wrong shape stops the run, and scores nothing", async () => {
  const stops = [
    [() => ({ status: "billing_error" }), "key or its bill"],
    [() => Promise.reject(Object.assign(new Error("bad key"), { status: 401 })), "not authorised"],
    [() => ({ answer: "yes" }), '{"output": ...}'],
    [() => ({ output: "yes", events: { score: 1 } }), "events"],
  ];
  for (const [answer, words] of stops) {
    const { bill, trials } = await inline(answer);
    has(bill.stopped.message, words);
    equal(trials.length, 0);
  }
});

Deno.test("an endless loop and a command that hangs are timeouts", async () => {
  await using place = await project(
    {
      systems: { loop: { function: "loop.js" }, hang: { command: command("hang.js") } },
      retry: { timeout_seconds: 0.3, max_attempts: 1 },
    },
    questions(1),
    { "loop.js": "export default () => { for (;;); };", "hang.js": "setInterval(() => {}, 1000);" },
  );
  await run(place.file);
  deepStrictEqual(place.trials().map(({ status }) => status), ["timeout", "timeout"]);
});

Deno.test("a command speaks JSON, and its input is never part of a command line", async () => {
  const input = '$(echo no); `no` "quoted" ünï\nline two';
  await using place = await project(
    {
      systems: {
        echo: { command: command("echo.js") },
        noisy: { command: command("noisy.js") },
        dies: { command: command("dies.js") },
      },
      retry: { max_attempts: 1 },
    },
    questions(1, () => ({ input, expected: input })),
    {
      "echo.js": `${READ} console.log(JSON.stringify({ output: request.input, cost_usd: 0.25 }));`,
      "noisy.js": 'console.log("starting"); console.log("{}");',
      "dies.js": 'console.error("out of memory"); Deno.exit(3);',
    },
  );
  const { rows, warnings } = await run(place.file);
  deepStrictEqual(rows.map((row) => [row.meanScore, row.cost]), [[1, 0.25], [null, null], [
    null,
    null,
  ]]);
  has(warnings.join(), "not one JSON value", "exit code 3");
});

Deno.test("changing an application's code, its imports or its listed files asks it again", async () => {
  await using place = await project(
    { systems: { app: { function: "app.js", files: ["index"] } } },
    questions(1),
    {
      "app.js": 'import { word } from "./word.js"; export default () => word;',
      "word.js": 'export const word = "yes";',
      "index/a.txt": "1",
    },
  );
  const outcome = async () => {
    const { bill, rows } = await run(place.file);
    return [bill.calls, rows[0].meanScore];
  };
  deepStrictEqual([await outcome(), await outcome()], [[1, 1], [0, 1]]);
  await place.write("word.js", 'export const word = "no";');
  deepStrictEqual(await outcome(), [1, 0]);
  await place.write("index/a.txt", "2");
  deepStrictEqual(await outcome(), [1, 0]);
});

Deno.test("an application that cannot start is refused before any call", async () => {
  await using place = await project(
    { systems: { app: { function: "app.js#anser" } } },
    questions(1),
    {
      "app.js": "export const answer = () => 'yes';",
    },
  );
  await refuses(() => run(place.file), "not_ready", "exports no function as anser");
  const { bill } = await run(await place.rewrite({ systems: { app: { command: ["./absent"] } } }));
  has(bill.stopped.message, "cannot be started");
});
