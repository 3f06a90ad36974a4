import { deepEqual, equal, ok } from "node:assert/strict";
import { parseHTML } from "linkedom";
import { renderReport, reportServer, runHistory, show, toCsv } from "../../lib/mod.ts";
import { analyse, rowsOf } from "../judges/support.ts";
import { folder, has, near, pairedRows, parity, refuses, repeat } from "../support.ts";
import { dataOf, reportPage, withData } from "./support.ts";

const historyOf = (reports, options) =>
  runHistory(reports.map((data, i) => ({ name: `r${i}`, data })), options);
const setsOf = (pages) =>
  historyOf(pages.map(dataOf), { perPage: 20 }).rows.map((row) => row.set).reverse();
const hashes = (scorer_hash, criteria_hash) => () => ({ scorer_hash, criteria_hash });
const base = dataOf(reportPage());

const gate = (day, changes) => ({
  ...base,
  run: undefined,
  created: `2026-02-0${day}T00:00:00Z`,
  results: [{
    ...{ kind: "gate", outcome: "promote", verdict: "pass", rows: [] },
    settings: { fingerprints: { cases: "a", scorer: "b", criteria: "c" } },
    parity: [{
      name: "core",
      difference: 0.01,
      lower: -0.02,
      upper: 0.04,
      incumbentMean: 0.8,
      candidateMean: 0.81,
    }],
    cost: { ratio: 0.25, lower: 0.2, upper: 0.3, incumbent: 4, candidate: 1 },
    ...changes,
  }],
});

Deno.test("a run has its quality change, cost change, failing checks and outcome", () => {
  const [row] = historyOf([base]).rows;
  near(row.difference, -0.1);
  near(row.costChange, -0.5); // $9 for 18 accepted, against $1 each
  deepEqual([row.outcome, row.checksFailed, row.checksRun, row.failingChecks], [
    "inconclusive",
    2,
    20,
    ["format"],
  ]);
  deepEqual(row.measures.checks, { incumbent: 0, candidate: 0.1 });
});

Deno.test("an unknown cost is no saving", () => {
  const history = historyOf([dataOf(reportPage(1, () => ({ cost_usd: null })))]);
  equal(history.rows[0].costChange, null);
  ok(!show(history).text.includes("cheaper"));
});

Deno.test("only runs with the same cases, scorer and criteria share a set", () => {
  const known = hashes("s", "c");
  deepEqual(
    setsOf([
      reportPage(1, known),
      reportPage(2, (i) => ({ ...known(), case_id: `c${19 - i}` })), // the same cases, in another order
      reportPage(3, hashes("other", "c")),
      reportPage(4, hashes("s", "other")),
      reportPage(5, hashes(null, "c")),
      reportPage(6, (i) => ({ ...known(), case_id: `c${i + 1}` })),
      reportPage(7, (i) => ({ ...known(), input: `another question ${i}` })),
      reportPage(8, (i) => ({ ...known(), scorer_hash: i ? "s" : null })),
      reportPage(9, known, { range: [0, 2] }),
      reportPage(10, known),
      reportPage(11, (i) => ({ ...known(), bank: i < 10 ? "core" : "edge" })),
    ]),
    [1, 1, 2, 3, 4, 5, 6, 7, 8, 1, 9],
  );
});

Deno.test("runs that record no scorer are joined, but not said to match", () => {
  const history = historyOf([base, base]);
  deepEqual(history.sets.map((set) => [set.runs.length, set.isConfirmed]), [[2, false]]);
  has(show(history).text, "not recorded", "scorer_hash");
});

Deno.test("a gate shows its outcome, and invalid evidence shows no figures", () => {
  const { rows: [invalid, shadow, promoted], sets } = historyOf([
    gate(1),
    gate(2, { outcome: "shadow", verdict: "fail", cost: null }),
    gate(3, { outcome: "hold", verdict: "invalid" }),
  ]);
  deepEqual([promoted.outcome, promoted.difference, promoted.costChange], ["promote", 0.01, -0.75]);
  deepEqual([shadow.outcome, shadow.costChange], ["shadow", null]);
  deepEqual([invalid.outcome, invalid.difference, invalid.costChange, invalid.set], [
    "hold",
    null,
    null,
    null,
  ]);
  deepEqual(sets.map((set) => set.runs.length), [2]);
});

Deno.test("a report on verdicts is as judged, unless human labels correct it", () => {
  const pages = ["", "worse"].map((human) =>
    renderReport(analyse(rowsOf(repeat(40, "better"), () => ({ human }))))
  );
  const rows = pages.map((page) => historyOf([dataOf(page)]).rows[0]);
  deepEqual(rows.map((row) => [row.outcome, Math.round(row.difference)]), [["as_judged", 1], [
    "inferior",
    -1,
  ]]);
});

Deno.test("a bank that fails decides the outcome, and is the one shown", () => {
  const data = structuredClone(base);
  data.results[0].rows.push({ name: "edge", result: "inferior" });
  const history = historyOf([data]);
  equal(history.rows[0].name, "edge");
  has(show(history).text, "beyond margin on edge");
});

Deno.test("a report without fingerprints, or with damaged results, is listed and never joined", () => {
  const damaged = { ...base, results: [{ kind: "compare", rows: 7, settings: null }] };
  const { rows, sets } = historyOf([{ ...base, run: undefined }, damaged, "nothing"]);
  deepEqual([rows.length, sets, rows[0].outcome], [2, [], null]);
});

Deno.test("runs come ten to a page, newest first", async () => {
  const reports = repeat(23, base).map((data, i) => ({
    ...data,
    created: new Date(i * 1e9).toISOString(),
  }));
  const { rows, denominators, sets } = historyOf(reports, { page: 3 });
  deepEqual([rows.map((row) => row.run), denominators, sets[0].runs.length], [[3, 2, 1], {
    runs: 23,
    pages: 3,
  }, 23]);
  await refuses(() => historyOf(reports, { page: 4 }), "invalid_option", "from 1 to 3");
});

Deno.test("the server pages the runs, and its charts join each set alone", async () => {
  const page = reportPage();
  const run = (i) => ({
    ...base.run,
    sample: undefined, // as an earlier release wrote it
    fingerprints: { cases: i < 8 ? "a" : "b", scorer: "s", criteria: "c" },
  });
  await using dir = await folder(Object.fromEntries(
    repeat(12, 0).map((_, i) => [
      `r${i}.html`,
      withData(page, { ...base, created: new Date(i * 1e9).toISOString(), run: run(i) }),
    ]),
  ));
  const get = (path) => reportServer(dir.root).fetch(new Request(`http://localhost${path}`));
  const { document } = parseHTML(await (await get("/history")).text());
  equal(document.querySelectorAll(".runs tr.figures").length, 10);
  equal(document.querySelector(".runs tbody a").getAttribute("href"), "/reports/r11.html");
  equal(document.querySelector("a[rel=next]").getAttribute("href"), "?page=2");
  const charts = [...document.querySelectorAll("figure .wide")].map((chart) =>
    [...chart.querySelectorAll("[aria-label=line] path")].map((path) =>
      path.getAttribute("d").split("L").length
    )
  );
  deepEqual(charts, repeat(3, [8, 4]));
  equal((await (await get("/history.json?page=2")).json()).rows.length, 2);
  for (const bad of ["3", "0", "x"]) equal((await get(`/history?page=${bad}`)).status, 404);
});

Deno.test("`parity report` records what History needs, and `parity history` lists it", async () => {
  const rows = pairedRows(repeat(4, [1, 1]), (i) => ({ "check.tone": i > 0, scorer_hash: "s" }));
  await using dir = await folder({ "t.csv": toCsv(rows) });
  equal((await parity(["report", "t.csv", "--out", "runs/a.html"], { cwd: dir.root })).code, 0);
  const { rows: [row] } = (await parity(["history", "runs", "--json"], { cwd: dir.root })).json();
  deepEqual([row.report, row.checksFailed, row.fingerprints.criteria], ["a", 1, null]);
  ok(row.fingerprints.scorer && row.fingerprints.cases);
});
