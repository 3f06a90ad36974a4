import { deepEqual, equal } from "node:assert/strict";
import { compare } from "../../../lib/analysis/compare/compare.ts";
import { loadPrices } from "../../../lib/formats/prices.ts";
import { priceTrials } from "../../../lib/trials/cost/price_trials.ts";
import { folder, has, parity, refuses } from "../../support.ts";
import { jsonLines, readFiles } from "../support.ts";

/** One row for each system and each of four cases, of which the first `wrong` score 0. */
const runOf = (systems, wrong, more = () => ({ trial: 1 })) =>
  jsonLines(
    systems.flatMap((system) =>
      [0, 1, 2, 3].map((i) => ({ case_id: `c${i}`, system, score: Number(i >= wrong), ...more(i) }))
    ),
  );
const noTrials = () => ({});
const systemsOf = ({ column }) => [...new Set(column("system"))];
const outcome = (table, options) => {
  const { settings, rows } = compare(table, options);
  return [settings.incumbent, settings.candidate, rows[0].difference];
};

Deno.test("two runs of one system are its before and after, whatever it is called", async () => {
  for (const name of ["app", "incumbent", "candidate"]) {
    for (const more of [undefined, noTrials]) {
      const { table } = await readFiles({ b: runOf([name], 0, more), a: runOf([name], 1, more) });
      deepEqual(outcome(table), [`${name} (before)`, `${name} (after)`, -0.25]);
    }
  }
});

Deno.test("of several systems in both runs, the candidate chooses one", async () => {
  const systems = ["incumbent", "candidate", "tiny"];
  const files = { old: runOf(systems, 0), new: runOf(systems, 2) };
  const said = ["two runs of incumbent, candidate, tiny", "--candidate NAME"];
  await refuses(() => readFiles(files), "ambiguous_input", ...said);
  const both = { incumbent: "tiny", candidate: "candidate" };
  await refuses(() => readFiles(files, both), "ambiguous_input", "with no --incumbent");
  await refuses(() => readFiles(files, { candidate: "tinny" }), "unknown_name", '"tiny"');
  for (const candidate of systems) {
    const { table } = await readFiles(files, { candidate });
    deepEqual(outcome(table, { candidate }), [
      `${candidate} (before)`,
      `${candidate} (after)`,
      -0.5,
    ]);
  }
});

Deno.test("the one system that both runs have is chosen, and the others are listed", async () => {
  const read = await readFiles({ old: runOf(["large", "small"], 0), new: runOf(["small"], 1) });
  deepEqual(systemsOf(read), ["small (before)", "small (after)"]);
  has(read.warnings, "left out: large");
  const mistyped = { old: runOf(["small"], 0), new: runOf(["small"], 1).replace("small", "Small") };
  await refuses(() => readFiles(mistyped), "ambiguous_input", "letter case");
});

Deno.test("files that add cases, trials or repeats are still joined", async () => {
  const two = ["large", "small"];
  const joined = [
    [["app"], undefined, (i) => ({ trial: 1, case_id: `d${i}` })],
    [["app"], undefined, () => ({ trial: 2 })],
    [two, noTrials, noTrials],
  ];
  for (const [systems, first, second] of joined) {
    const files = { a: runOf(systems, 0, first), b: runOf(systems, 1, second) };
    deepEqual(systemsOf(await readFiles(files)), systems);
  }
  const repeats = { a: runOf(["app"], 0, noTrials), b: runOf(["app"], 1, noTrials) };
  deepEqual(systemsOf(await readFiles(repeats, {}, ["app=a", "app=b"])), ["app"]);
});

Deno.test("responses that both runs have are ties, but made-up ids hide no loss", async () => {
  const ids = (fresh) => (i) => ({ trial: 1, response_id: i === 0 ? fresh : `r${i}` });
  for (const [fresh, same] of [["new", 3], ["old", 4]]) {
    const files = { a: runOf(["app"], 0, ids("old")), b: runOf(["app"], 1, ids(fresh)) };
    const { table, warnings } = await readFiles(files);
    equal(outcome(table)[2], -0.25);
    has(warnings, `${same} responses are the same in both runs`);
  }
});

Deno.test("two runs may come out identical, but one file is not two runs", async () => {
  const files = { a: runOf(["app"], 1), b: runOf(["app"], 1) };
  await refuses(() => readFiles(files), "same_results");
  const { table, warnings } = await readFiles(files, { mayBeIdentical: true });
  equal(outcome(table)[2], 0);
  has(warnings, "The two runs are identical");
  for (const paths of [["a", "a"], ["x=a", "y=b"]]) {
    await refuses(() => readFiles(files, { mayBeIdentical: true }, paths), "same_results");
  }
  const copy = runOf(["large", "small"], 1, noTrials);
  await refuses(() => readFiles({ a: copy, b: copy }), "same_results");
});

Deno.test("compare and report take two runs and a candidate", async () => {
  const systems = ["large", "small"];
  await using dir = await folder({ "a.jsonl": runOf(systems, 0), "b.jsonl": runOf(systems, 1) });
  for (const command of ["compare", "report"]) {
    const args = [command, "a.jsonl", "b.jsonl", "--candidate", "small", "--json"];
    const { code, out, err } = await parity(args, { cwd: dir.root });
    equal(code, 0, err);
    has(out, /"incumbent": ?"small \(before\)"/);
  }
});

Deno.test("an event of a listed gate fails the check, whatever the gate is called", async () => {
  const events = (shouting) => () => ({ trial: 1, shouting, blocking_gates: "shouting" });
  await using dir = await folder({
    a: runOf(["app"], 0, events(0)),
    b: runOf(["app"], 0, events(1)),
  });
  const { code, out } = await parity(["compare", "a", "b", "--require", "not_worse"], {
    cwd: dir.root,
  });
  equal(code, 1);
  has(out, "shouting");
});

Deno.test("both runs are priced under the system's own name", async () => {
  const { table } = await readFiles({ a: runOf(["app"], 1), b: runOf(["app"], 2) });
  const priced = priceTrials(table, await loadPrices({ perCall: { app: 0.5 } }));
  deepEqual([...new Set(priced.array("cost_model"))], [0.5]);
});
