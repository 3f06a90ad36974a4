import { deepEqual, equal, ok } from "node:assert/strict";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { readReceipt, renderReport, verify } from "../../lib/mod.ts";
import { unpackReceipt } from "../../lib/study/verify/unpack.ts";
import { study } from "../gate/study.ts";
import { dataOf, withData } from "../server/support.ts";
import { folder, has, pairedRows, parity, refuses, ROOT } from "../support.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { daysFromNow, signedStudy } from "./signed_study.ts";

const read = (path) => Deno.readTextFile(path);
const answerOf = async (path) => dataOf(await read(path)).answer;
const failed = ({ rows }) =>
  rows.filter(({ result }) => result === "failed").map((row) => row.check);
const losing = ({ isNew, n }) => isNew && n < 8 && { score: 0 };

Deno.test("a page says who has signed and who has not, and is green only when both have", async () => {
  await using made = await signedStudy();
  const before = await answerOf(made.report);
  has([before.headline, ...before.findings], "once it is signed", "Not signed by Olive");
  await made.signAs("owner");
  const between = await answerOf(made.report);
  has(between.findings, "Signed by Olive (decision owner). Not signed by Rex");
  has(between.next, "Have Rex sign");
  await made.signAs("reviewer");
  const after = await answerOf(made.report);
  has([...after.findings, await read(made.summary)], /(Signed by Olive .* and Rex.*){2}/);
  ok(!/sign/i.test(after.headline + after.next));
  deepEqual([before.tone, between.tone, after.tone], ["open", "open", "good"]);
});

Deno.test("a page, or its JSON, verifies alone under any name and with either line ending", async () => {
  await using made = await signedStudy();
  await made.signAs("owner");
  await made.signAs("reviewer");
  const page = await read(made.report);
  await using other = await study({ contract: { eval_id: "another" } });
  const copies = {
    "mail/a.html": page,
    "mail/b.htm": page.replaceAll("\n", "\r\n"),
    "mail/report.json": JSON.stringify(dataOf(page), null, 2),
  };
  for (const [name, text] of Object.entries(copies)) {
    const { status, outcome } = await verify(await other.write(name, text));
    deepEqual([name, status, outcome], [name, "signed", "promote"]);
  }
  ok((await verify(made.report)).rows.every(({ result }) => result === "ok"));
  deepEqual(await readReceipt(made.report), await readReceipt(made.receipt));
});

Deno.test("a page that was edited apart from its receipt does not verify, and is not signed", async () => {
  await using made = await signedStudy({ change: losing });
  await made.signAs("owner");
  await made.signAs("reviewer");
  const page = await read(made.report);
  const data = dataOf(page);
  await using dir = await folder();
  const edits = {
    headline: page.replace("<strong>Shadow", "<strong>Promote"),
    everywhere: page.replaceAll("Shadow:", "Promote:"),
    colour: page.replace('class="answer open"', 'class="answer good"'),
    expiry: page.replace(/data-expires="\d{4}/, 'data-expires="2999'),
    style: page.replace("</head>", "<style>.findings{display:none}</style></head>"),
    table: page.replace("<td>core</td>", "<td>all traffic</td>"),
    json: withData(page, { ...data, answer: { ...data.answer, tone: "good" } }),
  };
  for (const [name, text] of Object.entries(edits)) {
    ok(text !== page, name);
    const result = await verify(await dir.write("p.html", text));
    deepEqual([name, result.verified, failed(result)], [name, false, ["page"]]);
  }
  await refuses(() => made.signAs("owner", dir.path("p.html")), "not_verified", "edited");
  const report = await dir.write("r.json", JSON.stringify(dataOf(edits.everywhere)));
  deepEqual(failed(await verify(report)), ["report"]);

  const path = await dir.write("p.html", edits.headline);
  const { code, out } = await parity(["verify", path, "--out", dir.path("fresh")]);
  equal(code, 1);
  has(out, "Does not verify", "The receipt in it says: “Shadow");
  equal(await dir.read(`fresh/${basename(made.report)}`), page);
  equal((await verify(dir.path("fresh", basename(made.receipt)))).status, "signed");
  await dir.write(`fresh/${basename(made.receipt)}`, "{}");
  await refuses(() => unpackReceipt(path, dir.path("fresh")), "file_exists", "left as it is");
});

Deno.test("an edited or damaged receipt inside a page does not verify", async () => {
  await using made = await signedStudy({ change: losing });
  const page = await read(made.report);
  const carrying = (gzip) => withData(page, { ...dataOf(page), receipt: { gzip, signatures: {} } });
  const edited = gzipSync((await read(made.receipt)).replace('"shadow"', '"promote"'));
  const path = await made.write("p.html", carrying(edited.toString("base64")));
  deepEqual(failed(await verify(path)), ["content"]);
  await made.write("p.html", carrying("cut short"));
  await refuses(() => verify(path), "record_damaged", "damaged");
});

Deno.test("a reviewer signs the page that was sent, and the owner's study takes that signature", async () => {
  await using made = await signedStudy();
  await using mail = await folder({ "sent.html": await read(made.report), "sent.md": "My notes" });
  deepEqual((await made.signAs("reviewer", mail.path("sent.html"))).waitingFor, ["Olive"]);
  equal(await mail.read("sent.md"), "My notes");
  await Deno.copyFile(mail.path("sent.html"), made.report);
  deepEqual((await made.signAs("owner")).waitingFor, []);
  for (const path of [made.receipt, made.report]) equal((await verify(path)).status, "signed");
});

Deno.test("a page with no receipt in it says where to find one", async () => {
  const earlier = join(ROOT, "tests/fixtures/pages-v1/promote-benefit.html");
  await refuses(() => verify(earlier), "wrong_argument", "receipts/5f3293db75fa.json");
  await using made = await signedStudy();
  const view = await made.write("view.html", renderReport(await readReceipt(made.receipt)));
  await refuses(() => verify(view), "wrong_argument", "carries no receipt");
  has((await answerOf(view)).findings, "signatures are not at hand");
});

Deno.test("the gate, run again after its receipt has expired, says so and does not exit with 0", async () => {
  await using made = await signedStudy({ now: daysFromNow(-100) });
  await made.signAs("owner");
  await made.signAs("reviewer");
  const { code, out } = await parity(["gate", made.root, made.path("results.csv")]);
  equal(code, 1);
  has(out, `Expired after ${made.expires}`, "Decide again");
  equal((await verify(made.report)).status, "expired");
  const view = renderReport(await readReceipt(made.receipt));
  equal(dataOf(view).answer.tone, "bad");
  ok(!/class="[^"]*good|"var\(--good/.test(view));
});

Deno.test("a report is not written over a receipt's page", async () => {
  await using made = await signedStudy();
  const trials = await made.write("t.csv", toCsv(pairedRows([[1, 1], [1, 0]])));
  const { code, err } = await parity(["report", trials, "--out", made.report]);
  equal(code, 2);
  has(err, "page of a receipt");
});
