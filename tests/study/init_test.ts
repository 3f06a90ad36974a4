import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { readYaml } from "../../lib/io/yaml.ts";
import {
  freeze,
  gate,
  initStudy,
  pairedVariance,
  readCases,
  rehearse,
  sizeHoldout,
  split,
  toCsv,
  trialsFrom,
  verify,
} from "../../lib/mod.ts";
import { folder, has, pairedRows, refuses, repeat, ROOT } from "../support.ts";

Deno.test("the sample study runs to a verified receipt, fits its schema, and is never overwritten", async () => {
  await using dir = await folder();
  await initStudy(dir.root);
  await freeze(dir.root);
  const { receipt, outcome } = await gate(dir.root, dir.path("holdout.csv"));
  deepEqual([outcome, (await verify(receipt)).status], ["promote", "unsigned"]);
  await refuses(() => initStudy(dir.root), "file_exists", "nothing was written");

  const schema = new Validator(JSON.parse(await dir.read("contract.schema.json")), "2020-12");
  const contract = await readYaml(dir.path("contract.yaml"), z.unknown());
  ok(schema.validate(contract).valid);
  ok(!schema.validate({ ...contract, parity_gate: { margn: 0.05 } }).valid);
  equal(
    await dir.read("contract.schema.json"),
    await Deno.readTextFile(join(ROOT, "docs/contract.schema.json")),
  );
});

Deno.test("a study from results has them as its development set, and can be rehearsed at once", async () => {
  const name = "a: b #c\nmargin: 9";
  const rows = pairedRows(
    [...repeat(58, [1, 1]), [1, 0], [0, 1]],
    (_, system) => ({ system: system === "candidate" ? name : "old", output: "SECRET text" }),
  );
  await using dir = await folder();
  await initStudy(dir.root, { from: trialsFrom(rows), incumbent: "old" });
  deepEqual((await readCases(dir.path("cases.csv"))).array("partition"), repeat(60, "development"));
  equal((await readYaml(dir.path("contract.yaml"), z.any())).systems.candidate.name, name);
  ok(!(await dir.read("development.csv")).includes("SECRET"));
  ok((await rehearse(dir.root, { runs: 200 })).rows[0].passed > 0.7);
  await refuses(
    () => freeze(dir.root),
    "invalid_settings",
    "systems.incumbent.model",
    "holdout_custodian",
  );
});

/** Each system fails three of 120 cases that the other passes. */
const EVEN = [...repeat(114, [1, 1]), ...repeat(3, [1, 0]), ...repeat(3, [0, 1])];

Deno.test("a study from results declares the size that its rehearsal finds, whatever their columns", async () => {
  const pooled =
    sizeHoldout({ variance: pairedVariance(trialsFrom(pairedRows(EVEN))), stages: 4 }).rows[0];
  const shapes = {
    plain: () => ({}),
    "no core": (i) => ({ bank: ["math", "logic", "facts"][i % 3] }),
    "no core, and request types": (i) => ({ bank: i % 3 ? "math" : "edge", request_type: i % 2 }),
    conditions: (i) => ({ condition: i < 90 ? "answer" : "abstain" }),
    families: (i) => ({ family: i < 60 ? `f${i}` : `g${i % 20}` }),
  };
  for (const [shape, columns] of Object.entries(shapes)) {
    await using dir = await folder();
    await initStudy(dir.root, { from: trialsFrom(pairedRows(EVEN, columns)) });
    const { rows, sizing, floor, warnings, denominators } = await rehearse(dir.root, { runs: 100 });
    const spare = Math.min(...sizing.rows.map((row) => row.effectiveFamilies / row.needed));
    ok(spare >= 1 && spare < 1.1, `${shape}: the holdout has ${spare} times what it needs`);
    ok(rows[0].passed > 0.7, `${shape}: ${rows[0].passed}`);
    deepEqual([floor.result, warnings], ["pass", []], shape);
    if (/plain|no core/.test(shape)) equal(denominators.holdoutCases, pooled.cases, shape);
  }
});

Deno.test("a study with no bank named core reaches a decision on results that keep their banks", async () => {
  const bank = (i) => ({ bank: i % 2 ? "math" : "logic" });
  await using dir = await folder();
  await initStudy(dir.root, { from: trialsFrom(pairedRows(EVEN, bank)) });
  const holdout = pairedRows(repeat(300, [1, 1]), (i) => ({ ...bank(i), case_id: `new${i}` }));
  const added = holdout.filter(({ system }) => system === "candidate")
    .map(({ case_id, bank }) => ({ case_id, bank, partition: null }));
  const cases = (await readCases(dir.path("cases.csv"))).objects();
  await dir.write("cases.csv", toCsv([...cases, ...added]));
  const contract = (await dir.read("contract.yaml"))
    .replace(/model:$/m, "model: a/old").replace(/model:$/m, "model: a/new")
    .replace("holdout_custodian:", "holdout_custodian: Kim");
  await dir.write("contract.yaml", contract);
  await split(dir.root, { development: 0, calibration: 0 });
  await freeze(dir.root);
  equal((await gate(dir.root, await dir.write("holdout.csv", toCsv(holdout)))).verdict, "pass");
});

Deno.test("the example studies reach each outcome", async () => {
  await using dir = await folder();
  const outcomes = {
    "support-triage": "pass promote",
    "limited-go": "fail limited_go",
    shadow: "fail shadow",
    "receipt-review": "fail hold",
    invalid: "invalid hold",
  };
  for (const [name, expected] of Object.entries(outcomes)) {
    await cp(join(ROOT, "data", name), dir.path(name), { recursive: true });
    await freeze(dir.path(name));
    const result = await gate(dir.path(name), dir.path(name, "holdout.csv"));
    equal(`${result.verdict} ${result.outcome}`, expected);
    ok((await verify(result.receipt)).verified);
    if (name !== "receipt-review") continue;
    equal(
      result.denominators.incumbent.scored + result.denominators.candidate.scored,
      30 * 4 * 3 * 2,
    );
    has(await Deno.readTextFile(result.summary), "There is no saving");
  }
});
