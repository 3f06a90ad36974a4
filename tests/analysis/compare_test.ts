import { deepEqual, equal, ok } from "node:assert/strict";
import { aq, compare, summarize, trialsFrom } from "../../lib/mod.ts";
import { near, pairedRows, refuses, repeat } from "../support.ts";

const rowOf = (rows, options) => compare(trialsFrom(rows), options).rows[0];
const timedOut = { score: null, status: "timeout" };

Deno.test("an infrastructure failure is excluded and counted, never a bare 100%", () => {
  const rows = pairedRows([[1, 1], [0, 0]]);
  Object.assign(rows[3], { score: null, status: "provider_error" });
  const row = rowOf(rows);
  deepEqual(row.candidateTrials, {
    attempted: 2,
    scored: 1,
    outputFailures: 0,
    excluded: 1,
    missing: 0,
  });
  deepEqual([row.cases, row.droppedVariants, row.lower, row.result], [1, 1, null, "inconclusive"]);
  ok(row.reason);
});

Deno.test("an ungraded answer is no model failure, and a truncated one scores the bottom", () => {
  const rows = pairedRows(repeat(3, [8, 8]));
  Object.assign(rows[1], { score: null, status: "ungraded" });
  Object.assign(rows[3], { score: 9, status: "truncated" });
  const row = rowOf(rows, { range: [1, 10] });
  deepEqual([row.candidateTrials.excluded, row.candidateTrials.outputFailures], [1, 1]);
  near(row.candidateMean, (1 + 8) / 2);
  near(rowOf(rows, { range: [1, 10], lowerIsBetter: true }).candidateMean, (10 + 8) / 2);
});

Deno.test("pairing gives the standard error of the differences, not of the arms", () => {
  const row = rowOf(
    pairedRows([...repeat(50, [1, 1]), ...repeat(48, [0, 0]), ...repeat(2, [1, 0])]),
  );
  near(row.difference, -0.02);
  near(row.se, 0.0141, 5e-5);
  deepEqual([row.won, row.lost, row.tied], [0, 2, 98]);
});

Deno.test("20 of 20 in both arms is inconclusive, and says what would pass", () => {
  const row = rowOf(pairedRows(repeat(20, [1, 1])));
  equal(row.result, "inconclusive");
  near(row.lower, -0.130, 5e-4);
  equal(row.pairedTLower, 0);
  equal(
    rowOf(pairedRows(repeat(20, [1, 1])), { margin: row.passesAtMargin + 1e-6 }).result,
    "non_inferior",
  );
  equal(row.familiesToSettle, 117); // the reference size for 20 ties
});

Deno.test("repeats are not independent units", () => {
  const row = rowOf(repeat(10, pairedRows([...repeat(5, [0, 1]), ...repeat(5, [1, 0])])).flat());
  equal(row.families, 10);
  near(row.se, 1 / 3);
});

Deno.test("failures hidden as timeouts, or deleted, do not make a row non-inferior", () => {
  const rows = pairedRows(repeat(450, [1, 1]), (i, system) => ({
    bank: ["core", "edge", "frontier"][i % 3],
    ...i % 3 === 1 && i < 60 && system === "candidate" && timedOut,
  }));
  for (const given of [rows, rows.filter(({ status }) => !status)]) {
    const result = compare(trialsFrom(given));
    deepEqual(result.rows.map((row) => row.result), [
      "non_inferior",
      "inconclusive",
      "non_inferior",
    ]);
    ok(result.rows[1].lower > -0.05 && result.rows[1].worstCaseBound < -20 / 150);
  }
});

Deno.test("a deleted repeat is missing, but a design with fewer repeats is not", () => {
  const three = [1, 2, 3].flatMap((trial) => pairedRows(repeat(4, [1, 1]), () => ({ trial })));
  equal(rowOf(three.slice(0, -1)).candidateTrials.missing, 1);
  equal(
    rowOf(three.filter(({ system, trial }) => system === "incumbent" || trial === 1))
      .candidateTrials.missing,
    0,
  );
});

Deno.test("higher error rates are inferior when lower is better", () => {
  const rows = pairedRows([...repeat(14, [1, 1]), ...repeat(22, [0, 1]), ...repeat(64, [0, 0])]);
  const row = rowOf(rows, { lowerIsBetter: true });
  equal(row.result, "inferior");
  near(row.difference, 0.22);
  ok(row.lower < 0.22 && row.upper > 0.22);
});

Deno.test("a margin in the wrong units is refused, with the way out", async () => {
  await refuses(
    () => rowOf(pairedRows([[1, 1]]), { margin: 5 }),
    "invalid_option",
    "0.05",
    "--range",
  );
  await refuses(() => rowOf(pairedRows([[1, 85]])), "invalid_cell", "row 2", "--range");
});

Deno.test("wordings weigh equally, however many repeats each has", () => {
  const trial = (system, variant, score) => ({ case_id: "a", system, variant, score });
  const row = rowOf([
    trial("incumbent", 1, 1),
    trial("incumbent", 2, 1),
    ...repeat(9, trial("candidate", 1, 1)),
    trial("candidate", 2, 0),
  ]);
  near(row.difference, -0.5);
  near(row.medianDifference, 0);
});

Deno.test("banks are never blended unless asked, and any column can make the rows", async () => {
  const trials = trialsFrom(
    pairedRows(
      [[1, 0], [1, 1], [0, 1]],
      (i) => ({ bank: i ? "edge" : "core", tier: i === 2 ? 10 : 9 }),
    ),
  );
  const differences = (by) =>
    compare(trials, { by }).rows.map(({ name, difference }) => [name, difference]);
  deepEqual(differences(), [["core", -1], ["edge", 0.5]]);
  deepEqual(differences("none"), [["all", 0]]);
  deepEqual(differences("tier"), [["9", -0.5], ["10", 1]]);
  await refuses(() => differences("teir"), "unknown_name", "teir");
});

Deno.test("holdout rows are left out of exploring, and counted", async () => {
  const trials = trialsFrom(
    pairedRows([[1, 1], [1, 0]], (i) => ({ partition: i ? "holdout" : "development" })),
  );
  const result = compare(trials);
  deepEqual([result.rows[0].difference, result.denominators.holdoutRows, result.largestLosses], [
    0,
    2,
    [],
  ]);
  await refuses(
    () => compare(trials.filter(aq.escape((d) => d.partition === "holdout"))),
    "holdout_closed",
    "holdout",
  );
});

Deno.test("filtered, sorted and derived tables are honoured", () => {
  const trials = trialsFrom(pairedRows([[1, 0], [1, 1], [0, 1], [0, 1]]));
  near(
    compare(trials.filter((d) => d.case_id !== "c0").orderby(aq.desc("score"))).rows[0].difference,
    2 / 3,
  );
  near(compare(trials.derive({ score: (d) => 1 - d.score })).rows[0].difference, -0.25);
});

Deno.test("unclear arms list the systems, and naming one of two settles the other", async () => {
  const trials = trialsFrom(
    ["big", "small"].map((system, score) => ({ case_id: "a", system, score })),
  );
  await refuses(() => compare(trials), "missing_option", "big, small", "--incumbent");
  await refuses(
    () => compare(trials, { candidate: "smal" }),
    "unknown_name",
    'Did you mean "small"',
  );
  equal(compare(trials, { candidate: "big" }).rows[0].difference, -1);
});

Deno.test("pass^k, flips and the worst slice follow their definitions", () => {
  const outcomes = { a: [[1, 1], [1, 1]], b: [[1, 0], [0, 0]], c: [[1, 1], [0, 0]] };
  const rows = Object.entries(outcomes).flatMap(([case_id, variants]) =>
    variants.flatMap((scores, variant) =>
      scores.map((score) => ({ case_id, variant, score, system: "only" }))
    )
  );
  const [row] = summarize(trialsFrom(rows)).rows;
  near(row.passK[0], (1 + 0.25 + 0.5) / 3);
  near(row.passK[1], (1 + 0 + 0.5) / 3);
  deepEqual([row.repeatFlips, row.wordingFlips], [1 / 3, 1 / 3]);

  const sliced = pairedRows(
    [...repeat(5, [1, 0]), ...repeat(9, [1, 1])],
    (i) => ({ request_type: i < 6 ? "refund" : "other" }),
  );
  deepEqual(compare(trialsFrom(sliced)).worstSlice, {
    column: "request_type",
    value: "refund",
    cases: 6,
    difference: -5 / 6,
    slices: 2,
  });
});

Deno.test("a few large families keep a row from passing, and say so", () => {
  const row = rowOf(pairedRows(repeat(1000, [1, 1]), (i) => ({ family: i < 300 ? i % 10 : i })));
  deepEqual([row.lower > -0.05, row.result], [true, "inconclusive"]);
  ok(row.passesAtMargin > 0.06 && row.reason.includes("large families"));
});

Deno.test("judges' verdicts are never non-inferior", () => {
  const row = rowOf(pairedRows(repeat(100, [1, 1]), () => ({ as_judged: true })));
  ok(row.result === "inconclusive" && row.reason.includes("as judged"));
});
