import { deepEqual, equal, ok } from "node:assert/strict";
import { admitRun } from "../../lib/study/admit_run.ts";
import { ledger, readCases, readReceipt, split, toCsv, verify } from "../../lib/mod.ts";
import { casesOf, study, trialsOf } from "../gate/study.ts";
import { has, refuses } from "../support.ts";

const inPairs = casesOf("c", 200).map((item, n) => ({
  ...item,
  family: `f${n >> 1}`,
  input: `SECRET ${n}`,
}));
const RUN = { systems: [{ name: "old" }, { name: "new" }], files: [] };

Deno.test("an exposed case leaves the holdout with its family", async () => {
  await using made = await study({ cases: inPairs });
  await made.freeze();
  await ledger(made.root, { action: "expose", cases: ["c0"], reason: "pasted in chat" });
  equal((await made.gate()).decidedBy, "holdout_unused");
  equal((await made.freeze()).denominators.cases, 198);
  const result = await made.gate(({ isNew, n }) => isNew && n < 2 && { leaks: 1 });
  deepEqual([result.outcome, result.denominators.cases], ["promote", 198]);
  ok(
    !(await made.read("ledger.jsonl") + await Deno.readTextFile(result.receipt) +
      await Deno.readTextFile(result.report)).includes("SECRET"),
  );
});

Deno.test("a quarantined case leaves both arms, with its reason in the receipt, but not after the opening", async () => {
  await using made = await study();
  await made.freeze();
  await refuses(
    () => ledger(made.root, { action: "quarantine", cases: ["c3"] }),
    "missing_option",
    "--reason",
  );
  await ledger(made.root, { action: "quarantine", cases: ["c3"], reason: "empty fixture" });
  const { receipt, parity } = await made.gate(({ n }) => n === 3 ? null : {});
  deepEqual((await readReceipt(receipt)).facts.quarantined, [{
    case_id: "c3",
    reason: "empty fixture",
    afterFreeze: true,
  }]);
  equal(parity[0].cases, 99);
  await refuses(
    () => ledger(made.root, { action: "quarantine", cases: ["c4"], reason: "it lost" }),
    "holdout_used",
    "before the opening",
  );
});

Deno.test("retired cases move to development, and fresh ones decide again", async () => {
  await using made = await study();
  await made.freeze();
  const first = await made.gate();
  await ledger(made.root, { action: "retire" });
  deepEqual([...new Set((await readCases(made.path("cases.csv"))).array("partition"))], [
    "development",
  ]);

  await made.write(
    "cases.csv",
    await made.read("cases.csv") +
      casesOf("n", 100).map(({ case_id }) => `${case_id},,core\n`).join(""),
  );
  await split(made.root, { calibration: 0 });
  await made.freeze();
  equal((await made.gate(undefined, trialsOf(casesOf("n", 100)))).outcome, "promote");
  ok((await verify(first.receipt)).verified);
});

Deno.test("an edited or reordered ledger is refused at its line", async () => {
  await using made = await study();
  await made.freeze();
  await ledger(made.root, { action: "access", reason: "spot check", by: "auditor" });
  const [start, frozen, access] = (await made.read("ledger.jsonl")).split("\n");
  for (
    const [lines, line] of [[[start, frozen, access.replace("auditor", "nobody")], 3], [[
      start,
      access,
    ], 2]]
  ) {
    await made.write("ledger.jsonl", lines.join("\n"));
    await refuses(() => ledger(made.root), "ledger_damaged", `line ${line}`);
  }
});

Deno.test("once a holdout has been run, its rules and its cases cannot change", async () => {
  await using made = await study();
  await made.freeze();
  await refuses(
    () =>
      admitRun(made.root, { ...RUN, systems: [{ name: "old" }, { name: "new", model: "new-2" }] }),
    "not_as_frozen",
    "new-2",
  );
  await admitRun(made.root, RUN);
  await made.write("cases.csv", toCsv(made.cases.slice(10)));
  await refuses(made.freeze, "holdout_used", "run under other rules");
});

Deno.test("a run that stops for harm is a fail, not a gap", async () => {
  await using made = await study();
  await made.freeze();
  const { showsHarm } = await admitRun(made.root, RUN);
  let families = 0;
  while (!await showsHarm(new Map([[`c${families++}`, -1]])));
  const result = await made.gate(({ isNew, n }) => n < families ? { score: Number(!isNew) } : null);
  deepEqual([result.verdict, result.outcome, result.decidedBy], ["fail", "hold", "early_stop"]);
  has((await ledger(made.root)).rows.map(({ type }) => type).join(), "access,stop,open");
});

Deno.test("quarantine cannot take a row or the adverse cases away, even through a new freeze", async () => {
  for (const columns of [{ condition: "abstain" }, { adverse: true }]) {
    const hard = casesOf("x", 60, columns);
    await using made = await study({ cases: [...casesOf("c", 100), ...hard] });
    await made.freeze();
    await ledger(made.root, {
      action: "quarantine",
      cases: hard.map(({ case_id }) => case_id),
      reason: "too hard",
    });
    await refuses(made.gate, "unfit_results", "60 of the 60");
    await made.freeze();
    await refuses(made.gate, "unfit_results", "60 of the 60");
  }
});

Deno.test("retiring does not excuse a changed scorer", async () => {
  await using made = await study();
  await made.freeze();
  const { receipt } = await made.gate();
  await ledger(made.root, { action: "retire" });
  await made.write("scorer.ts", "// v2\n");
  equal((await verify(receipt)).status, "expired");
});

Deno.test("a quarantine does not take a blocking event with it", async () => {
  await using made = await study();
  await made.freeze();
  await ledger(made.root, { action: "quarantine", cases: ["c7"], reason: "broken" });
  const leaking = ({ isNew, n }) => isNew && n === 7 && { leaks: 1 };
  await refuses(() => made.gate(leaking), "unfit_results", "leaks on c7");
});
