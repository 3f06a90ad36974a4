import { deepEqual, equal, ok } from "node:assert/strict";
import { acceptedTaskCost, readTrials } from "../../lib/mod.ts";
import { run } from "../../lib/runner/mod.ts";
import { has, near, parity, refuses } from "../support.ts";
import { oneCall } from "./one_call.ts";
import { everythingIn, lacks, project, providerServer, questions, WIRE_MODELS } from "./support.ts";

const { compatible, chat } = WIRE_MODELS;

Deno.test("reasoning that is reported apart is paid for, and counts against the budget", async () => {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 50,
    total_tokens: 5050,
    completion_tokens_details: { reasoning_tokens: 4000 },
  };
  const price = { input: 1, output: 10 };
  near(+(await oneCall(compatible, { text: "yes", usage }, { price })).row.cost_usd, 0.0415);
  equal(
    (await oneCall(compatible, { text: "yes", usage: { ...usage, total_tokens: 9000 } })).row
      .cost_usd,
    "",
  );
  await using server = providerServer(() => ({ text: "yes", usage }));
  await using place = await project({
    systems: { one: server.model("xai/grok", { price, max_output_tokens: 5000 }) },
  }, questions(30));
  equal((await run(place.file, { budget: 0.3 })).bill.stopped.reason, "budget");
  ok(server.requests.length * 0.0415 <= 0.3);
});

Deno.test("a service tier is priced as declared or not at all, and a billed cost is used", async () => {
  const options = { serviceTier: "priority" };
  equal((await oneCall(chat, "yes", { options })).row.cost_usd, "");
  const price = { input: 1, output: 2, service_tiers: { priority: 2 } };
  near(+(await oneCall(chat, "yes", { options, price })).row.cost_usd, 0.00024);
  const usage = { prompt_tokens: 100, completion_tokens: 10, cost: 0.5 };
  equal((await oneCall(compatible, { text: "yes", usage })).row.cost_usd, "0.5");
});

Deno.test("a price per token is refused, and a model that is priced at 0 stays free", async () => {
  await refuses(
    () => oneCall(chat, "yes", { price: { input: 0.000003, output: 0.000015 } }),
    "invalid_settings",
    "per token",
  );
  const { row } = await oneCall(chat, "yes", { price: { input: 0, output: 0 } });
  deepEqual([row.cost_usd, row.free], ["0", "true"]);
});

Deno.test("a rubric's grader is no part of the saving, and an output limit gives a cap", async () => {
  await using server = providerServer(({ model }) =>
    model === "grader" ? '{"reason": "", "pass": true}' : "yes"
  );
  await using place = await project({
    systems: {
      incumbent: server.model("a/large", { price: { input: 10, output: 20 } }),
      candidate: server.model("a/small", { max_output_tokens: 100 }),
    },
    checks: {
      good: {
        type: "rubric",
        rubric: "Is it good?",
        version: 1,
        graders: [server.model("b/grader", { price: { input: 9, output: 9 } })],
      },
    },
  }, questions(3));
  const { file, rows } = await run(place.file);
  near(acceptedTaskCost(await readTrials(file)).ratios[0].ratio, 0.1);
  ok(rows[0].costCap === null && rows[1].costCap > 100 * 2e-6 && rows[1].costCap < 0.002);
});

Deno.test("a provider's error that echoes the request is in the journal, and in no output", async () => {
  for (const status of [400, 403]) {
    await using server = providerServer(({ text }) => ({
      status,
      error: { message: `cannot take: ${text}` },
    }));
    const cases = questions(6, (n) => ({ input: `the secret of patient ${n}` }));
    await using place = await project({ systems: { one: server.model("a/b") } }, cases);
    for (const flags of [[], ["--json"]]) {
      const { out, err } = await parity(["run", place.file, ...flags]);
      has(out + err, `HTTP ${status}`);
      lacks(out + err, "secret of patient");
    }
    has(everythingIn(place.path("out")), "secret of patient");
  }
});
