import { deepEqual, equal, ok } from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { lockFile } from "../../../lib/io/files.ts";
import { gate, ledger, readReceipt, verify } from "../../../lib/mod.ts";
import { editRows } from "../../../lib/study/custody/edit_rows.ts";
import { casesEdit, resultsEdit } from "../../../lib/study/custody/table_edits.ts";
import { csv, everythingIn, lacks, questionOf } from "../../runner/support.ts";
import { folder, has, parity, refuses, ROOT } from "../../support.ts";
import { honest, runnableStudy, tickets } from "./support.ts";

const echo = (request) => `${honest(request)} for PERSON-${questionOf(request)}-X`;
const filesCheck = async (receipt) =>
  (await verify(receipt)).rows.find(({ check }) => check === "frozen files");

/** Decided, with text in tables, journals, earlier results, a frozen folder, a queue and drafts. */
async function decidedStudy() {
  const made = await runnableStudy({
    script: echo,
    contract: { frozen_files: ["run.yaml", "logs"] },
    files: {
      "logs/logged.csv": csv(
        [3, 4, 40].map((n) => ({ case_id: `c${n}`, output: `PERSON-${n}-X` })),
      ),
      "queue.csv": "review_id,case_id,input,answer_1,answer_2,human\nr1,c3,PERSON-3-X,a,b,tie\n",
      "drafts.csv":
        "approved_by,kind,name,text,source\n,variant,v,PERSON-3-X,c3\n,variant,v,hi,c4\n",
      "customers.csv": "id,name\nc3,someone else\n",
    },
  });
  await made.run({ evidence: true });
  await made.rewrite({ checks: { right: { type: "contains", ignore_case: true } } });
  await made.run({ evidence: true });
  await made.freeze();
  return { ...made, receipt: (await made.gate({ evidence: true })).receipt };
}

Deno.test("a deleted case's text is nowhere in the study, and nothing else is lost", async () => {
  await using made = await decidedStudy();
  const { deletion } = await made.delete("c3", "c40");
  lacks(everythingIn(made.root), "PERSON-3-X", "PERSON-40-X");
  deepEqual([deletion.notCleaned, deletion.leftHoldout], [[], 0]);
  has(await made.read("out/run/earlier/previous.csv"), "PERSON-4-X");
  has(await made.read("queue.csv"), "r1,c3,,,,tie");
  equal(await made.read("drafts.csv"), "approved_by,kind,name,text,source\n,variant,v,hi,c4\n");
  equal(await made.read("customers.csv"), "id,name\nc3,someone else\n");
  equal(Deno.statSync(made.path("out/run/journal.jsonl")).mode & 0o777, 0o600);

  const { bill, denominators, notices } = await made.run();
  deepEqual([bill.calls, denominators.cases, notices], [0, 29, []]);
});

Deno.test("a receipt verifies after deletions, and no other edit hides behind them", async () => {
  await using made = await decidedStudy();
  await made.delete("c3");
  await made.delete("c40");
  ok((await verify(made.receipt)).verified);
  has((await filesCheck(made.receipt)).detail, "deletions in cases.csv and logs");
  const [holdout] = Deno.readDirSync(made.path("out")).filter(({ name }) => name !== "run");
  equal((await gate(made.root, made.path(`out/${holdout.name}/trials.csv`))).receipt, made.receipt);

  for (const name of ["cases.csv", "logs/logged.csv"]) {
    const text = await made.read(name);
    await made.write(name, text.replace("PERSON-4-X", "edited"));
    equal((await filesCheck(made.receipt)).result, "failed");
    await made.write(name, text);
  }
  await made.write("cases.csv", (await made.read("cases.csv")).replace("PERSON-9-X", "edited"));
  await made.delete("c5");
  equal((await filesCheck(made.receipt)).result, "failed");
});

Deno.test("a spent holdout stays spent when its text is deleted", async () => {
  await using made = await decidedStudy();
  const before = await made.read("cases.csv");
  const { denominators } = await made.delete(...tickets().slice(30).map(({ case_id }) => case_id));
  deepEqual([denominators.available, denominators.used], [0, 40]);
  await made.write("cases.csv", before.replaceAll("\nc", "\nrenamed"));
  await refuses(() => made.freeze(), "holdout_used");
});

Deno.test("before the run a deleted case leaves both systems, up to a tenth of the holdout", async () => {
  await using made = await runnableStudy();
  await made.freeze();
  equal((await made.delete("c31")).deletion.leftHoldout, 1);
  await made.delete("c32", "c33", "c34");
  await using copy = await folder({});
  cpSync(made.root, copy.root, { recursive: true });
  const { file, denominators } = await made.run({ study: made.root });
  equal(denominators.cases, 36);
  // Once the results are known, a deletion takes the text and leaves the score.
  await made.delete("c36");

  const { receipt, parity } = await gate(made.root, file);
  equal(parity[0].cases, 36);
  deepEqual((await readReceipt(receipt)).facts.quarantined[0], {
    case_id: "c31",
    reason: "Deleted: on request",
    afterFreeze: true,
  });
  await ledger(copy.root, { action: "delete", cases: ["c35"], reason: "one too many" });
  await refuses(() => gate(copy.root, file), "unfit_results", "5 of the 40");
});

Deno.test("a deletion that is interrupted at any file leaves the study whole, and can be finished", async () => {
  await using made = await decidedStudy();
  const { rename } = Deno;
  for (let stopAt = 1, isDone = false; !isDone; stopAt++) {
    await using copy = await folder({});
    cpSync(made.root, copy.root, { recursive: true });
    const request = { action: "delete", cases: ["c3", "c40"], reason: "on request" };
    let renames = 0;
    Deno.rename = (...paths) =>
      ++renames === stopAt ? Promise.reject(new Error()) : rename(...paths);
    isDone = await ledger(copy.root, request).then(() => true, () => false);
    Deno.rename = rename;
    ok(!isDone || stopAt > 8);
    const receipt = made.receipt.replace(made.root, copy.root);
    ok((await verify(receipt)).verified);
    deepEqual((await ledger(copy.root)).due, stopAt === 1 || isDone ? [] : request.cases);
    const { rows } = await ledger(copy.root, request);
    equal(rows.filter(({ type }) => type === "delete").length, 1);
    lacks(everythingIn(copy.root), "PERSON-3-X", "PERSON-40-X");
    ok((await verify(receipt)).verified);
  }
});

Deno.test("cases are due on the day after retain_until, and ledger and freeze say so", async () => {
  const dates = { 1: "2030-01-31", 2: "2030-02-01", 3: "soon" };
  await using made = await runnableStudy({ cases: tickets((n) => ({ retain_until: dates[n] })) });
  const now = new Date("2030-02-01T23:00:00Z");
  const codes = ({ notices }) =>
    notices.map(({ code }) => code).filter((c) => /^retention/.test(c));
  deepEqual(codes(await made.freeze({ now })), ["retention_passed", "retention_unreadable"]);
  const result = await made.ledger({ action: "delete", due: true, now });
  deepEqual([result.deletion.cases, codes(result)], [["c1"], ["retention_unreadable"]]);
  equal((await made.freeze({ now })).isNew, false);
  deepEqual((await made.ledger({ action: "delete", due: true, now })).deletion.cases, []);
});

Deno.test("what cannot be cleaned is listed", async () => {
  const { input } = tickets()[2];
  await using made = await runnableStudy({
    cases: tickets((n) => n === 4 ? { input } : {}),
    files: { "notes/prompt.md": `For example: ${tickets()[4].input}` },
  });
  await using elsewhere = await folder({});
  await made.run({ out: elsewhere.root, limit: 1 });
  const { file } = await made.run({ evidence: true });
  await parity([
    "report",
    file,
    "--incumbent",
    "large",
    "--evidence",
    "--out",
    made.path("a.html"),
  ]);
  await parity(["report", file, "--incumbent", "large", "--out", made.path("plain.html")]);
  const journal = await made.read("out/run/journal.jsonl");
  await made.write("out/run/journal.jsonl", journal.replace(/"subject":"c3",/, ""));
  const { notCleaned } = (await made.delete("c3", "c5")).deletion;
  deepEqual(
    notCleaned.map(({ path }) => join(made.root, path)).sort(),
    [
      ...["a.html", "cases.csv", "notes/prompt.md", "out/run/journal.jsonl"].map((name) =>
        made.path(name)
      ),
      elsewhere.root,
    ].sort(),
  );
});

Deno.test("nothing is deleted for an unknown id, without a reason, or under a runner", async () => {
  await using made = await runnableStudy();
  await made.run();
  const before = everythingIn(made.root);
  await refuses(() => made.delete("c3", "c999"), "unknown_case", "c999");
  await refuses(() => made.delete(), "invalid_option", "--due");
  await refuses(() => made.ledger({ action: "delete", cases: ["c3"] }), "missing_option");
  await using _runner = await lockFile(made.path("out/run/lock"), { wait: false });
  await refuses(() => made.delete("c3"), "locked");
  equal(everythingIn(made.root), before);
});

Deno.test("a version 1 ledger takes a deletion with its lines unchanged, and its receipts verify as before", async () => {
  await using copy = await folder({});
  cpSync(join(ROOT, "tests/fixtures/study-v1"), copy.root, { recursive: true });
  const now = new Date((await readReceipt(copy.path("receipts/3570681a39b2.json"))).facts.date);
  const results = async () =>
    (await verify(copy.path("receipts/3570681a39b2.json"), { now })).rows.map((row) => row.result);
  const before = { checks: await results(), text: await copy.read("ledger.jsonl") };
  const [id] = (await readReceipt(copy.path("receipts/3570681a39b2.json"))).evidence.cases.id;
  await ledger(copy.root, { action: "delete", cases: [id], reason: "on request" });
  const added = (await copy.read("ledger.jsonl")).replace(before.text, "");
  deepEqual([JSON.parse(added).version, await results()], [2, before.checks]);
});

Deno.test("other rows keep their bytes, in CSV with a title and in JSON Lines", () => {
  const ids = new Map([["7", "7"]]);
  equal(
    editRows('\uFEFFTitle\r\nID;Frage;bank\r\n7;"a\r\nb";core\r\n8;"c";core', casesEdit(ids, {}))
      .text,
    '\uFEFFTitle\r\nID;Frage;bank;text_deleted\r\n7;;core;yes\r\n8;"c";core;',
  );
  equal(
    editRows(
      '{"id":7,"input":{"ann@x.org":[1]},"metadata":{"bank":"core","name":"Ann"}}\n{"id": 8}\n',
      casesEdit(ids, {}),
    ).text,
    '{"id":7,"metadata":{"bank":"core"},"text_deleted":"yes"}\n{"id": 8}\n',
  );
  equal(
    editRows("case_id,leaks,judge,note,reason.x\n7,2,gpt,Ann was rude.,no\n", resultsEdit(ids))
      .text,
    "case_id,leaks,judge,note,reason.x\n7,2,gpt,,\n",
  );
});

Deno.test("a prompt that the cases share is no leftover, and a run says when no case is left", async () => {
  const prompt = "You are the support agent of a homeware shop, and you sort its tickets.";
  const chat = (n) => [{ role: "system", content: prompt }, { role: "user", content: `Hi ${n}` }];
  const cases = tickets((n) => ({ input: JSON.stringify({ messages: chat(n) }) }));
  await using made = await runnableStudy({ cases, files: { "prompt.md": prompt } });
  deepEqual((await made.delete(...cases.map(({ case_id }) => case_id))).deletion.notCleaned, []);
  await refuses(() => made.run(), "nothing_to_do", "deleted");
});
