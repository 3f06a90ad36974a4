import { deepStrictEqual, equal } from "node:assert/strict";
import { run } from "../../lib/runner/mod.ts";
import { wordRun } from "../../lib/views/runner/run.ts";
import { has, refuses } from "../support.ts";
import { everythingIn, lacks, project, providerServer, questions } from "./support.ts";

const YES = 'export default () => "yes";';

Deno.test("a system whose files hold the output folder is not paid for twice", async () => {
  const app = { function: "app.js", isolate: false, files: ["."] };
  await using place = await project({ systems: { app } }, questions(2), { "app.js": YES });
  for (const out of [undefined, place.root]) {
    equal((await run(place.file, { out })).bill.calls, 2);
    equal((await run(place.file, { out })).bill.calls, 0);
  }
  await place.write("notes.txt", "new");
  equal((await run(place.file, { out: place.root })).bill.calls, 2);
});

Deno.test("editing a script that a command names by its full path asks again", async () => {
  await using place = await project({}, questions(1), { "app.js": "console.log('\"yes\"')" });
  const command = [Deno.execPath(), "run", "--no-config", "--no-lock", place.path("app.js")];
  await place.rewrite({ systems: { app: { command } } });
  equal((await run(place.file)).rows[0].meanScore, 1);
  await place.write("app.js", "console.log('\"no\"')");
  equal((await run(place.file)).rows[0].meanScore, 0);
});

Deno.test("an application that ran, but replied in the wrong shape, still uses up the budget", async () => {
  await using place = await project({});
  let calls = 0;
  const app = { function: () => ({ answer: ++calls }), cost_per_call: 1 };
  const spec = { cases: place.path("cases.csv"), systems: { app } };
  const reasons = [];
  for (let i = 0; i < 3; i++) {
    reasons.push((await run(spec, { out: place.path("out"), budget: 2 })).bill.stopped.reason);
  }
  deepStrictEqual([calls, reasons], [2, ["blocked", "blocked", "budget"]]);
});

Deno.test("an input that is too long for a model counts against it", async () => {
  const messages = {
    "openai/a": "Your input exceeds the context window of this model.",
    "anthropic/b": "prompt is too long: 210000 tokens > 200000 maximum",
    "google/c": "The input token count (9) exceeds the maximum number of tokens allowed (8).",
    "vllm/d": "This model's maximum context length is 4096 tokens.",
  };
  await using server = providerServer(({ model }) => {
    const [, message] = Object.entries(messages).find(([name]) => name.endsWith(`/${model}`));
    return { status: 400, error: { message } };
  });
  const systems = Object.keys(messages).map((name) => [name.at(-1), server.model(name)]);
  await using place = await project({ systems: Object.fromEntries(systems) });
  has((await run(place.file)).warnings.join(), "too long for the model");
  deepStrictEqual(
    place.trials().map(({ status, score, cost_usd }) => [status, score, cost_usd]),
    Array(4).fill(["truncated", "0", "0"]),
  );
});

Deno.test("a check that trips over a wrong answer does not get it left out", async () => {
  await using place = await project({}, questions(2));
  const { rows: [row] } = await run({
    cases: place.path("cases.csv"),
    systems: { app: { function: (input) => input.endsWith("1") ? "yes" : "garbage" } },
    checks: { right: { type: "exact" }, own: { type: "function", function: JSON.parse } },
  }, { out: place.path("out") });
  deepStrictEqual([row.scored, row.meanScore, row.excluded], [1, 0, 1]);
});

Deno.test("a holdout case is not sent as a message of a logged call", async () => {
  await using server = providerServer();
  const log = ["question 1", "question 9"]
    .map((content) => JSON.stringify({ messages: [{ role: "user", content }] }));
  await using place = await project(
    { calls: "log.jsonl", systems: { one: server.model("vllm/one") } },
    questions(1, () => ({ partition: "holdout" })),
    { "log.jsonl": log.join("\n") },
  );
  await run(place.file);
  deepStrictEqual(server.requests.map(({ body }) => body.messages[0].content), ["question 9"]);
});

Deno.test("secrets in a system's options and flags stay out of the snapshot", async () => {
  const options = { headers: { "x-api-key": "made-up-1" }, dbPassword: "made-up-2", size: "big" };
  const command = [Deno.execPath(), "eval", "console.log(1)", "--", "--token", "made-up-3"];
  await using place = await project({ systems: { app: { command, options } } });
  await run(place.file);
  const written = everythingIn(place.path("out"));
  has(written, '"size": "big"', "--token");
  lacks(written, "made-up");
});

Deno.test("a function that crashes its worker on loading is refused before any trial", async () => {
  await using place = await project({ systems: { app: { function: "app.js" } } }, questions(1), {
    "app.js":
      'Promise.reject(new Error("no database")); await new Promise((r) => setTimeout(r, 9e3));',
  });
  await refuses(() => run(place.file), "not_ready", "system app cannot be loaded", "no database");
});

Deno.test("when every call has failed, each later run says how to try them again", async () => {
  await using server = providerServer(() => ({ status: 500 }));
  await using place = await project({ systems: { one: server.model("vllm/one") } }, questions(2));
  for (let i = 0; i < 2; i++) {
    has(wordRun(await run(place.file)).findings.join(), "2 calls ran out", "--retry-failed");
  }
});

Deno.test("a long message is never cut in the middle of a key", async () => {
  const message = `${"word ".repeat(55)}sk-madeupmadeupmadeup0000 is wrong`;
  await using server = providerServer(() => ({ status: 401, error: { message } }));
  await using place = await project({ systems: { one: server.model("vllm/one") } });
  const { stopped } = (await run(place.file)).bill;
  has(stopped.message, "was not authorised");
  lacks(stopped.message, "sk-made");
});
