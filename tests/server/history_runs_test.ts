import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import {
  monitor,
  rank,
  readReceipt,
  readReports,
  renderReport,
  runHistory,
  show,
  toCsv,
  trialsFrom,
} from "../../lib/mod.ts";
import { reportData } from "../../lib/views/html/report.ts";
import { runCells } from "../../lib/views/history/words.ts";
import { writeReport } from "../../scripts/cli/write_report.ts";
import { costing, field } from "../choose/support.ts";
import { casesOf, trialsOf } from "../gate/study.ts";
import { signedStudy } from "../study/signed_study.ts";
import { folder, has, near, pairedRows, parity, repeat, ROOT } from "../support.ts";
import { dataOf, reportPage } from "./support.ts";

const RECEIPT = join(ROOT, "tests/fixtures/receipts/method-2/promote-benefit.json");
const historyOf = (...reports) => runHistory(reports.map((data, i) => ({ name: `r${i}`, data })));
const reportOn = (rows) => dataOf(renderReport(trialsFrom(rows), { created: new Date(0) }));
const losing = (
  losses,
  cases = 100,
) => [...repeat(losses, [1, 0]), ...repeat(cases - losses, [1, 1])];

Deno.test("a run is dated by its latest trial, whenever its page was written", () => {
  const stamped = (day, stamp) => dataOf(reportPage(day, (i) => ({ timestamp: stamp(i) })));
  const { rows } = historyOf(
    stamped(9, (i) => i ? `2025-03-01T10:00:${10 + i}Z` : "n/a"),
    stamped(8, (i) => 1_750_000_000 + i),
    stamped(7, (i) => i), // a counter, and no date
  );
  deepEqual(rows.map(({ ranAt }) => ranAt), [
    "2026-01-07T00:00:00.000Z",
    "2025-06-15T15:06:59.000Z",
    "2025-03-01T10:00:29.000Z",
  ]);
});

Deno.test("with no timestamps a run is dated by its files, or else by its first page", async () => {
  await using dir = await folder({ "t.csv": toCsv(pairedRows(losing(2))) });
  const dated = async (day, { more, inputs, ...options } = {}) => {
    await writeReport(dir.path("a.html"), dataOf(reportPage(day, more, options)), inputs);
    return runHistory(await readReports(dir.root)).rows[0].ranAt.slice(0, 10);
  };
  equal(await dated(1), "2026-01-01");
  equal(await dated(2, { margin: 0.2, title: "Again" }), "2026-01-01");
  equal(await dated(3, { more: (i) => i === 0 && { score: 0 } }), "2026-01-03");
  await Deno.utime(dir.path("t.csv"), new Date("2025-05-05"), new Date("2025-05-05"));
  equal(await dated(4, { inputs: [`old=${dir.path("t.csv")}`] }), "2025-05-05");
});

Deno.test("a receipt is dated by its opening, and a production test by its log", async () => {
  equal(
    historyOf(dataOf(renderReport(await readReceipt(RECEIPT)))).rows[0].ranAt.slice(0, 13),
    "2027-01-04T12",
  );
  await using made = await signedStudy();
  const log = trialsOf(casesOf("r", 50), ({ n }) => ({ timestamp: `2026-02-03T10:${10 + n}:00Z` }));
  const out = made.path("runs/m.html");
  await parity(["monitor", made.report, await made.write("log.csv", toCsv(log)), "--out", out]);
  equal(dataOf(await Deno.readTextFile(out)).ranAt, "2026-02-03T10:59:00.000Z");
});

Deno.test("a failed production test, one system and a ranking with no leader each have a row", async () => {
  const log = trialsOf(casesOf("r", 400), ({ isNew, n }) => isNew && n % 2 === 0 && { score: 0 });
  const failed = monitor(await readReceipt(RECEIPT), trialsFrom(log), {
    now: new Date("2027-01-05"),
  });
  const alone = pairedRows(losing(25), () => ({ cost_usd: 3 })).filter((row) =>
    row.system === "candidate"
  );
  const reports = [
    reportData([failed]),
    reportOn(alone),
    reportData([rank(field(400, { incumbent: costing(1), other: costing(2) }))]),
  ];
  const cells = reports.map((data) => {
    const history = historyOf(data);
    const [row] = history.rows;
    deepEqual([row.headline, row.tone], [data.answer.headline, data.answer.tone]);
    has(show(history).text, data.answer.headline);
    return [row.outcome, runCells(row).quality[0], runCells(row).cost[0]];
  });
  deepEqual(cells.slice(0, 2), [
    ["production_fail", "50.0 points worse", "–"],
    ["scores_only", "75.0%", "$4.00"],
  ]);
  deepEqual(historyOf(reports[1], reports[1]).sets.map(({ runs }) => runs.length), [2]);
});

Deno.test("any other kind has its answer and its tone", () => {
  for (const kind of ["prices", "prompt_cache", "run", "screen", "of_a_later_release"]) {
    const answer = { title: "Title", headline: "What it found.", tone: "bad" };
    const history = historyOf({ created: "2027-01-01", answer, results: [{ kind }] });
    has(show(history).text, `✗ ${kind.replace("_", " ")}`, "What it found.");
  }
});

Deno.test("a loss on one bank is the row shown and charted, and not the other's gain", () => {
  const run = (losses) =>
    reportOn(pairedRows([...repeat(50, [0, 1]), ...repeat(50, [1, 1]), ...losing(losses)], (i) => ({
      bank: i < 100 ? "billing" : "returns",
    })));
  const { rows: [latest], sets: [set, ...others] } = historyOf(run(0), run(40));
  deepEqual([runCells(latest).quality[0], others], ["40.0 points worse on returns", []]);
  near(set.runs[0].measures.quality.candidate, 1);
  near(set.runs[1].measures.quality.candidate, 0.6);
});

Deno.test("the cost is the total; in a report with none, a dearer bank's and not core's saving", () => {
  const data = reportOn(pairedRows(losing(0), (i, system) => ({
    bank: i < 50 ? "core" : "edge",
    cost_usd: system === "incumbent" ? 1 : i < 50 ? 0.5 : 3.5,
  })));
  const cost = () => runCells(historyOf(data).rows[0]).cost[0];
  equal(cost(), "100% dearer on all cases");
  delete data.results.find(({ kind }) => kind === "cost").total;
  equal(cost(), "250% dearer on edge");
});

Deno.test("a missing row or case does not start a new set, and other cases do", () => {
  for (const cases of [20, 3000]) {
    const whole = pairedRows(losing(0, cases));
    const dropped = pairedRows(losing(cases / 5, cases));
    const history = historyOf(
      ...[whole, dropped.slice(0, -1), dropped.slice(0, -2), dropped.slice(0, cases)].map(reportOn),
    );
    deepEqual(history.rows.map((row) => [row.set, row.casesDiffer]).reverse(), [
      [1, false],
      [1, true],
      [1, true],
      [2, false],
    ]);
    ok(history.sets[0].runs[1].measures.quality.candidate < 0.81);
    has(show(history).text, "* A few of this run's cases");
  }
});
