import { deepEqual, equal, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { freeze, gate, ledger, rehearse, split } from "../../../lib/mod.ts";
import { run } from "../../../lib/runner/mod.ts";
import { has, refuses } from "../../support.ts";
import { csv, questionOf, questions } from "../support.ts";
import { CASES, runStudy, TERMS } from "./run_study.ts";

const COST = { require_one_of: ["lower_accepted_task_cost"], minimum_meaningful_delta: 0.2 };
const RIGHT = { right: { type: "exact" } };
const NO_PROMISE = { type: "contains", value: "promise", negate: true, blocking: "promises" };

/** Logged answers to every case, of which `change` alters some, or with `null` drops them. */
const logged = (change = () => ({})) =>
  csv(CASES.flatMap(({ case_id }, i) => {
    const own = change(i + 1);
    return own === null
      ? []
      : { case_id, output: "yes", cost_usd: 1, model_used: "gpt-large", ...own };
  }));
const withRecorded = (server) => ({
  systems: { today: { recorded: "logged.csv" }, small: server.model("openai/small") },
});

Deno.test("a contract takes systems, cases, trials, gates, files and results from its run file", async () => {
  await using place = await runStudy({
    spec: (server) => ({
      systems: {
        large: server.model("openai/large", { prompt: "Agree." }),
        small: server.model("openai/small", { prompt_file: "prompt.md" }),
      },
      trials: 2,
      checks: {
        own: { type: "function", function: "check.ts" },
        calm: NO_PROMISE,
        quiet: { ...NO_PROMISE, blocking: "leaks" },
      },
    }),
    contract: { blocking_gates: { leaks: 3 } },
    files: { "prompt.md": "Say yes.", "check.ts": "export default (text) => text === 'yes';" },
  });
  await refuses(() => freeze(place.root), "invalid_settings", "give run.yaml to parity run");
  await place.develop();
  equal((await rehearse(place.root, { runs: 20 })).denominators.holdoutCases, 40);
  const calls = place.server.requests.length;
  ok((await freeze(place.root)).rehearsal);
  equal(place.server.requests.length, calls);

  const { contract } = await place.frozen();
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  deepEqual(
    Object.values(contract.systems).map((one) => [one.name, one.model, one.prompt_hash, one.files]),
    [
      ["large", "openai/large", sha256("Agree."), ["run.yaml"]],
      ["small", "openai/small", sha256("Say yes."), ["prompt.md", "run.yaml"]],
    ],
  );
  equal(contract.evidence_custody.cases, "cases.csv");
  equal(contract.task_banks.core.trials_each, 2);
  deepEqual(contract.blocking_gates, { leaks: 3, promises: 0 });
  deepEqual(contract.frozen_files, ["check.ts"]);
  deepEqual(contract.parity_gate.development_results, ["out/run/trials.csv"]);
  equal((await freeze(place.root)).isNew, false);

  await refuses(() => gate(place.root), "missing_option", "parity run --study");
  equal((await place.runHoldout()).denominators.finished, 40 * 2 * 2);
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("a contract with no run file is stored without the keys that one brings", async () => {
  await using place = await runStudy({
    contract: {
      run: undefined,
      systems: { incumbent: { model: "a" }, candidate: { model: "b" } },
      evidence_custody: { cases: "cases.csv", holdout_custodian: "custodian" },
      graders: { model_rubric: { model: "judge" } },
      parity_gate: { ...TERMS.parity_gate, sd: 0.1 },
    },
  });
  await freeze(place.root);
  const { contract } = await place.frozen();
  deepEqual(["run" in contract, "reviews" in contract.graders.model_rubric], [false, false]);
});

Deno.test("split and ledger find the cases of a run file in another folder, under their own headers", async () => {
  const cases = questions(60).map(({ case_id, input, expected }) => (
    { ticket: case_id, question: input, answer: expected }
  ));
  await using place = await runStudy({
    contract: { run: "runs/big.yaml" },
    files: { "tickets.csv": csv(cases) },
  });
  const file = await place.write(
    "runs/big.yaml",
    JSON.stringify({
      ...JSON.parse(await place.read("run.yaml")),
      cases: "../tickets.csv",
      columns: { case_id: "ticket", input: "question", expected: "answer" },
    }),
  );
  await split(place.root);
  equal((await ledger(place.root)).denominators.holdoutCases, 36);
  await run(file);
  await freeze(place.root);
  await run(file, { study: place.root });
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("all that the contract and the run file differ in is listed at once", async () => {
  await using place = await runStudy({
    spec: () => ({ trials: 2 }),
    contract: {
      systems: { incumbent: { name: "small" }, candidate: { model: "openai/huge" } },
      evidence_custody: { cases: "other.csv" },
      task_banks: { core: { trials_each: 1 } },
    },
  });
  await refuses(
    () => freeze(place.root),
    "invalid_settings",
    'systems.incumbent.name: it is "small", and run.yaml has "large"',
    'systems.candidate.model: it is "openai/huge"',
    "evidence_custody.cases",
    "task_banks.core.trials_each",
    "holdout_custodian",
  );
  await refuses(() => split(place.root), "invalid_settings", "evidence_custody.cases");
});

Deno.test("among several candidates the contract chooses", async () => {
  await using place = await runStudy({
    spec: (server) => ({
      systems: Object.fromEntries(
        ["large", "small", "tiny"].map((name) => [name, server.model(`openai/${name}`)]),
      ),
    }),
  });
  await place.develop();
  await refuses(() => freeze(place.root), "invalid_settings", "candidate.name: one of small, tiny");
  await place.terms({ systems: { candidate: { name: "tny" } } });
  await refuses(() => freeze(place.root), "invalid_settings", 'Did you mean "tiny"');
  await place.terms({ systems: { candidate: { name: "tiny" } } });
  await freeze(place.root);
  equal((await place.frozen()).contract.systems.candidate.model, "openai/tiny");
});

Deno.test("freeze lists all that the run would be refused for, with the design's faults, and needs no key", async () => {
  await using place = await runStudy({
    spec: () => ({
      systems: {
        large: { model: "openai/unpriced", api_key_env: "NO_SUCH_KEY", prompt: "Agree." },
        small: { function: "app.ts#absent" },
      },
    }),
    cases: CASES.map((item, i) => ({ ...item, adverse: i === 30, expected: i === 40 ? "" : "y" })),
    files: { "app.ts": "export const answer = () => 'yes';" },
    contract: {
      systems: { incumbent: { prompt_hash: "abc" } },
      task_banks: { core: { variants_each: 2, base_tasks: 50 } },
      benefit_gate: COST,
      parity_gate: { margin: 0.01, sd: 0.5, incumbent_floor: 0.4 },
    },
  });
  await refuses(
    () => freeze(place.root),
    "unfit_design",
    "lacks 10 core cases",
    "systems.incumbent.prompt_hash",
    "exports no function as absent",
    "large has no price",
    "fewer wordings",
    /no check can be evaluated.*c41/,
    /type adverse.*c31/,
    "accept_low_power",
  );
  await place.rewrite({ checks: { right: { type: "exakt" } } });
  await refuses(() => freeze(place.root), "unfit_design", "lacks 10 core cases", "exakt");
});

Deno.test("recorded answers must cover the holdout's cases, trials, costs and model", async () => {
  const slips = [
    [(n) => n > 60 ? null : {}, {}, "no recorded answer to 4 holdout cases (c61", "limit is 2"],
    [(n) => n === 30 && { status: "timeout" }, {}, "no recorded answer to 1 holdout case (c30)"],
    [() => ({}), { trials: 2 }, "fewer recorded trials than are planned of 40"],
    [(n) => n === 50 && { cost_usd: "" }, {}, "no recorded cost for 1 holdout case (c50)"],
    [(n) => n > 60 && { model_used: "gpt-other" }, {}, "10.0% of the incumbent's", "gpt-other"],
  ];
  for (const [change, more, ...words] of slips) {
    await using place = await runStudy({
      spec: (server) => ({ ...withRecorded(server), ...more }),
      files: { "logged.csv": logged(change) },
      contract: { benefit_gate: COST },
    });
    await place.develop();
    await refuses(() => freeze(place.root), "unfit_design", ...words);
  }
});

Deno.test("a system with no model is known by the model that answers for it, and by its files", async () => {
  await using place = await runStudy({
    spec: () => ({
      systems: { today: { recorded: "logged.csv" }, app: { function: "app.ts", isolate: false } },
    }),
    files: {
      "logged.csv": logged((n) => n === 64 ? null : {}),
      "app.ts": "import { word } from './word.ts'; export default () => word;",
      "word.ts": "export const word = { output: 'yes', events: { writes: 0 } };",
    },
    contract: { blocking_gates: { writes: 0, leaks: 0 }, benefit_gate: COST },
  });
  await place.develop();
  await refuses(() => freeze(place.root), "unfit_design", "gate leaks", "app has no price");
  await place.terms({
    blocking_gates: { writes: 0 },
    parity_gate: { ...TERMS.parity_gate, max_excluded: 0.05 },
  });
  await freeze(place.root);
  deepEqual(
    Object.values((await place.frozen()).contract.systems).map((one) => [one.model, one.files]),
    [["gpt-large", ["logged.csv", "run.yaml"]], ["application", ["app.ts", "run.yaml", "word.ts"]]],
  );
  await place.runHoldout();
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("a model_used in development that the gate would reject is refused at the freeze", async () => {
  await using place = await runStudy({
    spec: (server) => ({
      systems: {
        large: server.model("openai/large"),
        app: { function: "app.ts", model: "openai/small", isolate: false },
      },
    }),
    files: { "app.ts": "export default () => ({ output: 'yes', model: 'gpt-huge' });" },
  });
  await place.develop();
  await refuses(() => freeze(place.root), "unfit_design", "came from gpt-huge, not the frozen");
});

Deno.test("a candidate that was mended after development is frozen as it is now, with a warning", async () => {
  await using place = await runStudy({
    script: (request) =>
      JSON.stringify(request).includes("Be bold") && questionOf(request) === 3
        ? "I promise"
        : "yes",
    spec: (server) => ({
      systems: {
        large: server.model("openai/large"),
        small: server.model("openai/small", { prompt_file: "prompt.md" }),
      },
      checks: { ...RIGHT, calm: NO_PROMISE },
    }),
    files: { "prompt.md": "Be bold." },
    contract: { parity_gate: { margin: 0.2, incumbent_floor: 0.4 } },
  });
  await place.develop();
  await refuses(() => freeze(place.root), "unfit_design", "blocking events in development");
  await place.write("prompt.md", "Be careful.");
  const { notices, rehearsal } = await freeze(place.root);
  deepEqual(notices.map(({ code, values }) => [code, values.arms]), [
    ["changed_since_development", ["candidate"]],
  ]);
  equal(rehearsal, null);
  await place.runHoldout();
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("losing the development journal does not buy the holdout a second run", async () => {
  await using place = await runStudy();
  await place.develop();
  await freeze(place.root);
  await place.runHoldout();
  await Deno.remove(place.path("out/run/journal.jsonl"));
  await refuses(() => freeze(place.root), "holdout_used");
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("the gate does not open by default a run that can still be resumed", async () => {
  await using place = await runStudy();
  await place.develop();
  await freeze(place.root);
  const stopper = new AbortController();
  const onProgress = ({ done }) => done === 20 && stopper.abort();
  await place.runHoldout({ signal: stopper.signal, onProgress, concurrency: 1 });
  await refuses(() => gate(place.root), "unfit_results", "not finished");
  await place.runHoldout();
  has((await gate(place.root)).claim, "no more than the margin worse");
});
