import { deepEqual, equal, ok } from "node:assert/strict";
import { createPublicKey, verify as verifyBytes } from "node:crypto";
import { basename, join } from "node:path";
import { parseHTML } from "linkedom";
import { reportServer, verify } from "../../lib/mod.ts";
import { daysFromNow, signedStudy } from "../study/signed_study.ts";
import { folder, has, ROOT } from "../support.ts";
import { dataOf, reportPage, withData } from "./support.ts";

function client(root) {
  const server = reportServer(root);
  const get = (path) => server.fetch(new Request(`http://localhost${path}`));
  const text = async (path) => await (await get(path)).text();
  const all = async (path, selector) => [
    ...parseHTML(await text(path)).document.querySelectorAll(selector),
  ];
  return { get, text, all };
}
const urlOf = (made) => `/reports/receipts/${basename(made.report)}`;

Deno.test("a signature that is copied in later shows, and what is served then verifies", async () => {
  await using made = await signedStudy();
  await made.signAs("owner");
  await using elsewhere = await folder({ "r.json": await Deno.readTextFile(made.receipt) });
  const { signature } = await made.signAs("reviewer", elsewhere.path("r.json"));
  const site = client(made.root);
  has(await site.text(urlOf(made)), "Not signed by Rex");
  equal((await site.all("/", ".card.open")).length, 1);
  has(await site.text("/history"), "promote (not signed)");

  const copied = made.receipt.replace("json", "independent_reviewer.sig");
  await Deno.writeTextFile(copied, "not a signature");
  has(await site.text(urlOf(made)), "given for Rex (independent reviewer) is invalid");
  await Deno.copyFile(signature, copied);
  equal((await site.all("/", ".card.good")).length, 1);
  await using saved = await folder({
    "page.html": await site.text(urlOf(made)),
    "data.json": await site.text(urlOf(made).replace("html", "json")),
  });
  for (const name of ["page.html", "data.json"]) {
    equal((await verify(saved.path(name))).status, "signed");
  }
  await saved.write(
    "page.html",
    (await saved.read("page.html")).replace("All reports", "Approved"),
  );
  equal((await verify(saved.path("page.html"))).status, "failed");
});

Deno.test("the receipt, its signatures and the public keys can be had from the site", async () => {
  await using made = await signedStudy();
  await made.signAs("owner");
  await made.signAs("reviewer");
  const site = client(made.root);
  const [link] = await site.all(urlOf(made), "aside a[href^='/receipts']");
  await using saved = await folder();
  for (const file of await site.all(link.getAttribute("href"), "li a")) {
    await saved.write(file.textContent, await (await site.get(file.getAttribute("href"))).bytes());
  }
  const file = (extension) => saved.path(basename(made.receipt).replace("json", extension));
  equal((await verify(file("json"))).status, "signed");
  const [bytes, key, signature] = ["json", "decision_owner.pub", "decision_owner.sig"]
    .map((extension) => Deno.readFileSync(file(extension)));
  deepEqual(bytes, await Deno.readFile(made.receipt));
  ok(verifyBytes(null, bytes, createPublicKey(new TextDecoder().decode(key)), signature));
  equal((await site.get(`${link.getAttribute("href")}?file=contract.yaml`)).status, 404);
});

Deno.test("an expired promotion is not green in the index or History, and its page says so", async () => {
  await using made = await signedStudy({ now: daysFromNow(-100) });
  await made.signAs("owner");
  await made.signAs("reviewer");
  equal(dataOf(await Deno.readTextFile(made.report)).answer.tone, "good");
  const site = client(made.root);
  for (const path of ["/", "/?q=expired", "/history"]) {
    has(await site.text(path), `Expired after ${made.expires}`);
    deepEqual(await site.all(path, ".good"), []);
  }
  const page = await site.text(urlOf(made));
  has(page, "This receipt has expired");
  const { rows } = await verify(await made.write("saved.txt", page));
  equal(rows.find(({ check }) => check === "page").result, "ok");
});

Deno.test("an edited page is served as its receipt gives it", async () => {
  await using made = await signedStudy({
    change: ({ isNew, n }) => isNew && n < 30 && { score: 0 },
  });
  const page = await Deno.readTextFile(made.report);
  await Deno.writeTextFile(made.report, page.replaceAll("Hold: keep", "Promote: drop"));
  const site = client(made.root);
  for (const path of ["/", urlOf(made)]) ok(!(await site.text(path)).includes("Promote: drop"));
});

Deno.test("an earlier release's page opens alone, and gains its receipt where that is beside it", async () => {
  const fixture = (name) => Deno.readTextFile(join(ROOT, "tests/fixtures", name));
  const page = await fixture("pages-v1/promote-benefit.html");
  const data = dataOf(page);
  data.results[0].expires = "2020-01-01";
  await using dir = await folder({
    "alone/a.html": withData(page, data),
    "study/5f3293db75fa.html": page,
    "study/5f3293db75fa.json": await fixture("pages-v1/promote-benefit.json"),
  });
  const site = client(dir.root);
  has(await site.text("/reports/alone/a.html"), "can replace old on core", "receipt has expired");
  const { rows } = JSON.parse(await site.text("/history.json"));
  deepEqual(rows.map((row) => [row.outcome, row.name, row.costChange < 0]), [
    ["promote", "core", true],
    ["promote", "core", true],
  ]);
  const saved = await dir.write("saved.txt", await site.text("/reports/study/5f3293db75fa.html"));
  equal((await verify(saved, { now: new Date("2027-01-05") })).status, "unsigned");
});

Deno.test("the index finds the reports that have every word, and keeps the search from page to page", async () => {
  const page = reportPage();
  const titled = (title) =>
    withData(page, { ...dataOf(page), answer: { ...dataOf(page).answer, title } });
  const many = Array.from({ length: 21 }, (_, i) => [`t${i}.html`, titled(`Triage & co ${i}`)]);
  await using dir = await folder({
    ...Object.fromEntries(many),
    "b.html": titled("Billing Émile"),
  });
  const site = client(dir.root);
  const found = async (query) => (await site.all(`/${query}`, "h2 a")).map((a) => a.textContent);
  deepEqual(await found("?q=%C3%A9mile+BILLING"), ["Billing Émile"]);
  deepEqual(await found("?q=billing+triage"), []);
  const [older] = await site.all("/?q=triage+%26", "a[rel=next]");
  equal((await found(older.getAttribute("href"))).length, 1);
  deepEqual(await site.all(`/?q=${encodeURIComponent('"><i>x</i>')}`, "i"), []);
});

Deno.test("an address that leads nowhere offers the report that it may mean, and the way back", async () => {
  await using dir = await folder({ "team/triage-v2.html": reportPage() });
  const site = client(dir.root);
  for (const path of ["/reports/team/triage-v3.html", "/triage-v2.html", "/reports/triage-v2"]) {
    equal((await site.get(path)).status, 404);
    const links = (await site.all(path, "main a")).map((a) => a.getAttribute("href"));
    deepEqual(links, ["/reports/team/triage-v2.html", "/"]);
  }
});
