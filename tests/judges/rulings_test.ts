import { deepEqual, equal, ok } from "node:assert/strict";
import {
  graderAgreement,
  judgedTrials,
  rank,
  renderReport,
  reviewQueue,
  trialsFrom,
  verdictsFrom,
} from "../../lib/mod.ts";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { has, refuses, repeat } from "../support.ts";
import { analyse, rowsOf, swappedRows } from "./support.ts";

/** Each case is `[decided_by, verdict in order AB, verdict in order BA]`, from judges p and q. */
const heard = (cases) =>
  ["p", "q"].flatMap((judge) =>
    swappedRows(cases.map(([, ...verdicts]) => verdicts), (i) => (
      { judge, decided_by: cases[i][0], human: "same" }
    ))
  );
const MIXED = heard([
  ...repeat(6, ["identical", "same", "same"]),
  ["output_failure", "worse", "worse"],
  ["no_answer", "", ""],
  ["judge", "worse", "better"],
  ["Judge", "better", "better"],
]);

Deno.test("what a rule settled counts in the panel's shares, and flatters no judge", () => {
  const result = analyse(MIXED);
  const { better, same, worse, unstable, ungraded } = result.rows[0];
  deepEqual([better, same, worse, unstable, ungraded], [1, 6, 1, 1, 1]);
  for (const row of result.judges) {
    deepEqual([row.asked, row.flipRate.value, row.firstWins.value], [2, 0.5, 0.75]);
    deepEqual([row.labelled, row.agreed, row.ungraded], [2, 0, 0]);
  }
  deepEqual(graderAgreement(verdictsFrom(MIXED)).map(({ cases }) => cases), [2, 2]);
  deepEqual([result.panel.byRule, result.panel.agreed], [8, 1]);
  has(wordVerdicts(result).notes.join(" "), "A rule decided 8 of 10");
});

Deno.test("a ruling stands whoever sits on the panel, and goes to no reviewer", () => {
  const third = { case_id: "c8", judge: "r", verdict: "worse", decided_by: "judge" };
  equal(analyse([...MIXED, third], { panel: ["r"] }).rows[0].same, 6);
  deepEqual(reviewQueue(verdictsFrom(MIXED)).rows.map((row) => row.case_id), ["c8"]);
});

Deno.test("a table that rules settled alone still makes a report", () => {
  const result = analyse(heard(repeat(3, ["identical", "same", "same"])));
  deepEqual([result.rows[0].same, result.judges], [3, []]);
  has(renderReport(result), "A rule decided 3 of 3");
});

Deno.test("a blank or another partition in the verdicts does not open the trials' holdout", () => {
  const partitions = ["development", "development", "development", ""];
  const verdicts = verdictsFrom(rowsOf(repeat(4, "same"), (i) => ({ partition: partitions[i] })));
  const trials = trialsFrom(["incumbent", "candidate"].flatMap((system) =>
    [0, 1, 2, 3].map((i) => (
      { case_id: `c${i}`, system, score: 1, partition: i < 2 ? "development" : "holdout" }
    ))
  ));
  equal(rank(judgedTrials(verdicts, { trials })).rows[0].cases, 2);
});

Deno.test("a few large families are named as the reason, and not unsettled verdicts", () => {
  const rows = rowsOf(repeat(1000, "same"), (i) => ({ family: i < 60 ? "large" : `f${i}` }));
  const [row] = analyse(rows, { margin: 0.03 }).rows;
  ok(row.lower > -0.03);
  equal(row.asJudged, "inconclusive");
  has(row.reason, "large families");
});

Deno.test("a mistyped decided_by is refused, and not taken for a rule", () =>
  refuses(() => analyse(heard([["jugde", "same", "same"]])), "invalid_cell", "row 1", "jugde"));
