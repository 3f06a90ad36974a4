import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { freeze, gate, runHistory, verify } from "../../lib/mod.ts";
import { unpackReceipt } from "../../lib/study/verify/unpack.ts";
import { runCells } from "../../lib/views/history/words.ts";
import { casesOf, study } from "../gate/study.ts";
import { dataOf } from "../server/support.ts";
import { folder, has, ROOT } from "../support.ts";

const now = new Date("2027-01-05");

/** A page's answer, and the text that a reader sees, less the stored claim and the cases. */
async function readPage(path) {
  const page = await Deno.readTextFile(path);
  const { document } = parseHTML(page);
  const record = [...document.querySelectorAll("details")]
    .find((part) => part.textContent.includes("as the receipt records it"));
  const quoted = record.textContent;
  for (const part of [record, ...document.querySelectorAll("script, style, #cases")]) part.remove();
  const data = dataOf(page);
  return {
    data,
    answer: data.answer,
    quoted,
    text: document.body.textContent.replace(/\s+/g, " "),
  };
}

async function example(name) {
  await using dir = await folder();
  await cp(join(ROOT, "data", name), dir.root, { recursive: true });
  await freeze(dir.root);
  return await readPage((await gate(dir.root, dir.path("holdout.csv"))).report);
}

async function pageOf(options, change) {
  await using made = await study(options);
  await made.freeze();
  return await readPage((await made.gate(change)).report);
}

Deno.test("every golden receipt's page verifies, quotes its claim, and states a saving only if that does", async () => {
  await using dir = await folder();
  for (const method of ["method-1", "method-2"]) {
    const receipts = join(ROOT, "tests/fixtures/receipts", method);
    for (const { name } of Deno.readDirSync(receipts)) {
      const path = await unpackReceipt(join(receipts, name), dir.root);
      const { data, answer, quoted, text } = await readPage(path);
      const { claim, verdict, outcome } = data.results[0];
      const isSuperseded = name.startsWith("superseded");
      equal((await verify(path, { now })).status, isSuperseded ? "superseded" : "unsigned", name);
      has(quoted, claim);
      equal(answer.tone === "good", outcome === "promote" && !isSuperseded, name);
      if (isSuperseded) continue;
      equal(
        /% cheaper per accepted task \(at least/.test(text),
        /saving .* clears/.test(claim),
        name,
      );
      if (verdict !== "pass" && outcome !== "limited_go") ok(!/% cheaper/.test(text), name);
      ok(!/limited_go|Verdict|non-inferior|[ (]-\d*\.\d/.test(text), name);

      const [run] = runHistory([{ name, data }], { now }).rows;
      const { quality, cost } = runCells(run);
      const tiles = answer.figures.slice(0, -1).map(({ value }) => value);
      const cells = [quality[0], cost[0]].filter((cell) => cell !== "–");
      deepEqual(cells.map((cell) => cell.replace(/ on .*/, "")), tiles, name);
    }
  }
});

Deno.test("a limited go shows its segment, claims its saving there, and nothing on the rest", async () => {
  const { answer, text } = await example("limited-go");
  deepEqual(answer.figures.slice(0, 2).map(({ label }) => label), [
    "Quality on billing",
    "Cost per accepted task on billing",
  ]);
  has(
    answer.findings,
    /There it is 68% cheaper per accepted task \(at least 5[12]%/,
    "Not claimed: the core cases as a whole",
  );
  ok(!/no saving/i.test(text));
});

Deno.test("a shadow that is shown worse says so, and a promotion claims no saving on edge", async () => {
  const shadow = await example("shadow");
  has(shadow.answer.headline, "small is worse");
  ok(!/no harm|cheaper/i.test(shadow.text));
  const demo = await example("support-triage");
  has(demo.answer.findings, "Not claimed: the edge cases, where it may be 14.5 points worse");
  has(demo.text, /edge.*14\.5 points worse.*not settled/);
  ok(!/cheaper on edge/.test(demo.text));
});

Deno.test("a hold for a loss outside core shows that loss, and not core's pass", async () => {
  const cases = [...casesOf("c", 100), ...casesOf("e", 40, { bank: "edge" })];
  const { answer } = await pageOf(
    { cases },
    ({ isNew, n }, { bank }) => isNew && bank === "edge" && n < 30 && { score: 0 },
  );
  has(answer.headline, "worse than you allow on the edge cases");
  deepEqual([answer.figures[0].label, answer.figures[0].value], [
    "Quality on edge",
    "75.0 points worse",
  ]);
});

Deno.test("a promotion for less review says that it costs more, and claims no lower cost", async () => {
  const contract = {
    scoring: { review_rate: 1 },
    benefit_gate: { require_one_of: ["lower_review_time"] },
  };
  const { answer } = await pageOf(
    { contract },
    ({ isNew, n }) => ({ cost_usd: (isNew ? 4 : 2) + n / 1000, review_minutes: isNew ? 1 : 10 }),
  );
  has(answer.findings, "takes 90% less review time", "Not claimed: a lower cost");
  has(answer.figures[1].value, "dearer");
  equal(answer.figures[1].tone, "bad");
});

Deno.test("graded scores stay in their own unit, and a higher error rate is worse", async () => {
  const graded = await pageOf(
    { contract: { scoring: { accept_at: 0.5 } } },
    () => ({ score: 0.95 }),
  );
  has(graded.answer.summary, "scores 0.950", "a loss of 0.1.");
  const contract = {
    scoring: { range: [0, 100], lower_is_better: true, accept_at: 50 },
    parity_gate: { margin: 10, sd: 10, incumbent_floor: 20 },
  };
  const errors = await pageOf({ contract }, ({ isNew }) => ({ score: isNew ? 40 : 5 }));
  equal(errors.answer.figures[0].value, "35.0 worse");
});
