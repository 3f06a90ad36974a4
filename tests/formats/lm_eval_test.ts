import { deepEqual, equal } from "node:assert/strict";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { has, refuses } from "../support.ts";
import { jsonLines, readFiles } from "./support.ts";

const [RUN, LATER] = ["2026-03-01T10-00-00.000001", "2026-03-02T10-00-00.000002"];
const row = (doc_id, values, more) => ({
  doc_id,
  doc: { question: `Why\u2028${doc_id}?`, topic: "tax" },
  filtered_resps: ["A"],
  filter: "none",
  metrics: Object.keys(values),
  doc_hash: `hash${doc_id}`,
  ...values,
  ...more,
});
const samples = (task, run, rows) => ({ [`out/samples_${task}_${run}.jsonl`]: jsonLines(rows) });
const results = (run, fields) => (
  { [`out/results_${run}.json`]: JSON.stringify({ "n-samples": {}, ...fields }) }
);
const readRun = (rows, options, fields = {}) =>
  readFiles({ ...samples("my_task", RUN, rows), ...results(RUN, fields) }, options, ["out"]);

Deno.test("the task comes from the file's name, and the model from the results or the folder", async () => {
  const rows = [row(16, { acc: 1 }), row(0, { acc: false })];
  const fields = { "model_name": "lab/large", "n-samples": { my_task: { effective: 100 } } };
  const { column, warnings } = await readRun(
    rows,
    { column: { request_type: "doc.topic" } },
    fields,
  );
  deepEqual(column("case_id"), ["my_task/16", "my_task/0"]);
  deepEqual(column("score"), [1, 0]);
  deepEqual([column("system")[0], column("request_type")[0]], ["lab/large", "tax"]);
  has(warnings, "2 of the run's 100 documents");
  equal((await readFiles(samples("t", RUN, rows))).column("system")[0], "out");
});

Deno.test("filters are a choice, never repeats", async () => {
  const rows = [row(0, { em: 0 }, { filter: "strict" }), row(0, { em: 1 }, { filter: "flexible" })];
  await refuses(
    () => readRun(rows),
    "ambiguous_input",
    "2 filters: strict, flexible",
    "--filter strict",
  );
  await refuses(() => readRun(rows, { filter: "none" }), "ambiguous_input", 'no filter "none"');
  deepEqual((await readRun(rows, { filter: "none,flexible" })).column("score"), [1]);
});

Deno.test("metrics are a choice, among those that are means", async () => {
  const rows = [row(0, { acc: 0, acc_norm: 1, perplexity: -2, f1: [1, 0], own: 3 })];
  const metric_list = [{ metric: "own", aggregation: "median" }, { metric: "acc" }];
  const fields = {
    configs: { my_task: { metric_list } },
    higher_is_better: { my_task: { acc: false } },
  };
  await refuses(
    () => readRun(rows, {}, fields),
    "ambiguous_input",
    "2 metrics: acc, acc_norm.",
    "--metric acc",
  );
  deepEqual((await readRun(rows, { metric: "acc_norm" }, fields)).column("score"), [1]);
  await refuses(
    () => readRun(rows, { metric: "acc" }, fields),
    "wrong_direction",
    "Add --lower-is-better",
  );
  const turned = await readRun(rows, { metric: "acc", lowerIsBetter: true }, fields);
  deepEqual(turned.column("score"), [0]);
  for (const metric of ["perplexity", "f1", "own"]) {
    await refuses(() => readRun(rows, { metric }, fields), "not_pairable", "over the whole corpus");
  }
  await refuses(
    () => readRun([row(0, { bleu: ["a", "b"] })]),
    "not_pairable",
    "bleu",
    "over the whole corpus",
  );
});

Deno.test("a results file stands for its run, and documents pair by task and hash", async () => {
  const run = (at, model_name, more) => ({
    ...samples("maths", at, [row(0, { acc: 1 }, { prompt_hash: model_name, ...more })]),
    ...samples("quiz", at, [row(0, { acc: 0 }, { doc: { question: "How?" }, model_name })]),
    ...results(at, { model_name }),
  });
  const paths = [RUN, LATER].map((at) => `out/results_${at}.json`);
  const { table, warnings } = await readFiles({ ...run(RUN, "z"), ...run(LATER, "a") }, {}, paths);
  const { rows, settings } = compare(table);
  deepEqual([rows[0].cases, settings.incumbent], [2, "z"]);
  has(warnings, "different prompts for 1 case");
  const changed = { ...run(RUN, "z"), ...run(LATER, "a", { doc_hash: "other" }) };
  await refuses(() => readFiles(changed, {}, paths), "not_pairable", "not the same case");
  await refuses(
    () => readFiles(results(RUN, {})),
    "no_rows",
    "only lm-evaluation-harness's totals",
    "--log_samples",
  );
});
