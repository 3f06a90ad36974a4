import { deepEqual, equal } from "node:assert/strict";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { loadPrices } from "../../lib/formats/prices.ts";
import { analyseVerdicts } from "../../lib/judges/analyse_verdicts.ts";
import { verdictsFrom } from "../../lib/judges/verdicts/verdicts_from.ts";
import { folder, has, near, parity, refuses } from "../support.ts";
import { jsonLines, read, readFiles } from "./support.ts";

const OLD = "case_id,score\na,1\nb,1\n";
const NEW = "case_id,score\na,1\nb,0\n";
const difference = ({ table }, options) => compare(table, options).rows[0].difference;

Deno.test("a blank, NaN or n/a score is ungraded, and the answer says so", async () => {
  await using dir = await folder({
    "old.csv": "id,score\na,1\nb,1\nc,1\nd,1\ne,1",
    "new.csv": "id,score,error\na,1,\nb,,\nc,NaN,\nd,n/a,\ne,,Judge broke",
  });
  const { out, err } = await parity(["compare", "old.csv", "new.csv"], { cwd: dir.root });
  has(err, "4 trials have no score");
  has(out, "4 answers were not graded");
  const lines = ["1", "NaN", "null"].map((score, id) =>
    `{"id":${id},"model":"s","score":${score}}`
  );
  deepEqual((await read(lines.join("\n"))).column("status"), [null, "ungraded", "ungraded"]);
});

Deno.test("with no id, a flag takes the question or the row's number", async () => {
  const files = {
    old: "Question,score\nWhy so?,1\nHow so?,1",
    new: "Question,score\nHow so?,0\nWhy so?,1",
  };
  await refuses(() => readFiles(files), "missing_column", "--column case_id=question");
  equal(difference(await readFiles(files, { column: { case_id: "question" } })), -0.5);
  const byPlace = { column: { case_id: "row_number" } };
  await refuses(() => readFiles(files, byPlace), "not_pairable", "different inputs");
  const bare = { old: "score,note\n1,x\n1,x", new: jsonLines([{ score: 1 }, { score: 0 }]) };
  await refuses(() => readFiles(bare), "missing_column", "--column case_id=row_number");
  deepEqual((await readFiles(bare, byPlace)).column("case_id"), ["1", "2", "1", "2"]);
});

Deno.test("the rows may be in one of several lists, in a list per system, or under keys", async () => {
  const rows = (...scores) => scores.map((score, id) => ({ id, score }));
  const one = JSON.stringify({ models: [{ name: "m" }], run: { results: rows(1, 0) } });
  deepEqual((await readFiles({ one }, {}, ["s=one"])).column("score"), [1, 0]);
  const two = JSON.stringify({ old: rows(1, 1), new: rows(1, 0) });
  await refuses(() => read(two), "ambiguous_input", "--sheet old,new");
  deepEqual((await readFiles({ two }, { sheet: "new" }, ["s=two"])).column("score"), [1, 0]);
  deepEqual((await read(two, { sheet: "old,new" })).column("system"), ["old", "old", "new", "new"]);
  await refuses(() => read(two, { sheet: "old,neu" }), "unknown_name", '"neu"');
  const keyed = JSON.stringify({ a: { model: "s", score: 1 }, b: { model: "s", score: 0 } });
  await refuses(() => read(keyed), "missing_column", "row_key");
  deepEqual((await read(keyed, { column: { case_id: "row_key" } })).column("case_id"), ["a", "b"]);
});

Deno.test("a flag says what score words are worth", async () => {
  const text = "id,model,score\na,s,Good\nb,s,bad\nc,s,So so\nd,s,skipped";
  await refuses(() => read(text), "invalid_cell", "--score-word good=SCORE");
  const scoreWord = { good: "pass", bad: "fail", "so so": 2.5, skipped: "ungraded" };
  deepEqual((await read(text, { scoreWord, range: [1, 5] })).column("score"), [5, 1, 2.5, null]);
  await refuses(() => read(text, { scoreWord: { good: "great" } }), "invalid_option", '"great"');
});

Deno.test("a rename may list a name for each file, and every name must be used", async () => {
  const files = { old: OLD.replace("score", "right"), new: NEW.replace("score", "Judged OK") };
  equal(difference(await readFiles(files, { column: { score: "right, judged ok" } })), -0.5);
  const both = { old: "id,a,b\nq,1,0", new: "id,a,b\nq,1,1" };
  await refuses(() => readFiles(both, { column: { score: "a,b" } }), "unknown_name", 'never "b"');
});

Deno.test("one column may stand for two of ours", async () => {
  for (const id of ["case_id", "id"]) {
    const text = `${id},system,score,family\na,s,1,f\nb,s,1,f`;
    const { column } = await read(text, { column: { family: id } });
    deepEqual([column("case_id"), column("family")], [["a", "b"], ["a", "b"]]);
  }
  const twice = { column: { family: "ticket", case_id: "ticket" } };
  deepEqual((await read("ticket,system,score\na,s,1", twice)).rows, [
    { case_id: "a", system: "s", score: 1, family: "a" },
  ]);
});

Deno.test("verdicts with no judge column are one judge's", () => {
  const rows = ["better", "worse", "better"].map((verdict, i) => ({ case_id: `c${i}`, verdict }));
  const named = rows.map((row) => ({ ...row, judge: "judge" }));
  deepEqual(analyseVerdicts(verdictsFrom(rows)), analyseVerdicts(verdictsFrom(named)));
});

Deno.test("a name with a stray point is refused, within a column or across two", async () => {
  const verdict = (system_a, system_b) => ({ case_id: "c", verdict: "A", system_a, system_b });
  for (const other of [verdict("large.", "small"), verdict("small", "large.")]) {
    const rows = [verdict("large", "small"), other];
    await refuses(() => verdictsFrom(rows), "ambiguous_input", '"large."', '"large"');
  }
  await refuses(
    () => read("id,system,score\na,large,1\nb,large.,1"),
    "ambiguous_input",
    '"large."',
  );
});

Deno.test("two runs of two systems compare in each way that the message offers", async () => {
  const run = (large, small) =>
    `case_id,system,trial,score\na,large,1,${large}\na,small,1,${small}`;
  const files = { x: run(1, 0.75), y: run(0.5, 0.25) };
  await refuses(() => readFiles(files), "ambiguous_input", "--candidate NAME", "old/large");
  equal(difference(await readFiles(files, { candidate: "small" }), { candidate: "small" }), -0.5);
  const across = { incumbent: "old/large", candidate: "new/small" };
  equal(difference(await readFiles(files, across, ["old=x", "new=y"]), across), -0.75);
});

Deno.test("an older lm-eval file's filters are chosen by their place, or their name", async () => {
  const samples = (...rights) =>
    jsonLines(rights.flatMap((right) =>
      Array.from({ length: 10 }, (_, i) => (
        { doc_id: i, doc: { q: i }, filtered_resps: ["1"], exact_match: Number(i < right) }
      ))
    ));
  const run = "2024-07-01T10-00-00.1";
  const files = {
    [`old/samples_math_${run}.jsonl`]: samples(2, 8),
    [`new/samples_math_${run}.jsonl`]: samples(1, 5),
  };
  const under = (filter) => readFiles(files, { filter }, ["old", "new"]);
  await refuses(() => under(), "ambiguous_input", "--filter 1");
  near(difference(await under("1")), -0.1);
  near(difference(await under("2")), -0.3);
  const configs = { math: { filter_list: [{ name: "strict" }, { name: "loose" }] } };
  for (const side of ["old", "new"]) {
    files[`${side}/results_${run}.json`] = JSON.stringify({ configs });
  }
  near(difference(await under("loose")), -0.3);
});

Deno.test("a folder's side files are passed over and named, even where they are alike", async () => {
  const sides = {
    "config.json": '{"id": "run-1", "temperature": 0}',
    "summary.csv": "model,accuracy\na,0.9\nb,0.8",
    "errors.json": "[]",
    "tools.json": '{"read": [{"name": "a"}], "write": [{"name": "b"}]}',
  };
  const files = { "old/results.csv": OLD, "new/results.csv": NEW };
  for (const [name, text] of Object.entries(sides)) {
    files[`old/${name}`] = files[`new/${name}`] = text;
  }
  const both = await readFiles(files, {}, ["old", "new"]);
  equal(difference(both), -0.5);
  has(both.warnings, "new: passed over 4 files", "summary.csv");
});

Deno.test("results with a misnamed column are not taken for a side file", async () => {
  const shard = { "run/1.csv": OLD, "run/2.csv": "case_id,points\nc,0\nd,0" };
  await refuses(() => readFiles(shard, {}, ["s=run"]), "missing_column", "2.csv", "--cases");
  const none = { "run/config.json": '{"seed": 1}', "run/r.csv": "ticket,points\nc,0\nd,0" };
  await refuses(() => readFiles(none, {}, ["s=run"]), "missing_column", "r.csv", "ticket");
});

Deno.test("a placeholder, or totals with only the failures, is refused for that cause", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${
    "0".repeat(64)
  }\nsize 9\n`;
  await refuses(() => read(pointer), "unsupported_format", "git lfs pull");
  await refuses(() => read("<!DOCTYPE html>\n<html>"), "unsupported_format", "a web page");
  const failures = jsonLines([
    { accuracy: 0.9, correct_count: 9, total_count: 10 },
    { id: "simple_3", model_name: "m", valid: false },
  ]);
  await refuses(
    () => read(failures, { column: { score: "valid" } }),
    "no_rows",
    "cases that passed",
  );
  const hidden = "question,faithfulness\n[REDACTED],1\n[REDACTED],0";
  await refuses(() => read(hidden), "not_pairable", "placeholder");
  const withIds = await read("id,model,input,score\na,s,[REDACTED],1\nb,s,[REDACTED],0");
  equal(withIds.warnings, "");
});

Deno.test("a promptfoo export with its variables stripped says why it has one case", async () => {
  const result = (testIdx) => (
    { testIdx, testCase: {}, prompt: { raw: "[prompt stripped]" }, success: true, score: 1 }
  );
  const { column, warnings } = await read(
    jsonLines([0, 1].map((i) => ({ ...result(i), vars: {} }))),
  );
  equal(new Set(column("case_id")).size, 1);
  has(warnings, "its tests have no variables");
});

Deno.test("a price file's date may have any spelling with one reading", async () => {
  await using dir = await folder();
  const dateOf = async (date) => {
    const priceFile = await dir.write("p.yaml", `date: ${date}\nmodels: { own: { per_call: 1 } }`);
    return (await loadPrices({ priceFile })).find("own").price.date;
  };
  const spellings = "2026/10/15|2026-10-15T09:30:00Z|15.10.2026|10/15/2026|Oct 15th, 2026|20261015";
  for (const date of spellings.split("|")) equal(await dateOf(date), "2026-10-15");
  for (const date of ["01/02/2026", "2026-02-30"]) {
    await refuses(() => dateOf(date), "invalid_settings", date, "YYYY-MM-DD");
  }
});

Deno.test("compare takes --evidence", async () => {
  await using dir = await folder({ old: OLD, new: NEW });
  equal((await parity(["compare", "old", "new", "--evidence"], { cwd: dir.root })).code, 0);
});
