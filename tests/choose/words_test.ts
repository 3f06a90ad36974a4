import { deepEqual, equal, ok } from "node:assert/strict";
import { parseHTML } from "linkedom";
import { rank, renderReport, route } from "../../lib/mod.ts";
import { word } from "../../lib/views/kinds.ts";
import { placeLabels } from "../../lib/views/plots/place_labels.ts";
import { cellText } from "../../lib/views/wording.ts";
import { has } from "../support.ts";
import { costing, field, requirePlainWords } from "./support.ts";

const passing = (tenths, cost_usd) => (i) => ({ cost_usd, score: Number(i % 10 < tenths) });
const firstTable = (result) => word(result).tables[0].rows.map((row) => row.map(cellText));
const oneType = { of: () => ({ request_type: "any" }) };

/** The texts of the first figure, as drawn for a `wide` or a `narrow` screen. */
function figureTexts(result, screen) {
  const { document } = parseHTML(renderReport(result));
  const texts = document.querySelector(`figure .${screen}`).querySelectorAll("text");
  return [...texts].map((text) => text.textContent);
}

Deno.test("rankings and routers are in plain words, under a title that names the systems", () => {
  const systems = { large: passing(9, 1), small: passing(5, 0.1), medium: passing(9, 0.5) };
  const options = { incumbent: "large" };
  for (const describe of [oneType.of, (i) => ({ bank: i < 200 ? "a" : "b" })]) {
    const trials = field(400, systems, { of: describe });
    const results = [rank(trials, options), route(trials, { ...options, saving: [0.5, 0.8] })];
    results.forEach(requirePlainWords);
    deepEqual(results.map((result) => word(result).subject), [
      "Ranking: medium and small against large",
      "Routing: large with medium and small",
    ]);
    has(figureTexts(results[0], "wide").join(" "), "Pass rate", "90%");
  }
});

Deno.test("a ranking shows each candidate on its weakest bank, whichever comes first", () => {
  const small = (i) => ({ cost_usd: 0.5, score: Number(i < 200 || i % 2 === 0) });
  const of = (i) => ({ bank: i < 200 ? "billing" : "refunds" });
  deepEqual(firstTable(rank(field(400, { incumbent: costing(1), small }, { of }))), [
    // 200 dollars for 300 tasks, against a dollar a task.
    ["small", "✗ beyond margin", "refunds", "50.0 points worse", "33% cheaper"],
  ]);
});

Deno.test("a leader that is dearer on another bank is said to be", () => {
  const small = (i) => ({ cost_usd: i < 300 ? 0.5 : 4 });
  const of = (i) => ({ bank: i < 300 ? "core" : "edge" });
  const { headline, findings } = word(rank(field(400, { incumbent: costing(1), small }, { of })));
  has(headline, "50% cheaper per accepted task on core");
  has(findings.join(), "But small is 300% dearer on edge");
});

Deno.test("where lower is better, a higher score is worse", () => {
  const trials = field(200, { incumbent: passing(1, 1), small: passing(4, 0.1) });
  has(firstTable(rank(trials, { lowerIsBetter: true }))[0].join(), "30.0 points worse");
});

Deno.test("a sure loss near the margin is not just unsettled", () => {
  const small = (i) => ({ cost_usd: 0.1, score: Number(i % 20 > 0) });
  equal(
    firstTable(rank(field(400, { incumbent: costing(1), small })))[0][1],
    "? worse, size unsure",
  );
});

Deno.test("a router that keeps the incumbent names a mix that is better at the same cost", () => {
  // Too few cases for any saving within half a point. Half strong and half weak costs the same as
  // the incumbent, and passes 75% where it passes 50%.
  const trials = field(200, {
    incumbent: passing(5, 1),
    weak: (i) => ({ cost_usd: 0.9999, score: Number(i % 10 >= 5) }),
    strong: passing(10, 1.0001),
  }, oneType);
  const result = route(trials, { margin: 0.005 });
  const { headline } = word(result);
  equal(result.rows[0].shares[0].system, "incumbent");
  has(headline, "Keep incumbent", "no cheaper mix", "50% strong", "50% weak", "is better by");
});

Deno.test("a crowded figure names every system, on a wide screen and on a phone", () => {
  const names = Array.from({ length: 24 }, (_, i) => `candidate-${i}`);
  const systems = Object.fromEntries(names.map((name, i) => [name, costing(0.1 + i / 30)]));
  const result = rank(field(20, { incumbent: costing(1), ...systems }));
  for (const screen of ["wide", "narrow"]) {
    const texts = figureTexts(result, screen);
    ok(texts.includes("incumbent"));
    for (const name of names.filter((name) => !texts.includes(name))) {
      const [number] = texts.find((text) => text.endsWith(`: ${name}`)).split(":");
      ok(
        texts.includes(number) || screen === "narrow" && number === "No room",
        `${name} on ${screen}`,
      );
    }
  }
});

const FRAME = { left: 0, top: 0, right: 400, bottom: 400 };

Deno.test("a label that is as near to another dot has a line to its own", () => {
  const row = [180, 200, 220].map((x) => ({ x, y: 200, label: x === 200 ? "the incumbent" : "" }));
  ok(placeLabels(row, FRAME)[1].leader);
  equal(placeLabels([row[1]], FRAME)[0].leader, null);
});

Deno.test("past 60 dots, a figure says how many it leaves unnamed", () => {
  const systems = Array.from({ length: 100 }, (_, i) => [`s${i}`, costing(1 + i)]);
  const result = rank(field(2, Object.fromEntries(systems)), { incumbent: "s0" });
  has(figureTexts(result, "wide").join(), "Not named: 40 more dots");
});
