import { deepEqual, equal, ok } from "node:assert/strict";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { correctedVerdictCoverage } from "../../scripts/calibrate/corrected_verdicts.ts";
import { has, near, repeat } from "../support.ts";
import { analyse, rowsOf } from "./support.ts";

const WORDS = ["worse", "same", "better"];

/** The truth cycles through worse, same and better; one case in `every` has a label. */
const sampled = (cases, every, judge = (truth) => truth) =>
  rowsOf(repeat(cases, 0).map((_, i) => judge(WORDS[i % 3], i)), (i) => (
    { human: i % every === 0 ? WORDS[i % 3] : "" }
  ));

Deno.test("the estimate is the judge's mean plus its mean error, as weighted", () => {
  const labels = ["better", "better", "worse", "worse", "same", "", "", ""];
  const verdicts = ["better", "better", "worse", "worse", "better", "better", "better", "better"];
  const [row] = analyse(rowsOf(verdicts, (i) => ({ human: labels[i] }))).corrected;
  const weight = (4 - 1) / (4.8 + 1); // products and squares about the means, with one unseen error
  near(row.judgeWeight, weight);
  near(row.estimate, weight * 0.5 + (0 - weight * 0.2));
});

Deno.test("with every case labelled, the bound is the kit's own on the labels", () => {
  const [row] = analyse(rowsOf(repeat(20, "better"), () => ({ human: "same" }))).corrected;
  near(row.lower, -0.130, 5e-4); // 20 ties: -c² / (c² + 20)
  deepEqual([row.sample, row.result, row.moreLabelsFor], [
    "every_case",
    "inconclusive",
    "more_cases",
  ]);
});

Deno.test("labels undo a judge that calls every loss a tie", () => {
  const rows = repeat(1000, 0).map((_, i) => (
    { case_id: i, judge: "j", verdict: "same", human: i % 7 ? "" : i % 4 ? "same" : "worse" }
  ));
  const result = analyse(rows, { randomLabels: true });
  deepEqual([result.rows[0].asJudged, result.corrected[0].result], ["within_margin", "inferior"]);
});

Deno.test("labels pass a candidate only when they are known to be random", () => {
  const rows = sampled(3000, 10);
  const [unknown] = analyse(rows).corrected;
  ok(unknown.lower > -0.05);
  deepEqual([unknown.sample, unknown.result], ["unknown", "inconclusive"]);
  has(wordVerdicts(analyse(rows)).findings, "--random-labels");
  const [declared] = analyse(rows, { randomLabels: true }).corrected;
  equal(declared.result, "non_inferior");
  ok(declared.humanLower < -0.05 && declared.worthLabels > 1000);
});

Deno.test("labels on only the cases that the judge liked are not taken as random", () => {
  const rows = sampled(600, 1).map((row) => row.verdict === "better" ? row : { ...row, human: "" });
  const [row] = analyse(rows, { randomLabels: true }).corrected;
  deepEqual([row.sample, row.result], ["lopsided", "inconclusive"]);
});

Deno.test("buying the advised labels settles the row, and half of them does not", () => {
  const rows = sampled(6000, 1, (truth, i) => i % 5 < 2 ? "same" : truth);
  const withLabels = (labels) =>
    analyse(rows.map((row, i) => i < labels ? row : { ...row, human: "" }), { randomLabels: true })
      .corrected[0];
  const { result, moreLabels, moreLabelsFor } = withLabels(120);
  deepEqual([result, moreLabelsFor], ["inconclusive", "settle"]);
  const whole = (labels) => 15 * Math.ceil(labels / 15); // the pattern repeats every 15 cases
  equal(withLabels(whole(120 + moreLabels)).result, "non_inferior");
  equal(withLabels(whole(120 + moreLabels / 2)).result, "inconclusive");
});

Deno.test("candidates share alpha", () => {
  const rows = ["x", "y"].flatMap((candidate) =>
    sampled(30, 1).map((row) => ({ ...row, candidate }))
  );
  const [both, one] = [analyse(rows), analyse(rows, { candidate: "x" })];
  deepEqual([both.settings.correctedAlpha, one.settings.correctedAlpha], [0.025, 0.05]);
  ok(both.corrected[0].lower < one.corrected[0].lower);
});

Deno.test("a grader's acceptance rate is corrected too", () => {
  const rows = rowsOf(
    repeat(400, "accept"),
    (i) => ({ human: i >= 100 ? "" : i % 4 ? "accept" : "reject" }),
  );
  const [row] = analyse(rows, { randomLabels: true }).corrected;
  near(row.estimate, 0.75);
  ok(row.upper < 0.85 && row.result === null);
});

Deno.test("in simulation the 90% interval covers, where verdicts alone pass a worse candidate", () => {
  const rows = correctedVerdictCoverage(200);
  const mean = (key) => rows.reduce((total, row) => total + row[key], 0) / rows.length;
  ok(mean("coverage") > 0.9 && mean("falsePass") < 0.05 && mean("falsePassAsJudged") > 0.4);
  // Three standard errors of 200 runs.
  for (const row of rows) ok(row.coverage > 0.836 && row.falsePass < 0.097, JSON.stringify(row));
  ok(mean("width") < mean("widthOfLabelsAlone"));
});

Deno.test("a hundred pairs of systems share alpha in full", () => {
  const rows = rowsOf(repeat(100, "same"), (i) => ({ candidate: `s${i}`, human: "same" }));
  near(analyse(rows).settings.correctedAlpha, 0.0005);
});
