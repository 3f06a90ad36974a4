import { deepEqual, equal, ok } from "node:assert/strict";
import {
  analyseVerdicts,
  readVerdicts,
  reviewQueue,
  toCsv,
  trialsFrom,
  verdictsFrom,
  withReviews,
} from "../../lib/mod.ts";
import { folder, has, near, refuses, repeat } from "../support.ts";
import { panelRows, rowsOf } from "./support.ts";

const SYSTEMS = { incumbent: "old-1", candidate: "new-2" };
const TEXTS = { input: "secret question", output_a: "I am old-1", output_b: "fresh" };
const splits = (n, more) =>
  verdictsFrom(panelRows(repeat(n, ["better", "worse"]), (i) => ({ ...SYSTEMS, ...more?.(i) })));
const ties = (n) => verdictsFrom(rowsOf(repeat(n, "same"), () => SYSTEMS));

/** A reviewer who prefers this system's answer. */
const preferring = (system, { rows, key }) =>
  rows.map((row, i) => ({ ...row, human: key[i].system_1 === system ? 1 : 2 }));
const allTies = ({ rows }) => rows.map((row) => ({ ...row, human: "tie" }));

Deno.test("the queue hides systems, judges and verdicts, and holds text only on request", () => {
  const verdicts = splits(40, (i) => ({ ...TEXTS, case_id: `${i}__old-1__new-2` }));
  ok(!/old-1|new-2|better|worse|secret|fresh/.test(toCsv(reviewQueue(verdicts).rows)));
  const { rows, withoutAnswers } = reviewQueue(verdicts, { evidence: true });
  ok(!/old-1|new-2|better|worse/.test(toCsv(rows)));
  has(toCsv(rows), "secret question", "I am [system]");
  const firsts = rows.filter((row) => row.answer_1 === "fresh").length;
  ok(firsts > 10 && firsts < 30 && withoutAnswers === 0);
});

Deno.test("labels read back to the right system, whichever side it was shown on", () => {
  const verdicts = splits(40, () => TEXTS);
  const reviews = reviewQueue(verdicts, { evidence: true, incumbent: "new-2" }).rows
    .map((row) => ({ ...row, human: row.answer_1 === "fresh" ? "1" : "2.0" }));
  const reviewed = withReviews(verdicts, reviews);
  const { rows, panel } = analyseVerdicts(reviewed);
  deepEqual([rows[0].candidate, rows[0].better, panel.reviewed, panel.toReview], [
    "new-2",
    40,
    40,
    0,
  ]);
  equal(reviewQueue(reviewed).rows.length, 0);
});

Deno.test("so do labels for a table that lists its sides both ways", () => {
  const verdicts = verdictsFrom(panelRows(repeat(20, ["A", "B"]), (i) => (
    { system_a: "xy"[i % 2], system_b: "yx"[i % 2] }
  )));
  const reviewed = withReviews(verdicts, preferring("x", reviewQueue(verdicts)));
  equal(analyseVerdicts(reviewed, { incumbent: "y" }).rows[0].better, 20);
});

Deno.test("answers come from the trials, unless it is unclear which were judged", async () => {
  const rows = Object.values(SYSTEMS).map((system, i) => ({
    case_id: "c0",
    system,
    score: 1,
    output: `text ${i}`,
  }));
  const { rows: [row], key } = reviewQueue(splits(1), { evidence: true, trials: trialsFrom(rows) });
  equal(row.answer_1, key[0].system_1 === "old-1" ? "text 0" : "text 1");
  const trials = trialsFrom([...rows, { ...rows[0], output: "another" }]);
  await refuses(
    () => reviewQueue(splits(1), { evidence: true, trials }),
    "ambiguous_input",
    "several trials",
  );
});

Deno.test("cases that were reviewed for being hard are no random sample", () => {
  const verdicts = verdictsFrom(
    panelRows([...repeat(300, ["same", "same"]), ...repeat(100, ["same", "worse"])], () => SYSTEMS),
  );
  const reviewed = withReviews(verdicts, preferring("new-2", reviewQueue(verdicts)));
  deepEqual(analyseVerdicts(reviewed, { randomLabels: true }).corrected, []);
});

Deno.test("a drawn sample corrects the judges, and a second one extends it", () => {
  const first = allTies(reviewQueue(ties(300), { sample: 30 }));
  const once = withReviews(ties(300), first);
  const [early] = analyseVerdicts(once).corrected;
  deepEqual([early.sample, early.labelled, early.result], ["drawn", 30, "inconclusive"]);
  const second = allTies(reviewQueue(once, { sample: 70 }));
  const [late] = analyseVerdicts(withReviews(ties(300), [...first, ...second])).corrected;
  deepEqual([late.labelled, late.unanswered, late.result], [100, 0, "non_inferior"]);
});

Deno.test("sampled cases that are skipped, or deleted from the queue, cannot hide losses", () => {
  const reviews = allTies(reviewQueue(ties(300), { sample: 120 }));
  const skipped = reviews.map((row, i) => i < 20 ? { ...row, human: "" } : row);
  for (const rows of [skipped, reviews.slice(20)]) {
    const reviewed = withReviews(ties(300), rows);
    const [row] = analyseVerdicts(reviewed).corrected;
    ok(row.lower > -0.05 && row.unanswered >= 18);
    equal(row.result, "inconclusive");
    equal(reviewQueue(reviewed).rows.length, row.unanswered);
  }
});

Deno.test("a label that the table had stays in its sample when it is reviewed again", () => {
  const verdicts = splits(30, (i) => ({ human: i < 10 ? "worse" : "" }));
  const { rows } = reviewQueue(verdicts);
  equal(rows.filter((row) => row.human !== null).length, 10);
  const [row] = analyseVerdicts(withReviews(verdicts, rows), { randomLabels: true }).corrected;
  equal(row.labelled, 10);
  near(row.estimate, -1);
});

Deno.test("holdout cases are never queued", () => {
  const verdicts = splits(10, (i) => ({ partition: i < 4 ? "development" : "holdout" }));
  equal(reviewQueue(verdicts, { sample: 10 }).rows.length, 4);
});

Deno.test("a queue that does not fit is refused", async () => {
  const [row] = reviewQueue(splits(1)).rows;
  const read = (...changes) => () => withReviews(splits(1), changes.map((c) => ({ ...row, ...c })));
  await refuses(read({ human: "A" }), "invalid_cell", "ambiguous");
  await refuses(read({ human: "accept" }), "invalid_cell", "1 or 2");
  await refuses(read({ human: 1 }, { human: 2 }), "invalid_cell", "row 2", "another label");
  await refuses(read({ review_id: "q1-0" }), "invalid_cell", "matches none");
  await refuses(read({ review_id: "q2-0" }), "invalid_cell", "another version");
});

Deno.test("a formula as an id stays text, and its label reads back", async () => {
  const rows = [{ case_id: "=1+1", judge: "g", verdict: "" }, {
    case_id: "b",
    judge: "g",
    verdict: "accept",
  }];
  const queue = toCsv(reviewQueue(verdictsFrom(rows)).rows);
  has(queue, ",'=1+1,");
  await using dir = await folder({
    "v.csv": toCsv(rows),
    "q.csv": queue.replace(/,\n$/, ",Reject\n"),
  });
  const reviewed = await readVerdicts(dir.path("v.csv"), { reviews: dir.path("q.csv") });
  equal(analyseVerdicts(reviewed).rows[0].worse, 1);
});

Deno.test("a queue of version 1 still opens", () => {
  const reviewed = withReviews(splits(2), [{
    "review_id": "q1-2847b217a5fb62e7",
    "case_id": "c0",
    "human": "1",
  }, { "review_id": "q1-d9f6dbf548fb3876", "case_id": "c1", "human": "2" }]);
  const { better, worse } = analyseVerdicts(reviewed).rows[0];
  deepEqual([better, worse], [2, 0]);
});
