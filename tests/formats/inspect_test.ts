import { deepEqual, equal, ok } from "node:assert/strict";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { has, refuses } from "../support.ts";
import { read, readFiles, zip } from "./support.ts";

const sample = (id, value, more = {}) => ({
  id,
  epoch: 1,
  input: `Question ${id}`,
  target: "yes",
  scores: value === undefined ? {} : { match: { value } },
  ...more,
});
const header = ({ status = "success", ...run } = {}) => (
  { version: 2, status, eval: { task: "quiz", model: "lab/large", ...run } }
);
/** Python writes NaN bare. */
const python = (value) => JSON.stringify(value).replaceAll('"NaN"', "NaN");
const log = (samples, run) => python({ ...header(run), samples });
const member = (s) => [`samples/${s.id}_epoch_${s.epoch}.json`, python(s)];
const usage = (input_tokens, output_tokens, more) => ({ input_tokens, output_tokens, ...more });
const call = (usage, more) => ({ event: "model", output: { model: "large-1", usage }, ...more });

Deno.test("Inspect's JSON, deflate and zstd logs give the same trials, in id order", async () => {
  const samples = [sample(10, "NaN"), sample(2, "P", { epoch: 2 }), sample(2, "C")];
  const members = [
    ["header.json", python(header())],
    ["summaries.json", "[]"],
    ...samples.map(member),
  ];
  for (const content of [log(samples), zip(members), zip(members, 93)]) {
    deepEqual(
      (await read(content)).rows.map((r) => [r.case_id, r.system, r.trial, r.score, r.status]),
      [
        ["2", "lab/large", 1, 1, "ok"],
        ["2", "lab/large", 2, 0.5, "ok"],
        ["10", "lab/large", 1, null, "ungraded"],
      ],
    );
  }
});

Deno.test("an unfinished archive reads from its journal, and the last of two members counts", async () => {
  const start = { eval: header({ dataset: { sample_ids: [1, 2] }, config: { epochs: 2 } }).eval };
  const { column, warnings } = await read(zip([
    ["_journal/start.json", python(start)],
    member(sample(1, "I")),
    member(sample(1, "C")),
    ["samples/2_epoch_1/sample.json", python(sample(2, "I", { input: "attachment://1" }))],
    ["samples/2_epoch_1/metadata.json", '{"family":"tax"}'],
    ["samples/2_epoch_1/attachments/1.json", '["Why?"]'],
    ["samples/2_epoch_1/attachments/0.json", '["Other"]'],
    ["samples/2_epoch_1/events/stats.json", "{}"],
    ["samples/2_epoch_1/messages/0.json", "[]"],
    ["samples/2_epoch_1/events/0.json", python([call(usage(7, 3))])],
  ]));
  deepEqual(column("score"), [1, 0]);
  deepEqual(column("input_tokens"), [null, 7]);
  deepEqual([column("family")[1], column("input")[1]], ["tax", "Why?"]);
  has(warnings, "results.dat: the run did not finish", "2 of 4 planned trials");
  ok(!warnings.includes("/"));
});

Deno.test("values count as Inspect counts them, and other values are refused", async () => {
  const values = ["C", "P", "I", "N", "Yes", "FALSE", true, "0.25", -417];
  const { column } = await read(log(values.map((value, id) => sample(id, value))));
  deepEqual(column("score"), [1, 0.5, 0, 0, 1, 0, 1, 0.25, -417]);
  for (const value of ["left", "c", [1], ""]) {
    await refuses(() => read(log([sample(7, value)])), "invalid_cell", 'sample "7"', "not a score");
  }
});

Deno.test("several scorers are a choice, and the pass/fail others become checks", async () => {
  const scores = { match: { value: "I" }, rubric: { value: { tone: 0.5, facts: true } } };
  const text = log([sample(1, undefined, { scores })]);
  await refuses(
    () => read(text),
    "ambiguous_input",
    "match, rubric.tone, rubric.facts",
    "--scorer match",
  );
  await refuses(() => read(text, { scorer: "mach" }), "ambiguous_input", 'Did you mean "match"');
  const [row] = (await read(text, { scorer: "rubric.tone" })).rows;
  deepEqual([row.score, row["check.match"], row["check.rubric.facts"]], [0.5, false, true]);
});

Deno.test("errors, limits and stops become statuses", async () => {
  const error = (message) => ({ error: { message } });
  const stop = (stop_reason) => ({
    output: { choices: [{ stop_reason, message: { content: "A" } }] },
  });
  const cases = [
    [undefined, error("RateLimitError(429)"), "rate_limit"],
    [undefined, error("APITimeoutError()"), "timeout"],
    [undefined, { error: "Server said 500" }, "provider_error"],
    [undefined, error("CancelledError()"), "ungraded"],
    [
      undefined,
      { ...error("503"), events: [{ event: "span_begin", id: "s", type: "scorers" }] },
      "ungraded",
    ],
    ["I", error("ToolError()"), "ok"],
    [undefined, { limit: { type: "time", limit: 60 } }, "truncated"],
    [undefined, { limit: { type: "operator" } }, "ungraded"],
    ["I", stop("max_tokens"), "truncated"],
    ["C", stop("max_tokens"), "ok"],
    ["I", stop("content_filter"), "refused"],
    ["C", { invalidation: { author: "a" } }, "ungraded"],
  ];
  const samples = cases.map(([value, more], id) => sample(id, value, more));
  const { column, warnings } = await read(log(samples, { status: "error" }));
  deepEqual(column("status"), cases.map(([, , status]) => status));
  has(warnings, "the run failed", "1 trial was scored despite an error", "marked invalid");
});

Deno.test("a log with no samples or no scores is refused", async () => {
  await refuses(() => read(log([])), "no_rows", "has no samples");
  await refuses(() => read(python(header())), "no_rows", "has no samples");
  await refuses(() => read(log([sample(1)])), "no_rows", "no scores", "inspect score");
  await refuses(() => read(log([{ epoch: 1 }])), "malformed_file", "sample 1", "id is missing");
});

Deno.test("the grader's tokens and dollars are kept apart from the solver's", async () => {
  const [solver, grader] = [
    usage(100, 20, { total_cost: 0.5 }),
    usage(400, 5, { total_cost: 0.25 }),
  ];
  const spans = [
    call(solver, { span_id: "solve" }),
    { event: "span_begin", id: "all", type: "scorers" },
    { event: "span_begin", id: "inner", parent_id: "all" },
    call(grader, { span_id: "inner" }),
  ];
  const steps = [call(solver), { event: "step", type: "scorer", action: "begin" }, call(grader)];
  for (const events of [spans, steps]) {
    const more = { events, model_usage: { "lab/large": usage(500, 25) }, total_time: 1.5 };
    const [row] = (await read(log([sample(1, "C", more)]))).rows;
    deepEqual(
      [row.input_tokens, row.output_tokens, row.grader_input_tokens, row.grader_output_tokens],
      [100, 20, 400, 5],
    );
    deepEqual([row.cost_usd, row.cost_grader, row.latency_ms, row.model_used], [
      0.75,
      0.25,
      1500,
      "large-1",
    ]);
  }
});

Deno.test("input includes cached tokens and output reasoning, however they were counted", async () => {
  const parts = { input_tokens_cache_read: 800, reasoning_tokens: 100 };
  const usages = [
    usage(1000, 120, { ...parts, total_tokens: 1120 }),
    usage(200, 120, { ...parts, total_tokens: 1120 }),
    usage(200, 20, { ...parts, total_tokens: 1120 }),
    usage(200, 120, parts),
  ];
  const samples = usages.map((m, id) => sample(id, "C", { model_usage: { m } }));
  const { column } = await read(log([...samples, sample(9, "C", { model_usage: {} })]));
  deepEqual(column("input_tokens"), [1000, 1000, 1000, 1000, null]);
  deepEqual(column("output_tokens"), [120, 120, 120, 120, null]);
});

Deno.test("metadata gives case columns, and never a trial's own", async () => {
  const metadata = { Bank: "Edge", status: "open", cost: 9, task: "t", source: { incident: "i7" } };
  const text = log([sample(1, "C", { metadata })]);
  const [row] = (await read(text, { column: { family: "metadata.source.incident" } })).rows;
  deepEqual([row.bank, row.family, row.status, row.cost_usd], ["edge", "i7", "ok", undefined]);
  deepEqual([row.metadata_status, row.metadata_task, row.task], ["open", "t", "quiz"]);
});

Deno.test("samples pair only when they are the same case", async () => {
  const asked = (input, id = 1) => [sample(id, "C", { input })];
  const message = (id) => [{ id, role: "user", content: [{ type: "text", text: "Why?" }] }];
  const small = { model: "lab/small" };
  const same = await readFiles({ a: log(asked("Why?")), b: log(asked(message("m1"), "1"), small) });
  equal(compare(same.table).rows[0].cases, 1);
  const other = { a: log(asked("Why?")), b: log(asked("How?"), { ...small, task: "maths" }) };
  await refuses(
    () => readFiles(other, { only: ["case_id", "system", "score", "case_hash"] }),
    "not_pairable",
    "not the same case",
  );
  await refuses(
    () => readFiles({ ...other, b: log(asked("How?"), { task: "maths" }) }),
    "ambiguous_input",
    "different tasks",
  );
});

Deno.test("two logs of one model are two runs, unless the user names them", async () => {
  const files = { a: log([sample(1, "C")]), b: log([sample(1, "I")]) };
  deepEqual((await readFiles(files)).column("system"), ["lab/large (before)", "lab/large (after)"]);
  await refuses(
    () => readFiles({ ...files, c: log([sample(1, "P")]) }),
    "ambiguous_input",
    'two logs of "lab/large"',
    "old=",
    "same name",
  );
  deepEqual((await readFiles(files, {}, ["x=a", "y=b"])).column("system"), ["x", "y"]);
  const repeats = await readFiles(files, {}, ["x=a", "x=b"]);
  deepEqual(repeats.column("trial"), [1, 2]);
  has(repeats.warnings, "count as repeats: a, b");
});

Deno.test("a log scored again is not another system's work", async () => {
  const scored = (name) =>
    log([sample(1, undefined, { uuid: "u", scores: { [name]: { value: 1 } } })]);
  const read = (options) => readFiles({ a: scored("x"), b: scored("y") }, options, ["p=a", "q=b"]);
  await refuses(() => read({}), "not_pairable", "not scored alike", "--scorer A,B");
  const { table, warnings } = await read({ scorer: "x,y" });
  has(warnings, "not scored alike: scorer x, scorer y");
  await refuses(() => compare(table), "same_results", "in both systems");
});

Deno.test("folders of several tasks pair task by task", async () => {
  const files = { "old/logs.json": "{}" };
  for (const [dir, model] of [["old", "large"], ["new", "small"]]) {
    for (const task of ["maths", "quiz"]) {
      files[`${dir}/${task}.json`] = log([sample(1, "C", { input: task })], { task, model });
    }
  }
  const { table, column } = await readFiles(files, {}, ["old", "new"]);
  deepEqual(column("case_id"), ["maths/1", "quiz/1", "maths/1", "quiz/1"]);
  equal(compare(table).settings.incumbent, "large");
});
