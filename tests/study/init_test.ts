import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { z } from "zod";
import { readYaml } from "../../lib/io/yaml.ts";
import { freeze, gate, initStudy, readCases, rehearse, trialsFrom, verify } from "../../lib/mod.ts";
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
