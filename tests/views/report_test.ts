import { deepEqual, equal, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { run } from "../../lib/runner/mod.ts";
import {
  analyse,
  aq,
  compare,
  readReceipt,
  readReports,
  renderReport,
  runHistory,
  show,
  sizeHoldout,
  trialsFrom,
} from "../../lib/mod.ts";
import { markdownText } from "../../lib/views/terminal/markdown.ts";
import { word } from "../../lib/views/kinds.ts";
import { folder, has, pairedRows, refuses, repeat, ROOT } from "../support.ts";

const HOSTILE = "</script><b>x</b>";
const secrets = {
  input: "SECRET question",
  expected: "SECRET key",
  output: "SECRET answer",
  note: "SECRET note",
};
const trials = trialsFrom(pairedRows([[1, 0], [1, 1], [0, 1]], () => secrets));

Deno.test("users' text stays text in tables, figures and the embedded JSON", () => {
  const rows = pairedRows([[1, 0], [1, 1], [0, 1]], (i, system) => (
    {
      case_id: HOSTILE + i,
      system: HOSTILE + system,
      bank: HOSTILE,
      output: HOSTILE,
      cost_usd: 1,
      model_used: HOSTILE,
    }
  ));
  const options = { incumbent: `${HOSTILE}incumbent`, evidence: true, title: HOSTILE };
  const page = renderReport(trialsFrom(rows), options);
  const { document } = parseHTML(page);
  deepEqual([...document.querySelectorAll("b")].filter((b) => b.textContent === "x"), []);
  equal(document.querySelectorAll("script").length, 2);
  equal(document.querySelector("h1").textContent, HOSTILE);
  has(document.querySelector("svg").textContent, HOSTILE);
  equal(
    JSON.parse(document.getElementById("parity-report").textContent).results[0].rows[0].name,
    HOSTILE,
  );

  for (const result of analyse(trialsFrom(rows), { ...options, title: undefined })) {
    ok(
      ![...parseHTML(show(result).html).document.querySelectorAll("b")].some((b) =>
        b.textContent === "x"
      ),
    );
    ok(!markdownText(word(result)).includes("<b>"));
  }
});

Deno.test("a label cannot drive the terminal", () => {
  const { text } = show(compare(trialsFrom(pairedRows([[1, 0]], () => ({ bank: "a\u001b[2Jb" })))));
  ok(!text.includes("\u001b"));
});

Deno.test("private text appears only as evidence", () => {
  const decoded = (page) =>
    page + [...page.matchAll(/base64,([\w+/=]+)/g)].map(([, data]) => atob(data)).join("");
  ok(!decoded(renderReport(trials)).includes("SECRET"));
  ok(!JSON.stringify(show(trials)).includes("SECRET"));
  has(renderReport(trials, { evidence: true }), "SECRET question", "SECRET answer");
  has(show(trials, { evidence: true }).html, "SECRET note");
});

Deno.test("a report loads nothing, and its policy allows exactly its own script", () => {
  const { document } = parseHTML(renderReport(trials));
  for (const element of document.querySelectorAll("[src], [href]")) {
    has(element.getAttribute("src") ?? element.getAttribute("href"), /^(data:|#)/);
  }
  const hash = createHash("sha256").update(document.querySelector("body script").textContent)
    .digest("base64");
  has(
    document.querySelector("meta[http-equiv]").getAttribute("content"),
    "default-src 'none'",
    `script-src 'sha256-${hash}';`,
  );
});

Deno.test("a page asks for no column but the cost's", () => {
  const { document } = parseHTML(renderReport(trials));
  has(document.getElementById("cost").textContent, "cost_usd");
  ok(
    !/latency_ms|review_minutes|model_used|trial column/.test(
      document.querySelector("main").textContent,
    ),
  );
  ok(!/NaN|undefined|null|Infinity/.test(document.querySelector("main").textContent));
});

Deno.test("a large run lists its worst cases, and says how many there are", () => {
  const page = renderReport(trialsFrom(pairedRows([...repeat(24_999, [1, 1]), [1, 0]])));
  const cases = parseHTML(page).document.getElementById("cases");
  has(cases.textContent, "stops at 20,000 cases", "1 of 25,000");
  equal(cases.querySelector("td").textContent, "c24999");
  ok(page.length < 2_600_000);
});

Deno.test("show draws results and tables for Jupyter, with the answer in place before any script", async () => {
  const bundle = show(sizeHoldout({ sd: 0.15, margin: 0.05 }))[Symbol.for("Jupyter.display")]();
  equal(
    parseHTML(bundle["text/html"]).document.querySelector("[data-part=families]").textContent,
    "113",
  );
  has(bundle["text/plain"], "113 fresh cases");
  has(show(aq.from([{ word: "a b", n: 0.1 + 0.2 }])).text, "a b", "0.3");
  await refuses(() => show(Promise.resolve(trials)), "wrong_argument", "await");
});

Deno.test("show keeps a table's holdout rows to itself", () => {
  const { text } = show(
    trialsFrom(pairedRows([[1, 1], [1, 0]], (i) => ({ partition: i ? "holdout" : "development" }))),
  );
  has(text, "c0", "2 holdout rows");
  ok(!text.includes("c1"));
});

Deno.test("a receipt and a runner's result can be shown, saved as a page and listed", async () => {
  await using dir = await folder();
  const receipt = await readReceipt(
    join(ROOT, "tests/fixtures/receipts/method-2/promote-benefit.json"),
  );
  const dryRun = await run(join(ROOT, "data/runner/run.yaml"), {
    dryRun: true,
    out: dir.path("out"),
  });
  for (const [name, result] of Object.entries({ receipt, dryRun })) {
    has(show(result).html, 'class="headline');
    await dir.write(`${name}.html`, renderReport(result));
  }
  const { rows } = runHistory(await readReports(dir.root));
  deepEqual(rows.map(({ kind }) => kind).sort(), ["gate", "run"]);
});
