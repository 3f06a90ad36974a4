import { deepEqual, equal, match, ok } from "node:assert/strict";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";
import { folder, has, parity, refuses } from "../support.ts";
import { jsonLines, read, readFiles } from "./support.ts";

const result = (testIdx, n, more = {}) => ({
  provider: { id: "lab:large", label: "" },
  prompt: { raw: `Double ${n}`, label: "Double {{n}}" },
  promptIdx: 0,
  testIdx,
  testCase: { vars: { n } },
  response: { output: "x" },
  success: true,
  score: 1,
  failureReason: 0,
  ...more,
});
const log = (results) => JSON.stringify({ results: { version: 3, results }, config: {} }, null, 1);
const failed = { success: false, score: 0 };

Deno.test("repeats are grouped by their variables, whatever the row order", async () => {
  const results = [result(2, 5, failed), result(1, 7), result(0, 5)];
  for (const content of [log(results), jsonLines(results)]) {
    const { column } = await read(content);
    const [a, b, again] = column("case_id");
    ok(a === again && a !== b);
    deepEqual([column("trial"), column("score")], [[1, 1, 2], [1, 1, 0]]);
    equal(column("system")[0], "lab:large");
  }
});

Deno.test("errors are apart from failed assertions", async () => {
  const softly = { gradingResult: { componentResults: [{ metadata: { graderError: true } }] } };
  const cases = [
    [{ failureReason: 1, error: "Expected output to contain timeout" }, "ok"],
    [{ failureReason: 2, error: "429 Too Many Requests", response: undefined }, "rate_limit"],
    [{ failureReason: 2, error: "The grader threw" }, "ungraded"],
    [{ failureReason: 1, ...softly }, "ungraded"],
    [{ error: "No output", response: { output: null } }, "empty"],
    [{ failureReason: 1, response: { output: "", finishReason: "length" } }, "truncated"],
    [{ failureReason: undefined, error: "Expected x" }, "ok"],
    [{ failureReason: undefined, error: "500", response: { error: "500" } }, "provider_error"],
  ];
  const { column } = await read(
    log(cases.map(([more], i) => result(i, i, { ...failed, ...more }))),
  );
  deepEqual(column("status"), cases.map(([, status]) => status));
  deepEqual(column("score"), [0, null, null, null, 0, 0, 0, null]);
});

Deno.test("success is accepted, and named scores are checks or, on request, the score", async () => {
  const componentResults = [{ pass: true, assertion: { metric: "Tone" } }];
  const graded = { success: false, score: 0.75, namedScores: { Tone: 0.8, format: 0 } };
  const text = log([result(0, 1, { ...graded, gradingResult: { componentResults } })]);
  const [row] = (await read(text)).rows;
  deepEqual([row.score, row.accepted, row["check.tone"], row["check.format"]], [
    0.75,
    false,
    true,
    false,
  ]);
  deepEqual((await read(text, { metric: "Tone" })).column("score"), [0.8]);
  await refuses(() => read(text, { metric: "speed" }), "ambiguous_input", "Tone, format");
});

Deno.test("a cached row has no time or tokens, and a cost of 0 is unknown", async () => {
  const cached = { output: "x", cached: true, tokenUsage: { cached: 40, total: 40 } };
  const tokenUsage = {
    prompt: 10,
    completion: 5,
    total: 115,
    completionDetails: { reasoning: 100 },
  };
  const { column, warnings } = await read(log([
    result(0, 1, { response: cached, latencyMs: 15, cost: 0.01 }),
    result(1, 2, {
      response: { output: "x", tokenUsage },
      tokenUsage: { assertions: { prompt: 30, completion: 2, total: 32 } },
      latencyMs: 900,
      cost: 0,
    }),
  ]));
  deepEqual(column("cost_usd"), [0.01, null]);
  deepEqual(column("latency_ms"), [null, 900]);
  deepEqual([column("output_tokens"), column("grader_input_tokens")], [[null, 105], [null, 30]]);
  has(warnings, "1 trial was answered from promptfoo's cache");
});

Deno.test("a system is a provider with a prompt, and the prompt's text is not its name", async () => {
  const labels = ["Secret: {{n}}", "terse"];
  const text = log(
    labels.map((label, promptIdx) => result(0, 1, { promptIdx, prompt: { label } })),
  );
  const systems = ["lab:large/prompt-1", "lab:large/terse"];
  deepEqual((await read(text)).column("system"), systems);
  const twice = await readFiles({ a: text, b: `${text}\n` }, {}, ["old=a", "new=b"]);
  deepEqual(
    twice.column("system"),
    ["old", "new"].flatMap((run) => systems.map((s) => `${run}/${s}`)),
  );
});

Deno.test("an id comes from metadata, a description that is a name, or a hash", async () => {
  const tests = [
    { vars: { q: "a" }, metadata: { case_id: 0, family: "f" } },
    { vars: { q: "b" }, description: "refund-7" },
    { vars: { q: "Define osmosis" }, description: "osmosis" },
    { vars: { q: "d" }, description: "shared" },
    { vars: { q: "e" }, description: "shared" },
  ];
  const { column } = await read(log(tests.map((testCase, i) => result(i, i, { testCase }))));
  deepEqual(column("case_id").slice(0, 2), ["0", "refund-7"]);
  for (const id of column("case_id").slice(2)) match(id, /^[0-9a-f]{16}$/);
  equal(column("family")[0], "f");
});

Deno.test("a question that is its own description is in no report or export", async () => {
  const description = "Does Zebediah owe us money?";
  const results = ["incumbent", "candidate"].map((label, promptIdx) =>
    result(0, 1, {
      ...promptIdx ? failed : {},
      promptIdx,
      provider: { label },
      testCase: { description, vars: { name: "Zebediah" } },
      response: { output: "Zebediah" },
    })
  );
  await using dir = await folder({ "log.json": log(results) });
  const run = (...args) => parity([...args, "log.json"], { cwd: dir.root });
  const runs = await Promise.all([
    run("report", "--out", "r.html"),
    run("convert"),
    run("compare", "--json"),
  ]);
  for (const { code, out, err } of runs) {
    equal(code, 0, err);
    ok(!`${out}${err}`.includes("Zebediah"));
  }
  ok(!(await dir.read("r.html")).includes("Zebediah"));
});

Deno.test("runs that show little are warned of or refused", async () => {
  const unchecked = { gradingResult: { reason: "No assertions" } };
  const other = { promptIdx: 1, provider: { id: "small" } };
  const { warnings } = await read(
    jsonLines([result(0, 1, unchecked), result(1, 2), result(0, 1, other)]),
  );
  has(warnings, "1 trial was passed with no assertions", "stopped early");
  const row = { prompt: { raw: "a", display: "b" }, vars: { n: 1 }, success: true };
  const first = (prompts) =>
    JSON.stringify({ version: 1, results: [row], table: { head: { prompts } } });
  deepEqual((await read(first(["b"]))).column("score"), [1]);
  await refuses(() => read(first(["b", "b"])), "unsupported_format", "old promptfoo");
});

Deno.test("the CSV's repeated headers belong to their prompt, and its cases match the JSON's", async () => {
  const own = ["Status", "Score", "Named Scores", "Metric: tone", "Grader Reason", "Comment"];
  const { rows } = await read(csvLines([
    ["Description", "n", "[large] Double {{n}}", ...own, "[small] Double {{n}}", ...own],
    [
      "",
      5,
      "1\n0",
      "PASS",
      "1.00",
      '{"tone":1}',
      "1.00",
      "",
      "",
      "11",
      "FAIL",
      "0.25",
      "",
      "",
      "",
      "",
    ],
    [
      "",
      5,
      "timed out",
      "ERROR",
      "0.00",
      "",
      "",
      "",
      "",
      "No output",
      "ERROR",
      "0.00",
      "",
      "",
      "",
      "",
    ],
  ]));
  deepEqual(rows.map((r) => [r.system, r.trial, r.score, r.status, r["check.tone"]]), [
    ["large", 1, 1, "ok", true],
    ["small", 1, 0.25, "ok", null],
    ["large", 2, null, "timeout", null],
    ["small", 2, 0, "empty", null],
  ]);
  equal(rows[0].case_id, (await read(log([result(0, 5)]))).rows[0].case_id);
});

Deno.test("older CSV layouts keep the verdict in the cell", async () => {
  const cells = ["[PASS] (1.00)\n\nten", "[FAIL] (0.50) Expected x"];
  const older = [["n", "[p] A {{n}}", "[p] B {{n}}"], [5, ...cells]];
  const oldest = [['{"display":"A {{n}}"}', '{"display":"B {{n}}"}', "n"], [...cells, 5]];
  for (const table of [older, oldest]) {
    const { column } = await read(csvLines(table));
    deepEqual([column("score"), column("accepted")], [[1, 0.5], [true, false]]);
  }
});
