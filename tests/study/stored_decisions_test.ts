import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { METHOD } from "../../lib/gate/decide.ts";
import { fingerprint } from "../../lib/gate/fingerprints.ts";
import { statIfExists, withFile } from "../../lib/io/files.ts";
import { hashJson, sha256 } from "../../lib/io/hash.ts";
import {
  freeze,
  gate,
  ledger,
  monitor,
  readReceipt,
  split,
  trialsFrom,
  verify,
} from "../../lib/mod.ts";
import { run } from "../../lib/runner/mod.ts";
import { evidenceJson, receiptId } from "../../lib/study/stored.ts";
import { agrees } from "../../lib/study/verify/replay.ts";
import { casesOf, study, trialsOf } from "../gate/study.ts";
import { folder, has, parity, refuses, ROOT } from "../support.ts";
import { GOLDEN, GOLDEN_SINCE_2, goldenFolder, goldenReceipt } from "./golden_receipts.ts";

const now = new Date("2027-01-05");
const golden = (method, name) => join(goldenFolder(method), `${name}.json`);

/** A lone receipt after an edit, with its hashes made to fit. */
async function verifyEdited(path, edit) {
  const receipt = JSON.parse(await Deno.readTextFile(path));
  edit(receipt);
  receipt.preregistrationHash = hashJson(receipt.preregistration);
  receipt.evidenceHash = sha256(evidenceJson(receipt.evidence));
  await using dir = await folder({
    "r.json": JSON.stringify({ ...receipt, id: receiptId(receipt) }),
  });
  return await verify(dir.path("r.json"), { now });
}

async function copyOf(fixture) {
  const dir = await folder();
  await cp(join(ROOT, "tests/fixtures", fixture), dir.root, { recursive: true });
  return dir;
}

Deno.test("the rules give each golden receipt, or else the method's number must rise", async () => {
  for (const [name, options] of Object.entries({ ...GOLDEN, ...GOLDEN_SINCE_2 })) {
    const stored = await readReceipt(golden(METHOD, name));
    deepEqual([stored.outcome, stored.decidedBy], name.split("-").slice(0, 2));
    const advice = `${name} has changed: raise METHOD in decide.ts, and run deno task golden`;
    equal((await verify(golden(METHOD, name), { now })).status, "unsigned", advice);
    const { evidence, outcome } = JSON.parse(await goldenReceipt(options));
    ok(agrees({ evidence, outcome }, stored), advice);
  }
});

Deno.test("every receipt of method 1 opens whole, and verifies where its outcome stands", async () => {
  for (const name of Object.keys(GOLDEN)) {
    deepEqual(
      await readReceipt(golden(1, name)),
      JSON.parse(await Deno.readTextFile(golden(1, name))),
    );
    const result = await verify(golden(1, name), { now });
    deepEqual([name, result.status, result.method], [name, "unsigned", 1]);
    ok(result.cannotTell.length > 0);
  }
  const receipt = await readReceipt(golden(1, "promote-benefit"));
  equal(monitor(receipt, trialsFrom(trialsOf(casesOf("r", 300))), { now }).verdict, "pass");
});

Deno.test("a promotion that today's rules would not give is superseded, not forged", async () => {
  for (const name of ["thin-saving", "other-model", "shares"]) {
    const result = await verify(golden(1, `superseded-${name}`), { now });
    deepEqual([name, result.status, result.verified], [name, "superseded", false]);
  }
});

Deno.test("an edited claim does not verify under either method, even with its id made to fit", async () => {
  const claimMore = (receipt) => receipt.claim = receipt.claim.replace("on core", "on all traffic");
  for (const method of [1, METHOD]) {
    const path = golden(method, "promote-benefit");
    equal((await verifyEdited(path, () => {})).status, "unsigned");
    equal((await verifyEdited(path, claimMore)).status, "failed");
    equal((await verifyEdited(path, (receipt) => receipt.expires = "2099-01-01")).status, "failed");
    equal((await verifyEdited(path, (receipt) => receipt.evidence.counts = [])).status, "failed");
  }
  const passedOffAsOld = await verifyEdited(golden(METHOD, "promote-benefit"), (receipt) => {
    delete receipt.method;
    delete receipt.preregistration.method;
    claimMore(receipt);
  });
  equal(passedOffAsOld.status, "failed");
});

Deno.test("a later method asks for an upgrade, and signatures are checked whatever the replay says", async () => {
  const signed = join(ROOT, "tests/fixtures/study-v1/receipts/3570681a39b2.json");
  const later = await verifyEdited(signed, (receipt) => {
    receipt.method = METHOD + 1;
    receipt.preregistration.contract.new_key = true;
  });
  deepEqual(later.signatures.map(({ state }) => state), ["missing", "missing"]);
  const unsigned = await verifyEdited(
    golden(METHOD, "promote-benefit"),
    (receipt) => receipt.method++,
  );
  deepEqual([unsigned.status, unsigned.verified], ["upgrade", false]);
});

Deno.test("a study frozen under method 1 keeps its holdout and the answers paid for", async () => {
  await using dir = await copyOf("study-v1-run");
  const runIt = () => run(dir.path("run.yaml"), { study: dir.root });
  await refuses(runIt, "other_method", "method 1", "parity freeze");
  equal((await freeze(dir.root)).isNew, true);
  equal((await freeze(dir.root)).isNew, false);
  const { bill, file } = await runIt();
  deepEqual([bill.calls, bill.reused], [0, 120]);
  const { receipt, verdict } = await gate(dir.root, file);
  deepEqual([verdict, (await verify(receipt)).status], ["pass", "unsigned"]);
});

Deno.test("one that waits for its repeat keeps that repeat, and no more", async () => {
  for (const [score, expected] of [[1, "benefit"], [0, "holdout_unused"]]) {
    await using dir = await copyOf("study-v1-repeat");
    await freeze(dir.root);
    const rows = trialsOf(casesOf("c", 100), ({ isNew, n }) => !isNew && n === 50 && { score });
    equal((await gate(dir.root, await dir.write("again.csv", toCsv(rows)))).decidedBy, expected);
  }
});

Deno.test("a spent holdout whose ids are sentences stays spent, though ids are now hashed", async () => {
  await using dir = await copyOf("study-v1-sentences");
  deepEqual((await ledger(dir.root)).denominators, {
    holdoutCases: 100,
    available: 0,
    used: 99,
    exposed: 0,
    quarantined: 1,
  });
});

Deno.test("the ledger's fingerprints are those of the first release", () => {
  deepEqual([fingerprint("case c1", 0), fingerprint("input où est le café?", -123456789)], [
    1234053592459220,
    5129508812875392,
  ]);
});

Deno.test("a ledger entry of the wrong shape is refused, though its chain is whole", async () => {
  await using made = await study();
  await made.freeze();
  const [start, { hash: _, ...entry }] = (await made.read("ledger.jsonl")).trim().split("\n").map(
    JSON.parse,
  );
  delete entry.fingerprints;
  await made.write(
    "ledger.jsonl",
    [start, { ...entry, hash: hashJson(entry) }].map((one) => JSON.stringify(one)).join("\n"),
  );
  await refuses(() => ledger(made.root), "ledger_damaged", "line 2");
});

Deno.test("caches that appear in a frozen folder do not close the gate", async () => {
  await using made = await study({
    contract: { frozen_files: ["scoring"] },
    files: { "scoring/score.py": "pass" },
  });
  await made.freeze();
  await made.write("scoring/__pycache__/score.cpython-312.pyc", "compiled");
  await made.write("scoring/.DS_Store", "");
  equal((await made.gate()).outcome, "promote");
});

Deno.test("a killed write is cleared next time, a full disk is named, and a mistyped outcome is a usage error", async () => {
  const stale = "cases.csv.0123abcd.parity-4194000.tmp";
  await using made = await study({ files: { [stale]: "half" } });
  await split(made.root);
  equal(await statIfExists(made.path(stale)), undefined);
  await refuses(
    () => withFile("out.csv", () => Deno.writeTextFile("/dev/full", "x")),
    "file_error",
    "no space left",
  );
  const { code, err } = await parity([
    "verify",
    golden(METHOD, "promote-benefit"),
    "--require",
    "promte",
  ]);
  equal(code, 2);
  has(err, 'Did you mean "promote"');
});
