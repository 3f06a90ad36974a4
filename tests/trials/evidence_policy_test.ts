import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { seededRandom } from "../../lib/core/random.ts";
import {
  analyse,
  aq,
  compare,
  freeze,
  gate,
  initStudy,
  ledger,
  rank,
  readReceipt,
  readTrials,
  renderReport,
  route,
  split,
  summarize,
  toCsv,
  trialsFrom,
} from "../../lib/mod.ts";
import { casesOf, decided, study, trialsOf } from "../gate/study.ts";
import { folder, has, near, pairedRows, parity, refuses, repeat, ROOT } from "../support.ts";

const fault = (...names) => join(ROOT, "tests/fixtures/faults", ...names);
const both = (name) => [fault(name, "old.csv"), fault(name, "new.csv")];
const ties = (cases, more) => pairedRows(repeat(cases, [1, 1]), more);
const resultOf = (rows, options) => compare(trialsFrom(rows), options).overall.result;
const question = (n) => `What is the rule for item ${n}?`;

Deno.test("a gap in either arm, or a rejection, counts against a pass and is no harm", () => {
  const spoiled = (arm, change) => ties(200, (i, system) => system === arm && i < 30 && change);
  equal(resultOf(ties(200)), "non_inferior");
  equal(resultOf(spoiled("candidate", { human_review: "reject" })), "inconclusive");
  // The incumbent timed out on just the cases that the candidate gets wrong.
  const hidden = spoiled("incumbent", { score: null, status: "timeout" })
    .map((row, i) => i < 60 && row.system === "candidate" ? { ...row, score: 0 } : row);
  equal(resultOf(hidden), "inconclusive");
  equal(resultOf(hidden.filter((row) => row.score !== null)), "inconclusive");
});

Deno.test("answers that the incumbent's model gave for the candidate count only as a declared fallback", () => {
  const rows = ties(
    200,
    (i, system) => ({ model_used: system === "candidate" && i < 100 ? "small" : "large" }),
  );
  const result = compare(trialsFrom(rows));
  deepEqual([result.overall.result, result.notices[0].code], ["inconclusive", "other_model"]);
  equal(resultOf(rows, { fallback: 0.5 }), "non_inferior");
  equal(resultOf(ties(200, () => ({ model_used: "large" }))), "non_inferior");
});

Deno.test("the gate refuses, unopened, an arm that another model answered past its fallback", async () => {
  await using made = await study();
  await made.freeze();
  const answeredBy = (model) => made.gate(({ isNew, n }) => ({ model_used: model(isNew, n) }));
  await refuses(
    () => answeredBy((isNew) => isNew ? "other-1" : "old-1"),
    "unfit_results",
    "100.0% of the candidate's",
  );
  await refuses(
    () => answeredBy((isNew, n) => isNew && n === 0 ? "new-1" : "old-1"),
    "unfit_results",
    "99.0% of the candidate's",
  );
  await refuses(
    () => answeredBy((isNew) => isNew ? "new-1" : "older-1"),
    "unfit_results",
    "systems.incumbent.fallback",
  );
  await refuses(
    () => answeredBy((isNew, n) => !isNew ? "old-1" : n === 0 ? "new-1" : ""),
    "unfit_results",
    "an unnamed model",
  );
  equal(
    (await answeredBy((isNew) => isNew ? "azure/new-1-2026-05-01" : "old-1")).outcome,
    "promote",
  );
});

Deno.test("copies of one input are one family, unless a family column says otherwise", async () => {
  const rows = ties(
    300,
    (i) => ({ input: i % 20 < 10 ? question(i % 10) : ` ${question(i % 10).toUpperCase()}` }),
  );
  const [row] = compare(trialsFrom(rows)).rows;
  deepEqual([row.cases, row.families, row.result], [300, 10, "inconclusive"]);
  equal(
    compare(trialsFrom(rows.map((row) => ({ ...row, family: row.case_id })))).rows[0].families,
    300,
  );
  await using dir = await folder({ "export.csv": toCsv(trialsFrom(rows)) });
  equal(compare(await readTrials(dir.path("export.csv"))).rows[0].families, 10);
});

Deno.test("the gate counts copies once, whether the cases or only the results show them", async () => {
  const input = (n) => ({ input: `${"abcdefghij"[n % 10].repeat(5)} ${n % 10}` });
  await using made = await study({
    cases: casesOf("c", 300).map((item, n) => ({ ...item, ...input(n) })),
  });
  await refuses(made.freeze, "unfit_design", "its 10 count as 10");
  const result = await decided({ cases: casesOf("c", 300) }, ({ n }) => input(n));
  deepEqual([result.parity[0].families, result.outcome], [10, "shadow"]);
});

Deno.test("split and freeze join inputs that are nearly the same", async () => {
  const random = seededRandom("words");
  const texts = Array.from(
    { length: 40 },
    () => Array.from({ length: 30 }, () => `w${Math.floor(random() * 1e6)}`).join(" "),
  );
  const cases = Array.from(
    { length: 200 },
    (_, n) => ({ case_id: `c${n}`, input: `${texts[n % 40]} ref${n}` }),
  );
  await using made = await study({ cases, contract: { parity_gate: { accept_low_power: true } } });
  const { duplicates, rows } = await split(made.root, { development: 0.25, calibration: 0 });
  deepEqual([duplicates, rows[0].development, rows[0].holdout], [[], 10, 30]);
  deepEqual((await made.freeze()).denominators, {
    cases: 150,
    families: 30,
    adverse: 0,
    nearDuplicates: 0,
  });
  await using crossed = await study({
    cases: cases.map((item, n) => ({ ...item, partition: n ? "holdout" : "development" })),
  });
  await refuses(crossed.freeze, "unfit_design", "4 holdout cases", "nearly");
});

Deno.test("shares on a wide range, a hopeless incumbent or two scorers cannot show parity", async () => {
  const shares = compare(trialsFrom(pairedRows(repeat(200, [0.95, 0.2]))), { range: [0, 100] });
  equal(shares.overall.result, "inconclusive");
  has(shares.rows[0].reason, "look like shares");
  equal(resultOf(pairedRows(repeat(200, [0, 0]))), "inconclusive");
  equal(resultOf(ties(200, (_, system) => ({ scorer_hash: system }))), "inconclusive");
  await using made = await study({
    contract: { scoring: { range: [0, 100], accept_at: 0.1 }, parity_gate: { margin: 10, sd: 10 } },
  });
  await made.freeze();
  await refuses(
    () => made.gate(({ isNew }) => ({ score: isNew ? 0.2 : 0.95 })),
    "unfit_results",
    "not opened",
    "look like shares",
  );
  equal((await ledger(made.root)).denominators.used, 0);
});

Deno.test("a failed grading is ungraded, and another error beside a 0 needs the user's word", async () => {
  const { rows: [row], overall } = compare(await readTrials(both("judge-failed")));
  near(row.incumbentMean, 1);
  near(summarize(await readTrials(both("judge-failed"))).rows[1].mean, 0.85);
  ok(row.incumbentTrials.excluded > 0 && overall.result !== "non_inferior");
  const rows = pairedRows(
    [[0, 1], [1, 1]],
    (i, system) => ({ error: i === 0 && system === "incumbent" ? "HTTP 500" : null }),
  );
  await refuses(
    () => trialsFrom(rows),
    "ambiguous_input",
    "the error column",
    "--status error=provider_error",
  );
  const excluded = (meaning) =>
    compare(trialsFrom(rows, { status: { error: meaning } })).rows[0].incumbentTrials.excluded;
  deepEqual([excluded("provider_error"), excluded("ok")], [1, 0]);
  equal(
    (await parity(["compare", ...both("judge-failed"), "--json"])).json().rows[0].incumbentMean,
    1,
  );
});

Deno.test("a row for each metric is never read as repeats", async () => {
  const trials = await readTrials(both("row-per-metric"));
  await refuses(() => compare(trials), "ambiguous_input", "--metric correct", "--by name");
  const means = ({ incumbentMean, candidateMean }) =>
    [incumbentMean, candidateMean].map((mean) => mean.toFixed(2));
  deepEqual(means(analyse(trials, { by: "name" })[0].rows.find(({ name }) => name === "correct")), [
    "0.90",
    "0.75",
  ]);
  deepEqual(
    means(compare(await readTrials(both("row-per-metric"), { metric: "correct" })).rows[0]),
    ["0.90", "0.75"],
  );
  equal((await parity(["compare", ...both("row-per-metric")])).code, 2);
});

Deno.test("an input under a usual other name stops ids from pairing different cases", async () => {
  await refuses(() => readTrials(both("reordered")), "not_pairable", "different inputs");
  has((await parity(["compare", ...both("reordered")])).err, "different inputs");
  // Each system's own prompt is no input.
  equal(
    resultOf(ties(100, (i, system) => ({ prompt: `${system} asks: ${question(i)}` }))),
    "non_inferior",
  );
});

Deno.test("promptfoo's repeated provider is refused, and its summed named score is a mean", async () => {
  await refuses(
    () => readTrials(fault("one-provider-twice", "r.json")),
    "ambiguous_input",
    "label",
  );
  const path = fault("summed-metric", "r.json");
  const metric =
    Object.keys(JSON.parse(await Deno.readTextFile(path)).results.results[0].namedScores)[0];
  deepEqual(
    summarize(await readTrials(path, { metric })).rows.map(({ mean }) => mean.toFixed(2)).sort(),
    ["0.25", "0.50"],
  );
});

Deno.test("an unknown option is refused, and a direction given on reading holds", async () => {
  const trials = trialsFrom(pairedRows(repeat(100, [0.2, 0.6])), { lowerIsBetter: true });
  equal(compare(trials).overall.result, "inferior");
  await refuses(() => compare(trials, { margn: 0.01 }), "unknown_option", 'Did you mean "margin"');
  await refuses(
    () => compare(trials, { column: { score: "x" } }),
    "unknown_option",
    "compare has no option",
  );
  await refuses(
    () => compare(trials, { lowerIsBetter: "false" }),
    "invalid_option",
    "true or false",
  );
  await refuses(
    () => readTrials(both("reordered"), { margin: 0.1 }),
    "unknown_option",
    "readTrials has no option",
  );
  await refuses(() => freeze(".", { dryRun: true }), "unknown_option", "freeze has no option");
});

Deno.test("the range and direction survive a round trip through objects", () => {
  const trials = trialsFrom(pairedRows(repeat(50, [0.5, 0.75])), {
    range: [0, 10],
    lowerIsBetter: true,
  });
  const { range, lowerIsBetter } = compare(aq.from(trials.objects())).settings;
  deepEqual([range, lowerIsBetter], [[0, 10], true]);
});

Deno.test("pass^k is over one set of cases, and keeps a case that failed a trial", () => {
  const scores = { a: [1, 1, 1], b: [1, 1, 1], c: [1, 1, 1], d: [1, 0], e: [1] };
  const rows = Object.entries(scores).flatMap(([case_id, all]) =>
    all.map((score) => ({ case_id, system: "s", score }))
  );
  deepEqual(summarize(trialsFrom(rows)).rows[0].passK, [3.5 / 4, 3 / 4, 3 / 4]);
});

Deno.test("cases whose results began a study can never become its holdout", async () => {
  await using dir = await folder();
  await initStudy(dir.root, { from: trialsFrom(ties(400, () => ({ cost_usd: 1 }))) });
  const cases = await dir.read("cases.csv");
  await dir.write("cases.csv", cases.replaceAll("development\n", "\n"));
  const result = await split(dir.root);
  deepEqual([result.rows[0].holdout, result.notices[0].code], [0, "seen_cases"]);
  await dir.write("cases.csv", cases.replaceAll("development\n", "holdout\n"));
  equal((await ledger(dir.root)).denominators.available, 0);
});

Deno.test("nor can those of the development results of an earlier freeze", async () => {
  const seen = casesOf("d", 100, { partition: "development" });
  await using made = await study({
    cases: [...seen, ...casesOf("c", 100)],
    contract: { parity_gate: { sd: null, development_results: "dev.csv" } },
    files: { "dev.csv": toCsv(trialsOf(seen)) },
  });
  await made.freeze();
  await made.write("cases.csv", toCsv(casesOf("d", 100)));
  await made.amend({ parity_gate: { sd: 0.1, development_results: null } });
  await refuses(made.freeze, "unfit_design", "100 holdout cases cannot count");
});

Deno.test("compare and rank add rows up alike: core decides, and frontier cannot veto", () => {
  for (const [bank, expected] of [["frontier", "non_inferior"], ["edge", "inferior"]]) {
    const trials = trialsFrom(pairedRows(
      [...repeat(200, [1, 1]), ...repeat(50, [1, 0])],
      (i, system) => ({ bank: i < 200 ? "core" : bank, cost_usd: system === "candidate" ? 1 : 5 }),
    ));
    deepEqual([compare(trials).overall.result, rank(trials).standings[0].result], [
      expected,
      expected,
    ]);
  }
});

Deno.test("free text in a label is hashed or refused before it can reach a page", async () => {
  const secret = (i) => `Customer ${i} wants a refund on her card`;
  const pages = [
    renderReport(
      trialsFrom(pairedRows(repeat(20, [1, 0]), (i) => ({ input: secret(i) })), {
        column: { family: "input" },
      }),
    ),
    ...["case_id", "family", "variant", "request_type"].map((name) =>
      renderReport(
        trialsFrom(
          pairedRows(
            repeat(20, [1, 0]),
            (i) => ({ [name]: secret(name === "case_id" ? i : i % 2) }),
          ),
        ),
      )
    ),
    renderReport(
      trialsFrom(pairedRows(repeat(20, [1, 0]), (i) => ({ case_id: `refund${i}@example.com` }))),
    ),
  ];
  ok(pages.every((page) => !page.includes("refund")));
  const noted = trialsFrom(ties(20, (i) => ({ note: secret(i % 2), cost_usd: 1 })));
  await refuses(() => compare(noted, { by: "note" }), "unusable_column", "private text");
  await refuses(() => route(noted, { on: ["note"] }), "unusable_column", "free text");
});

Deno.test("what reading warned of is in the receipt", async () => {
  await using made = await study();
  await made.freeze();
  const rows = trialsOf(made.cases).map(({ score, ...row }) => ({ ...row, reward: score }));
  const { receipt } = await gate(made.root, await made.results(null, rows));
  has(
    (await readReceipt(receipt)).limitations,
    "The reward column was taken for score",
    "scoring.column",
  );
});

Deno.test("losing or rejecting the answers of a bank that would veto gives no pass", async () => {
  const edge = (change) =>
    ties(400, (i, system) => i >= 300 && { bank: "edge", ...system === "candidate" && change })
      .map((row) => ({ bank: "core", cost_usd: row.system === "candidate" ? 1 : 9, ...row }));
  equal(resultOf(edge({ score: 0 })), "inferior");
  for (const change of [{ score: null, status: "timeout" }, { human_review: "reject" }]) {
    const trials = trialsFrom(edge(change));
    deepEqual(compare(trials).overall, { result: "inconclusive", rows: ["edge"] });
    equal(rank(trials).recommended, null);
  }
  equal(rank(trialsFrom(edge({}))).recommended, "candidate");

  const cases = [...casesOf("c", 100), ...casesOf("e", 60, { bank: "edge" })];
  const rejected = ({ isNew }, { bank }) => isNew && bank === "edge" && { human_review: "reject" };
  equal((await decided({ cases })).outcome, "promote");
  equal((await decided({ cases }, rejected)).told, "fail shadow no_inferior_row");
});

Deno.test("the gate vouches for no model that it could not check", async () => {
  const blank = await decided({}, ({ isNew }) => ({ model_used: isNew ? "" : "old-1" }));
  has(blank.claim, "Nothing shows that the candidate's frozen model answered");
  const allRouted = ({ isNew }) => ({ model_used: "old-1", routed_to: isNew ? "old" : "" });
  await refuses(() => decided({}, allRouted), "unfit_results", "old-1");
  await refuses(() => decided({}, () => ({ model: "old-1" })), "unfit_results", "old-1");
});

Deno.test("a failure saved as 0 is no score, under each usual name", async () => {
  const failed = (name, value, otherwise) =>
    pairedRows(
      [...repeat(40, [0, 1]), ...repeat(20, [0, 0]), ...repeat(200, [1, 1])],
      (i, system) => ({
        [name]: system === "incumbent" && i < 40 ? value : otherwise,
      }),
    );
  equal(compare(trialsFrom(failed("graded", false, true))).rows[0].incumbentTrials.excluded, 40);
  for (
    const column of [
      ["judge_status", "failed", "ok"],
      ["judge_success", false, true],
      ["errors", "boom", ""],
      ["llm_error", "boom", ""],
      ["timed_out", true, false],
      ["status_code", 429, 200],
      ["finish_reason", "error", "stop"],
      ["metadata.error", "boom", ""],
    ]
  ) await refuses(() => trialsFrom(failed(...column)), "ambiguous_input", column[0]);
  for (const column of [["timeout", 30, 30], ["failure_reason", "wrong total", ""]]) {
    equal(compare(trialsFrom(failed(...column))).rows[0].cases, 260);
  }
});

Deno.test("a row per metric is not averaged, whatever the column is called", async () => {
  for (const name of ["metric_type", "grader", "judge", "test_name", "measure", "variable"]) {
    const rows = ["correct", "polite"].flatMap((metric) => ties(20, () => ({ [name]: metric })));
    await refuses(() => compare(trialsFrom(rows)), "ambiguous_input", name);
  }
});

Deno.test("cases are copies only if all their input is the same", async () => {
  const families = (more) => compare(trialsFrom(ties(300, more))).rows[0].families;
  for (const name of ["messages", "content", "question"]) {
    equal(families((i) => ({ [name]: question(i % 10) })), 10);
  }
  equal(families((i) => ({ question: `3+${i % 10}=?` })), 10);
  equal(families((i) => ({ instruction: question(i % 5), text: `Ticket number ${i}` })), 300);
  equal(families((i) => ({ question: "Who signed it?", context: `Contract number ${i}` })), 300);
  const spaced = (i, system) => question(i).replace(" ", system === "candidate" ? "\u00a0" : " ");
  equal(families((i, system) => ({ question: spaced(i, system) })), 300);
  const reworded = (i, system) => ({ query: `${system} asks about ${i}` });
  await refuses(() => families(reworded), "not_pairable", "--column note=query");
});

Deno.test("a question names no row of a result", async () => {
  const rows = ties(20, (i) => ({ question: `John Smith has diabetes ${i % 2}` }));
  await refuses(() => compare(trialsFrom(rows), { by: "question" }), "unusable_column");
  const renamed = trialsFrom(rows, { column: { request_type: "question" } });
  ok(!JSON.stringify(compare(renamed, { by: "request_type" })).includes("Smith"));
  await refuses(() => compare(renamed, { by: 3 }), "invalid_option");
});
