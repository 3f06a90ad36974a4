import { deepEqual, equal, ok } from "node:assert/strict";
import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import { pack, unpack } from "../../lib/analysis/cases/packed.ts";
import { EVIDENCE_COLUMNS } from "../../lib/analysis/cases/paired_cases.ts";
import { compare, pairedCases, readTrials, show, toCsv, trialsFrom } from "../../lib/mod.ts";
import { encode } from "../../lib/table/codes.ts";
import { SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { caseExplorer } from "../../lib/views/cases/explorer.ts";
import { menus, outcomeFilters, searchTest } from "../../lib/views/cases/filters.ts";
import { listCases, trialsOf } from "../../lib/views/cases/listing.ts";
import { word } from "../../lib/views/kinds.ts";
import { folder, has, pairedRows, repeat } from "../support.ts";

const casesOf = (rows, options) => pairedCases(trialsFrom(rows), options);
const ids = ({ rows }) => rows.map(({ case_id }) => case_id);
const firstTrials = (result) => trialsOf(result, listCases(result)[0]);
const passing = (result, test) => listCases(result).filter(test).map(({ row }) => row.case_id);
/** A blank score is a timeout. */
const timed = (pairs) =>
  pairedRows(pairs).map((row) => ({ ...row, status: row.score === null ? "timeout" : "ok" }));
/** One case, from `[variant, system, score, more]`. */
const oneCase = (...trials) =>
  trials.map(([variant, system, score, more]) => (
    { case_id: "c", variant, system, score, output: `${system} ${variant} ${score}`, ...more }
  ));

Deno.test("a packed column reads back, at every number of digits", () => {
  for (const size of [1, 2, 32, 33, 1024, 1025, 40_000]) {
    const items = Array.from({ length: size + 3 }, (_, i) => (size + 2 - i) % size);
    const packed = pack(encode(items));
    deepEqual(items.map((_, i) => unpack(packed, i)), items);
    equal(JSON.stringify(packed.digits).length, packed.digits.length + 2);
  }
});

Deno.test("the candidate's failed calls come with the losses, ahead of wins and ties", () => {
  const rows = timed([[1, 1], [0, 1], [null, 1], [0, null], [1, 0.5], [1, null]]);
  deepEqual(ids(casesOf(rows)), ["c5", "c4", "c3", "c2", "c1", "c0"]);
  deepEqual(compare(trialsFrom(rows)).largestLosses.map(({ case_id }) => case_id), ["c4"]);
});

Deno.test("the headline counts the losses, and a shortened list says what it has", () => {
  const rows = timed([
    ...repeat(1800, [1, 1]),
    ...repeat(147, [1, 0]),
    ...repeat(13, [1, null]),
    ...repeat(40, [0, 1]),
  ]);
  const said = (limit) => word(casesOf(rows, { limit }));
  equal(
    said(1000).headline,
    "candidate lost 147 of 2,000 cases, and won 40. It had a failed call on 13, and " +
      "incumbent on none.",
  );
  has(said(1000).findings, "1,000 cases", "all 147 lost, all 13 with a failed call and all 40 won");
  has(said(165).findings, "5 of the 40 won");
  has(said(100).findings, "100 of the 147 lost", "none of the 40 won");
  deepEqual(said(2000).findings, []);
});

Deno.test("where lower is better, a higher score is the loss", () => {
  const result = casesOf(pairedRows([[10, 5], [10, 30]]), { range: [0, 100], lowerIsBetter: true });
  deepEqual(listCases(result).map(({ row, outcome }) => [row.case_id, outcome]), [
    ["c1", "lost"],
    ["c0", "won"],
  ]);
});

Deno.test("both outputs answer one wording: the one that shows the loss, or the win", () => {
  const outputs = (...trials) => {
    const [row] = casesOf(oneCase(...trials), { evidence: true }).rows;
    return [row.incumbentOutput, row.candidateOutput];
  };
  const en = [["en", "incumbent", 1], ["en", "candidate", 1]];
  deepEqual(
    outputs(...en, ["zh", "incumbent", 1], ["zh", "candidate", 1], ["zh", "candidate", 0]),
    ["incumbent zh 1", "candidate zh 0"],
  );
  deepEqual(
    outputs(...en, ["zh", "incumbent", 1], ["zh", "incumbent", 0], ["zh", "candidate", 1]),
    ["incumbent zh 0", "candidate zh 1"],
  );
  deepEqual(outputs(["de", "candidate", 0], ...en), ["incumbent en 1", "candidate en 1"]);
});

Deno.test("every listed trial reads back as it was given, in any order of rows", () => {
  const trial = fc.record({
    case_id: fc.constantFrom("a", "b", "c"),
    variant: fc.constantFrom("en", "de"),
    system: fc.constantFrom("incumbent", "candidate", "other"),
    trial: fc.integer({ min: 1, max: 12 }),
    score: fc.constantFrom(0, 0.5, 1),
    output: fc.constantFrom("yes", "no", "a long\n  answer", null),
    "check.tone": fc.constantFrom(true, false, null),
  });
  const key = (row) => `${row.case_id} ${row.variant} ${row.system} ${row.trial}`;
  const pair = ["incumbent", "candidate"].map((system) => (
    { case_id: "a", variant: "en", system, trial: 13, score: 1, output: "yes", "check.tone": true }
  ));
  fc.assert(
    fc.property(fc.uniqueArray(trial, { selector: key, maxLength: 60, size: "max" }), (more) => {
      const rows = [...more, ...pair];
      const result = JSON.parse(JSON.stringify(casesOf(rows, { evidence: true })));
      const read = listCases(result).flatMap((item) =>
        trialsOf(result, item).map(({ wording, arm, repeat, score, output, checks }) =>
          [item.row.case_id, wording, arm, repeat, score, output, checks[0]?.passed].join()
        )
      );
      const given = rows.filter(({ system }) => system !== "other");
      deepEqual(read.sort(), given.map((row) => Object.values(row).join()).sort());
      deepEqual(JSON.parse(JSON.stringify(casesOf(rows.reverse(), { evidence: true }))), result);
    }),
    { seed: 2027, numRuns: 40 },
  );
});

Deno.test("a trial costs all its attempts, and a blank cost is unknown", () => {
  const result = casesOf(oneCase(
    ["en", "incumbent", 1, { trial: 1, attempt: 1, cost_usd: null }],
    ["en", "candidate", null, { trial: 1, attempt: 1, cost_usd: 0.01, status: "timeout" }],
    ["en", "candidate", 1, { trial: 1, attempt: 2, cost_usd: 0.025 }],
  ));
  deepEqual(firstTrials(result).map(({ status, cost }) => [status, cost]), [
    ["ok", null],
    ["ok", 0.035],
  ]);
});

Deno.test("reasons are read under their usual names, and only as evidence", async () => {
  for (const name of ["grader_reason", "reason", "rationale", "explanation", "judge_reason"]) {
    const turns = JSON.stringify([{ role: "user", content: "SECRET turn" }]);
    const rows = pairedRows([[1, 0]], () => ({
      [name]: "SECRET why",
      "check.tone": false,
      "reason.tone": "SECRET rude",
      transcript: turns,
    }));
    await using dir = await folder({ "trials.csv": toCsv(rows) });
    const only = [...SCORE_COLUMNS, "check.", ...EVIDENCE_COLUMNS];
    const trials = await readTrials(dir.path("trials.csv"), { only });
    const [{ reason, checks, transcript }] = firstTrials(pairedCases(trials, { evidence: true }));
    deepEqual([reason, checks, transcript], [
      "SECRET why",
      [{ name: "tone", passed: false, reason: "SECRET rude" }],
      turns,
    ]);
    const without = pairedCases(trials);
    ok(!(JSON.stringify(without) + show(without).html).includes("SECRET"));
    deepEqual(firstTrials(without)[0].checks, [{ name: "tone", passed: false, reason: null }]);
  }
});

Deno.test("the holdout's cases and text stay out of the list", () => {
  const rows = pairedRows([[1, 0], [1, 0]], (i) => (
    { partition: i ? "holdout" : "development", request_type: `type${i}`, output: `answer ${i}` }
  ));
  ok(!/c1|type1|answer 1/.test(JSON.stringify(casesOf(rows, { evidence: true }))));
});

Deno.test("a list says that it holds private text only if it does", () => {
  const notes = (more, evidence) => word(casesOf(pairedRows([[1, 0]], more), { evidence })).notes;
  has(notes(() => ({ output: "Yes." }), true), "holds private text");
  has(notes(() => ({ "reason.tone": "Rude." }), true), "holds private text");
  ok(!notes(() => ({ output: "Yes." }), false).join().includes("holds private text"));
  ok(!notes(() => ({}), true).join().includes("holds private text"));
});

Deno.test("rows keep their fields, and each text is held once", () => {
  const rows = pairedRows([[1, 0]], (_, system) => ({ input: "Why?", output: `${system} says` }));
  const result = casesOf(rows, { evidence: true });
  equal(
    toCsv(result.rows),
    "case_id,name,family,incumbent,candidate,difference,input,expected,incumbentOutput," +
      "candidateOutput\nc0,core,c0,1,0,-1,Why?,,incumbent says,candidate says\n",
  );
  equal(JSON.stringify(result).match(/Why\?|says/g).length, 3);
  const { document } = parseHTML(`${caseExplorer(result, "report")}`);
  equal(document.querySelector("[data-cases]").getAttribute("data-cases"), "");
});

Deno.test("a list with a limit ends before its text would pass 100 million characters", () => {
  const long = "x".repeat(12e6);
  const rows = pairedRows(repeat(5, [1, 0]), (i, system) => ({ output: i + system + long }));
  const trials = trialsFrom(rows);
  const result = pairedCases(trials, { evidence: true, limit: 10 });
  has(word(result).findings, "stops at 4 cases", "4 of the 5 lost");
  equal(pairedCases(trials, { evidence: true }).rows.length, 5);
});

Deno.test("flaky means that repeats of one wording differ, not that wordings or systems do", () => {
  const isFlaky = (...trials) => {
    const result = casesOf(oneCase(...trials));
    return outcomeFilters(result).find(({ label }) => label === "Flaky").test(listCases(result)[0]);
  };
  const en = [["en", "incumbent", 1], ["en", "candidate", 0]];
  equal(isFlaky(...en, ["de", "incumbent", 0], ["de", "candidate", 1]), false);
  equal(isFlaky(...en, ["en", "candidate", null, { status: "timeout" }]), false);
  equal(isFlaky(...en, ["en", "candidate", 1]), true);
});

Deno.test("a refusal is an unusable answer that scores the bottom, and no failed call", () => {
  const result = casesOf(
    oneCase(["en", "incumbent", 1], ["en", "candidate", 1, { status: "refused" }]),
  );
  const passed = outcomeFilters(result).filter(({ test }) => test(listCases(result)[0]));
  deepEqual(passed.map(({ label }) => label), ["All", "Lost", "Unusable answer"]);
  deepEqual([firstTrials(result)[1].score, result.denominators.withFailedCall], [0, 0]);
});

Deno.test("a check newly fails only where the incumbent always passed it", () => {
  const results = [[true, false], [false, false], [false, true], [null, false]];
  const result = casesOf(pairedRows(repeat(4, [1, 1]), (i, system) => (
    { "check.json": results[i][Number(system === "candidate")] }
  )));
  deepEqual(menus(result)[0].filters.map(({ label, test }) => [label, passing(result, test)]), [
    ["json: newly fails", ["c0"]],
    ["json: candidate fails", ["c0", "c1", "c3"]],
    ["json: incumbent fails", ["c1", "c2"]],
  ]);
});

Deno.test("search takes words in any order, phrases in quotes, and signs as they are", () => {
  const outputs = ["The red fox", "A fox, red (or $5.00)", "Ärger"];
  const rows = pairedRows(repeat(3, [1, 1]), (i) => ({ output: outputs[i] }));
  const result = casesOf(rows, { evidence: true });
  const found = (query) => passing(result, searchTest(result, query));
  deepEqual(found("FOX red"), ["c0", "c1"]);
  deepEqual(found('"red fox"'), ["c0"]);
  deepEqual([found("(or $5."), found(".*"), found("är"), found("c2")], [["c1"], [], ["c2"], [
    "c2",
  ]]);
});
