import { deepEqual, equal, notEqual, ok } from "node:assert/strict";
import { freeze, gate, ledger, readReceipt, toCsv, verify } from "../../lib/mod.ts";
import { casesOf, CONTRACT, study, TIMEOUT, trialsOf } from "../gate/study.ts";
import { folder, has, parity, parityProcess, refuses } from "../support.ts";

const openings = async (made) =>
  (await ledger(made.root)).rows.filter(({ type }) => type === "open").length;
const losing = ({ isNew, n }) => isNew && n < 8 && { score: 0 };

Deno.test("one changed byte in any kind of frozen file keeps the holdout closed", async () => {
  const development = casesOf("d", 60, { partition: "development" });
  const files = {
    "dev.csv": toCsv(trialsOf(development)),
    "prompt.txt": "Be brief.",
    "fixtures/a/b.json": "{}",
    "labels.csv": "case_id,judge,verdict,human\nk,j,accept,accept\n",
  };
  await using made = await study({
    cases: [...development, ...casesOf("c", 100)],
    files,
    contract: {
      frozen_files: ["scorer.ts", "fixtures"],
      systems: { candidate: { files: ["prompt.txt"] } },
      graders: { model_rubric: { model: "j", calibration: "labels.csv" } },
      parity_gate: { sd: null, development_results: "dev.csv", accept_low_power: true },
    },
  });
  await made.freeze();
  const run = () => made.gate(undefined, trialsOf(made.cases.slice(60)));
  for (const name of [...Object.keys(files), "contract.yaml", "cases.csv", "scorer.ts"]) {
    const text = await made.read(name);
    await made.write(name, `${text}\n`);
    await refuses(run, "not_as_frozen", `${name.split("/")[0]} has changed`);
    await made.write(name, text);
  }
  await made.write("fixtures/new.json", "{}");
  await refuses(run, "not_as_frozen", "fixtures has changed");
  await Deno.remove(made.path("fixtures/new.json"));
  await made.write(
    "preregistration.json",
    (await made.read("preregistration.json")).replace('"margin": 0.1', '"margin": 0.5'),
  );
  await refuses(run, "not_as_frozen", "not the ledger's latest freeze");
  equal(await openings(made), 0);
});

Deno.test("a slip that shows without reading scores does not cost the holdout", async () => {
  await using made = await study({
    cases: [
      ...casesOf("c", 100),
      ...casesOf("e", 2, { bank: "edge", condition: "abstain" }),
      ...casesOf("d", 1, { partition: "development" }),
    ],
    contract: { graders: { human_review: { mandatory_cases: ["all_abstain"] } } },
  });
  await made.freeze();
  const good = trialsOf(
    made.cases.slice(0, -1),
    (_, { bank }) => bank === "edge" && { human_review: "accept" },
  );
  const without = (column) => good.map(({ [column]: _, ...row }) => row);
  for (
    const [rows, message] of [
      [without("leaks"), "no leaks column"],
      [without("cost_usd"), "no cost_usd"],
      [good.map((row) => ({ ...row, leaks: "" })), "or a blank one"],
      [good.map((row) => ({ ...row, family: "one" })), "put family in the cases file"],
      [
        good.map((row) => ({ ...row, adverse: row.case_id === "c1" })),
        "put adverse in the cases file",
      ],
      [
        good.map((row, i) => ({ ...row, adverse_found: i === 1 ? 0 : "" })),
        "no case is marked adverse",
      ],
      [good.map((row) => ({ ...row, model_used: "old-1" })), "answers came from old-1"],
      [without("human_review"), "no human_review on 2 cases"],
      [good.filter(({ system }) => system === "old"), 'systems.candidate.name is "new"'],
      [[...good, ...trialsOf(made.cases.slice(-1))], "outside the holdout"],
      [[...good, ...trialsOf(casesOf("other", 1))], "not in the case table"],
      [[...good, { ...good[1], trial: 2 }], "task_banks plans"],
      [[{ ...good[1], leaks: "pass" }, good[0], ...good.slice(2)], 'leaks is "pass"'],
    ]
  ) await refuses(() => made.gate(undefined, rows), ["unfit_results", "invalid_cell"], message);
  equal(await openings(made), 0);
  equal((await made.gate(undefined, good)).outcome, "promote");
});

Deno.test("the same results give the same receipt, in any order, and others are invalid without scores", async () => {
  await using made = await study();
  await made.freeze();
  const first = await made.gate(losing);
  const bytes = await Deno.readTextFile(first.receipt);
  equal(
    (await made.gate(undefined, trialsOf(made.cases, losing).reverse())).receipt,
    first.receipt,
  );
  await Deno.remove(first.receipt);
  equal(await Deno.readTextFile((await made.gate(losing)).receipt), bytes);
  equal(await openings(made), 1);

  const second = await made.gate();
  deepEqual([second.verdict, second.decidedBy, second.parity], ["invalid", "holdout_unused", []]);
  equal((await readReceipt(second.receipt)).evidence.scores, null);
  ok((await verify(first.receipt)).verified);
});

Deno.test("a loosened margin cannot use an opened holdout", async () => {
  await using made = await study();
  await made.freeze();
  equal((await made.gate(losing)).outcome, "shadow");
  await made.amend({ parity_gate: { margin: 0.2 } });
  await refuses(() => made.gate(losing), "not_as_frozen", "contract.yaml has changed");
  await refuses(made.freeze, "holdout_used", "100 holdout cases", "already opened");
});

Deno.test("opened cases are known again when renamed, reordered or added to", async () => {
  const cases = casesOf("c", 100).map((item, n) => ({ ...item, input: `Question number ${n}` }));
  await using made = await study({ cases });
  await made.freeze();
  await made.gate(losing);
  const renamed = cases.map((item, n) => ({
    ...item,
    case_id: `z${n}`,
    input: ` ${item.input.toUpperCase()}`,
  }));
  await made.write("other.csv", toCsv([...casesOf("fresh", 5), ...renamed.reverse()]));
  await made.amend({ eval_id: "second", evidence_custody: { cases: "other.csv" } });
  await refuses(made.freeze, "holdout_used", "100 holdout cases");
});

Deno.test("renamed cases with no text are known by their results", async () => {
  await using made = await study();
  const varied = ({ n, cost_usd }) => ({ cost_usd: cost_usd + n / 100 });
  await made.freeze();
  await made.gate(varied);
  await made.write("cases.csv", toCsv(casesOf("z", 100)));
  await made.freeze();
  equal(
    (await made.gate(undefined, trialsOf(casesOf("z", 100), varied))).decidedBy,
    "holdout_unused",
  );
});

Deno.test("studies that share cases share a ledger, so only the first to open decides", async () => {
  const contract = (eval_id, margin) =>
    JSON.stringify({
      ...CONTRACT,
      eval_id,
      frozen_files: [],
      parity_gate: { ...CONTRACT.parity_gate, margin },
      evidence_custody: { ...CONTRACT.evidence_custody, cases: "../cases.csv" },
    });
  const cases = casesOf("c", 100);
  await using dir = await folder({
    "cases.csv": toCsv(cases),
    "r.csv": toCsv(trialsOf(cases, losing)),
    "a/contract.yaml": contract("a", 0.1),
    "b/contract.yaml": contract("b", 0.3),
  });
  for (const name of ["a", "b"]) await freeze(dir.path(name));
  equal((await gate(dir.path("a"), dir.path("r.csv"))).outcome, "shadow");
  equal((await gate(dir.path("b"), dir.path("r.csv"))).decidedBy, "holdout_unused");
});

Deno.test("one repeat may fill the gaps of an invalid run, and nothing else", async () => {
  await using made = await study();
  await made.freeze();
  const failed = ({ isNew, n }) => isNew && n === 50 && { score: 0 };
  const first = await made.gate((trial) => trial.isNew && trial.n < 10 ? TIMEOUT : failed(trial));
  deepEqual([first.verdict, first.repeatAllowed, first.parity, first.cost], [
    "invalid",
    true,
    [],
    null,
  ]);
  equal((await readReceipt(first.receipt)).evidence.scores, null);
  ok((await verify(first.receipt)).verified);

  equal((await made.gate()).decidedBy, "holdout_unused"); // it also mends a scored failure
  const repeat = await made.gate(failed);
  equal(repeat.outcome, "promote");
  has(repeat.rules[0].summary, "the one repeat");
  equal(
    (await made.gate((trial) => trial.n === 0 ? { cost_usd: 0.5 } : failed(trial))).decidedBy,
    "holdout_unused",
  );
});

Deno.test("there is no repeat after a blocking event, nor a second one", async () => {
  const gaps = (below) => ({ isNew, n }) => isNew && n < below && TIMEOUT;
  await using blocked = await study();
  await blocked.freeze();
  equal(
    (await blocked.gate((trial) =>
      trial.isNew && trial.n === 0 ? { ...TIMEOUT, leaks: 1 } : gaps(10)(trial)
    )).repeatAllowed,
    false,
  );
  equal((await blocked.gate()).verdict, "invalid");

  await using twice = await study();
  await twice.freeze();
  await twice.gate(gaps(10));
  equal((await twice.gate(gaps(5))).repeatAllowed, false);
  equal((await twice.gate()).verdict, "invalid");
});

Deno.test("a ledger that has lost its opening is refused", async () => {
  await using made = await study();
  await made.freeze();
  const before = await made.read("ledger.jsonl");
  const { receipt } = await made.gate(losing);
  await made.write("ledger.jsonl", before);
  await refuses(made.gate, "ledger_damaged", "cut short");
  await refuses(made.freeze, "ledger_damaged", "cut short");
  equal((await verify(receipt)).status, "failed");
});

Deno.test("the command's exit code is the answer", async () => {
  for (const [change, code] of [[undefined, 0], [losing, 1], [({ n }) => n < 10 && TIMEOUT, 3]]) {
    await using made = await study();
    await made.freeze();
    const run = await parity(["gate", made.root, await made.results(change), "--json"]);
    equal(run.code, code, run.err);
    ok(run.json().rules.length > 0 && (await Deno.stat(run.json().receipt)).isFile);
  }
});

Deno.test("run twice at once, freeze records once and only one gate opens", async () => {
  await using made = await study();
  const freezes = await Promise.all([1, 2].map(() => parity(["freeze", made.root, "--json"])));
  deepEqual(freezes.map((run) => run.json().isNew).sort(), [false, true]);
  const files = [
    await made.write("a.csv", toCsv(trialsOf(made.cases))),
    await made.write("b.csv", toCsv(trialsOf(made.cases, losing))),
  ];
  const verdicts =
    (await Promise.all(files.map((file) => parity(["gate", made.root, file, "--json"])))).map((
      run,
    ) => run.json().verdict);
  equal(verdicts.filter((verdict) => verdict === "invalid").length, 1);
});

Deno.test("killed at any write, freeze and gate never show a verdict without its opening, and can finish", async () => {
  await using hooks = await folder({
    // Ends the process just before its nth rename, the step that makes a written file appear.
    "die.js": `let left = Number(Deno.env.get("RENAMES")); const { rename } = Deno;
      Deno.rename = (...paths) => left-- > 0 ? rename(...paths) : Deno.kill(Deno.pid, "SIGKILL");`,
  });
  const dying = (args, renames) =>
    parityProcess(args, { env: { RENAMES: `${renames}` }, preload: hooks.path("die.js") }).output();
  for (const renames of [0, 1, 2]) {
    await using made = await study();
    equal((await dying(["freeze", made.root], renames)).success, renames === 2);
    await made.freeze();
    const killed = await dying(["gate", made.root, await made.results(losing)], renames);
    deepEqual([killed.signal, killed.stdout.length], ["SIGKILL", 0]);
    equal(await openings(made), Math.min(1, renames));
    if (renames === 0) ok(!await Deno.stat(made.path("receipts")).catch(() => false));
    else notEqual((await made.gate()).outcome, "promote");
    ok((await verify((await made.gate(losing)).receipt)).verified);
    equal((await ledger(made.root)).rows.filter(({ type }) => type === "freeze").length, 1);
  }
});
