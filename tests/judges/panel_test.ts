import { deepEqual, equal, ok } from "node:assert/strict";
import { needsThirdJudge, panelVerdict, steadyVerdict } from "../../lib/mod.ts";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { has, near, refuses, repeat } from "../support.ts";
import { analyse, panelRows, rowsOf, swappedRows } from "./support.ts";

Deno.test("two judges decide, and a third must side with one of them", () => {
  equal(needsThirdJudge("same", "same"), false);
  equal(needsThirdJudge("same", "worse"), true);
  equal(needsThirdJudge(null, null), true);
  equal(panelVerdict([0, 0, null]), 0);
  equal(panelVerdict([1, -1, -1]), -1);
  equal(panelVerdict([1, -1, 0]), null);
  equal(panelVerdict([1, null, null]), null);
  equal(panelVerdict([1, 1, -1, -1]), null);
  equal(steadyVerdict([0, 0]), 0);
  equal(steadyVerdict([1, -1]), null);
});

Deno.test("the panel counts how each case was settled", () => {
  const { panel, rows } = analyse(panelRows([
    ["better", "better"],
    ["better", "worse", "worse"],
    ["better", "worse", "same"],
    ["better", "same"],
    ["", "same", "same"],
    ["", ""],
  ]));
  deepEqual(panel, {
    byRule: 0,
    ...{ seats: ["p", "q", "r"], items: 6, agreed: 1, disagreed: 3, undecided: 2 },
    ...{ settledByThird: 2, threeWaySplits: 1, awaitingThird: 1, unstable: 2, ungraded: 1 },
    ...{ inCycles: 0, reviewed: 0, toReview: 3, labelled: 0 },
  });
  const { isPanel, better, same, worse, cases } = rows[0];
  deepEqual([isPanel, better, same, worse, cases], [true, 1, 1, 1, 3]);
});

Deno.test("a named panel ignores the other judges", async () => {
  const rows = panelRows([["better", "worse", "worse"]]);
  const decided = analyse(rows, { panel: ["p"] }).rows.filter((row) => row.isPanel);
  deepEqual(decided.map((row) => [row.judge, row.better]), [["p", 1]]);
  await refuses(() => analyse(rows, { panel: ["p", "x"] }), "unknown_name", '"x"', "p, q, r");
  await refuses(() => analyse(rows, { panel: ["p", "p"] }), "invalid_option", "twice");
});

Deno.test("a judge that always picks the first answer flips every time, and shows no parity", () => {
  for (const verdicts of [["A", "B"], ["first", "first"], ["worse", "better"]]) {
    const result = analyse(swappedRows(repeat(200, verdicts)));
    const [{ flipRate, firstWins, flips }] = result.judges;
    equal(flips, 200);
    near(flipRate.value, 1);
    near(firstWins.value, 1);
    const { same, unstable, difference, asJudged } = result.rows[0];
    deepEqual([same, unstable, difference, asJudged], [0, 200, null, "inconclusive"]);
    has(wordVerdicts(result).headline, "no evidence", "flip");
  }
});

Deno.test("a pair listed both ways round is an order swap", () => {
  const { judges } = analyse([
    { case_id: "c", judge: "j", system_a: "x", system_b: "y", verdict: "A" },
    { case_id: "c", judge: "j", system_a: "y", system_b: "x", verdict: "A" },
  ]);
  deepEqual([judges[0].flips, judges[0].firstWins.value], [1, 1]);
});

Deno.test("verdicts alone are as judged, however good they look", () => {
  const result = analyse(rowsOf(repeat(500, "better")));
  deepEqual([result.rows[0].asJudged, result.rows[0].result], ["within_margin", "as_judged"]);
  ok(!JSON.stringify(result).includes("non_inferior"));
  const { headline, tone } = wordVerdicts(result);
  has(headline, /^As judged/, "people have not checked");
  equal(tone, "open");
});

Deno.test("unsettled verdicts cannot hide losses", () => {
  const [row] = analyse(rowsOf([...repeat(200, "same"), ...repeat(20, "")])).rows;
  ok(row.lower > -0.05);
  deepEqual([row.ungraded, row.asJudged], [20, "inconclusive"]);
});

Deno.test("shares are means over cases, so repeats add no evidence", () => {
  const verdicts = [...repeat(5, "better"), ...repeat(5, "worse")];
  const rows = repeat(10, 0).flatMap((_, trial) => rowsOf(verdicts, () => ({ trial })));
  const [row] = analyse(rows).rows;
  deepEqual([row.cases, row.better], [10, 50]);
  near(row.betterShare.value, 0.5);
  near(row.winRateSe, 1 / 6); // an SD of sqrt(10/9) over sqrt(10), halved
  equal(analyse(rowsOf(verdicts, (i) => ({ family: `f${i % 2}` }))).rows[0].families, 2);
});

Deno.test("banks stay apart, and holdout rows stay out", () => {
  const rows = rowsOf(["better", "worse", "worse"], (i) => (
    { bank: i ? "edge" : "core", partition: i === 2 ? "holdout" : "development" }
  ));
  const result = analyse(rows);
  deepEqual(result.rows.map((row) => [row.name, row.difference]), [["core", 1], ["edge", -1]]);
  has(wordVerdicts(result).notes.join(), "1 holdout row");
  equal(analyse(rows, { by: "none" }).rows[0].difference, 0);
});
