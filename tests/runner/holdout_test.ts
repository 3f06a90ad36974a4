import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { dirname } from "node:path";
import { run } from "../../lib/runner/mod.ts";
import { freeze } from "../../lib/study/freeze/freeze.ts";
import { gate } from "../../lib/study/gate/gate.ts";
import { ledger } from "../../lib/study/ledger/ledger.ts";
import { verify } from "../../lib/study/verify/verify.ts";
import { wordRun } from "../../lib/views/runner/run.ts";
import { labelAll, stagesOf } from "../gate/staged_study.ts";
import { has, refuses } from "../support.ts";
import { lacks, project, providerServer, questionOf, questions, rowsIn } from "./support.ts";

/** A frozen study of 40 holdout cases, numbered from 3, whose run file has a third system. */
async function study(
  script,
  { contract = {}, spec = () => ({}), more = () => ({}), frozen = true, size = 40 } = {},
) {
  const server = providerServer(script);
  const terms = {
    eval_id: "test",
    decision: "Replace large",
    systems: {
      incumbent: { name: "large", model: "openai/large" },
      candidate: { name: "small", model: "openai/small" },
    },
    evidence_custody: { cases: "cases.csv", holdout_custodian: "custodian" },
    frozen_files: ["run.yaml"],
    parity_gate: { margin: 0.1, sd: 0.1, incumbent_floor: 0.5, accept_low_power: true },
    retry: { max_attempts: 2 },
    ...contract,
  };
  const systems = Object.fromEntries(
    ["other", "large", "small"].map((name) => [name, server.model(`openai/${name}`)]),
  );
  const place = await project(
    { systems, trials: 5, retry: { max_attempts: 9 }, ...spec(server) },
    questions(size + 2, (n) => ({ partition: n > 2 ? "holdout" : "development", ...more(n) })),
    { "contract.yaml": JSON.stringify(terms), "prompt.md": "Say yes." },
  );
  if (frozen) await freeze(place.root);
  return {
    ...place,
    requests: server.requests,
    run: (options) => run(place.file, { study: place.root, ...options }),
    accesses: async () => (await ledger(place.root)).rows.filter(({ type }) => type === "access"),
    [Symbol.asyncDispose]: () =>
      Promise.all([server, place].map((one) => one[Symbol.asyncDispose]())),
  };
}

Deno.test("a holdout runs the frozen systems by the contract's plan, on record, and shows no score", async () => {
  let recorded;
  await using place = await study(async (_, n) => {
    if (n === 1) recorded = await place.read("ledger.jsonl");
    return "yes";
  }, { contract: { task_banks: { core: { trials_each: 2 } } } });
  await ledger(place.root, { action: "quarantine", cases: ["c42"], reason: "broken" });
  equal((await place.run({ dryRun: true })).bill.calls, 39 * 2 * 2);
  equal((await place.accesses()).length, 0);

  const result = await place.run({ by: "reviewer", concurrency: 1 });
  has(recorded, '"access"', "reviewer");
  deepStrictEqual([...new Set(place.requests.map(({ model }) => model))], ["large", "small"]);
  const order = [...new Set(place.requests.map(questionOf))];
  const sorted = order.toSorted((a, b) => a - b);
  deepStrictEqual([sorted[0], sorted.at(-1), place.requests.length], [3, 41, 156]);
  ok(order.join() !== sorted.join());
  deepStrictEqual(result.rows.map(({ meanScore }) => meanScore), [null, null]);
  lacks(JSON.stringify(wordRun(result)), "Mean score");

  const { verdict, receipt } = await gate(place.root, result.file);
  deepStrictEqual([verdict, (await verify(receipt)).verified], ["pass", true]);
  await refuses(() => place.run(), "holdout_used", "has been used");
});

Deno.test("a holdout stays closed without a valid freeze, or with flags that would change the run", async () => {
  await using place = await study(() => "yes", { frozen: false });
  await refuses(() => place.run(), "not_frozen", "not frozen");
  await freeze(place.root);
  await refuses(
    () => place.run({ trials: 9, out: place.path("elsewhere") }),
    "conflicting_options",
    "--out, --trials",
  );
  await refuses(() => place.run({ retryFailed: true }), "conflicting_options", "retry rule holds");
  await refuses(() => place.run({ budget: 1 }), "not_ready", "max_output_tokens");
  const copy = await place.write("copy.yaml", await place.read("run.yaml"));
  await refuses(() => run(copy, { study: place.root }), "not_as_frozen", "copy.yaml", "not frozen");
  await place.rewrite({ checks: { easy: { type: "pattern", value: "." } } });
  await refuses(() => place.run(), "not_as_frozen", "run.yaml has changed");
  deepStrictEqual([place.requests.length, await place.accesses()], [0, []]);
});

Deno.test("a run that the gate could not use, or would misread, leaves the holdout unspent", async () => {
  const systems = (server, small) => ({
    systems: { large: server.model("openai/large"), small: server.model("openai/small", small) },
  });
  const rubric = { tone: { type: "rubric", version: 1, rubric: "Polite" } };
  const slips = [
    [{ spec: (server) => systems(server, { model: "openai/huge" }) }, "not the frozen"],
    [
      { spec: (server) => systems(server, { prompt_file: "prompt.md" }) },
      "prompt.md shapes the results",
    ],
    [
      { spec: (server) => ({ checks: rubric, graders: [server.model("google/grader")] }) },
      "graders.model_rubric",
    ],
    [{ contract: { scoring: { lower_is_better: true } } }, "higher is better"],
    [{ contract: { blocking_gates: { leaks: 0 } } }, "nothing measures the blocking gate leaks"],
    [{ contract: { task_banks: { core: { variants_each: 2 } } } }, "fewer wordings"],
    [{ more: (n) => ({ adverse: n === 9 }) }, /type adverse.*c9/],
    [{ more: (n) => n === 9 && { expected: "" } }, /no check can be evaluated.*c9/],
  ];
  for (const [setup, words] of slips) {
    await using place = await study(() => "yes", setup);
    await refuses(() => place.run(), ["not_as_frozen", "unfit_design"], words);
    deepStrictEqual([place.requests.length, await place.accesses()], [0, []]);
  }
});

Deno.test("a holdout cannot be run afresh by deleting its journal", async () => {
  await using place = await study(() => "yes");
  const { file } = await place.run();
  equal((await place.run()).bill.calls, 0);
  await Deno.remove(dirname(file), { recursive: true });
  await refuses(() => place.run(), "holdout_used", "has been run", "Restore");
});

Deno.test("harm stops the run early, and the gate says fail; an equal candidate runs to the end", async () => {
  await using harmful = await study(({ model }) => model === "small" ? "no" : "yes");
  const { bill, file } = await harmful.run({ stopForHarm: true, concurrency: 1 });
  // At margin 0.1, n losses in a row give the mean of (1 + f × 0.9 / 1.1)^n over f = 0.05 … 0.95,
  // which is 18.0 at 7 and 29.2 at 8, against the 20 that alpha 0.05 needs.
  has(bill.stopped.message, "After 8 families");
  equal(harmful.requests.length, 16);
  equal((await gate(harmful.root, file)).verdict, "fail");

  await using harmless = await study(() => "yes");
  equal((await harmless.run({ stopForHarm: true })).denominators.finished, 80);
});

Deno.test("the contract's retry rule holds, and the gate's one repeat fills only the gaps", async () => {
  let isFlaky = true;
  await using place = await study((request) =>
    isFlaky && request.model === "small" && questionOf(request) < 7
      ? { status: questionOf(request) < 6 ? 503 : 400 }
      : "yes"
  );
  const { file } = await place.run();
  equal(Math.max(...rowsIn(file).map(({ attempt }) => attempt)), 2);
  isFlaky = false;
  equal((await place.run()).bill.calls, 0);
  equal((await gate(place.root, file)).verdict, "invalid");
  equal((await place.run()).bill.calls, 4);
  equal((await gate(place.root, file)).verdict, "pass");
});

const STAGED = { margin: 0.2, sd: 0.1, incumbent_floor: 0.5, stages: 4 };

Deno.test("a holdout is run stage by stage, and no further once the gate has decided", async () => {
  await using place = await study(() => "yes", { size: 80, contract: { parity_gate: STAGED } });
  const stages = await stagesOf(place);
  const stopped = await place.run({ signal: AbortSignal.abort() });
  equal(stopped.stage, undefined);

  // No loss in 20 cases does not show a margin of 0.2 at the first level, and none in 40 does at the second.
  const result = await place.run();
  deepStrictEqual(result.stage, { number: 2, of: 4, outcome: "shadow" });
  deepStrictEqual(
    new Set(place.requests.map((request) => `c${questionOf(request)}`)),
    new Set(stages.slice(0, 2).flat()),
  );
  equal(place.requests.length, 2 * 40);
  has(JSON.stringify(wordRun(result)), "Ran 80 trials on 40 cases", "later stages were not run");
  equal((await gate(place.root)).verdict, "pass");
  equal((await ledger(place.root)).denominators.available, 40);
});

Deno.test("a run with no checks waits for people after each stage, and a panel judges as it goes", async () => {
  const tie = JSON.stringify({ reason: "alike", verdict: "tie" });
  await using place = await study(
    ({ model }) => ({ large: "right", small: "right too" })[model] ?? tie,
    {
      size: 80,
      spec: (server) => ({
        checks: {},
        judges: ["anthropic/judge0", "google/judge1"].map((name) => server.model(name)),
      }),
      contract: { parity_gate: STAGED, scoring: { source: "panel" } },
    },
  );
  const outcomes = [];
  while (outcomes.at(-1) !== "shadow") {
    const result = await place.run();
    deepStrictEqual([result.stage.number, result.stage.outcome], [
      outcomes.length + 1,
      "needs_labels",
    ]);
    has(wordRun(result).commands.join(), "parity review");
    await labelAll(place, place.root);
    outcomes.push((await gate(place.root)).outcome);
  }
  deepStrictEqual(outcomes, ["continue", "shadow"]);
  has((await gate(place.root)).claim, "a panel's verdicts");
});
