import { deepEqual, equal, ok } from "node:assert/strict";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { toTrialFrame } from "../../lib/trials/check/trial_frame.ts";
import { folder, has, refuses } from "../support.ts";
import { jsonLines, read, readFiles } from "./support.ts";

const HEADER = "case_id,system,score\n";
const OLD = "case_id,score\nq1,1\nq2,1\n";
const NEW = "case_id,score\nq1,1\nq2,0\n";

Deno.test("a mistyped score names the row and the allowed values", async () => {
  await refuses(
    () => read(`${HEADER}a,s,passs`),
    "invalid_cell",
    "results.dat, row 1",
    '"passs"',
    "pass, fail",
  );
  for (const score of ["0x1", "Infinity", "1e999", "1.0.0"]) {
    await refuses(() => read(`${HEADER}a,s,${score}`), "invalid_cell", `"${score}"`);
  }
});

Deno.test("a failure status needs no score, but some trial must have one", async () => {
  const header = "case_id,system,score,status\n";
  await refuses(() => read(`${header}a,s,,ok`), "invalid_cell", "blank", "every row");
  const { column } = await read(`${header}a,s,,timeout\nb,s,NA,Rate Limit\nc,s,1,`);
  deepEqual(column("score"), [null, null, 1]);
  deepEqual(column("status"), ["timeout", "rate_limit", null]);
});

Deno.test("seed 0, price 0 and id 0 are kept", async () => {
  const row = { case_id: 0, system: "s", score: 0, trial: 0, cost_usd: 0, seed: 0 };
  const csv = `${Object.keys(row)}\n${Object.values(row)}`;
  for (const text of [csv, jsonLines([row])]) {
    deepEqual((await read(text)).rows, [{ ...row, case_id: "0" }]);
  }
});

Deno.test("ids stay as typed", async () => {
  const ids = ["001", "1", "1e3", "9007199254740993"];
  deepEqual((await read(HEADER + ids.map((id) => `${id},s,1\n`).join(""))).column("case_id"), ids);
  const objects = ['"001"', ...ids.slice(1)].map((id) =>
    `{"case_id":${id},"system":"s","score":1}`
  );
  deepEqual((await read(objects.join("\n"))).column("case_id"), ids);
  deepEqual((await read(`[${objects}]`)).column("case_id"), ids);
});

Deno.test('ids 1 and "1" are one id, so their trials are duplicates', async () => {
  const rows = [1, "1"].map((case_id) => ({ case_id, system: "s", trial: 1, score: 1 }));
  await refuses(() => read(jsonLines(rows)), "duplicate_row", "row 2 is a duplicate of", "row 1");
});

Deno.test("five repeats with one response id are one trial, with a warning", async () => {
  const rows = [1, 2, 3, 4, 5].map((trial) => `a,incumbent,1,${trial},r1\n`).join("");
  const { table } = await read(`case_id,system,score,trial,response_id\n${rows}a,candidate,1,1,r2`);
  equal(toTrialFrame(table).lastAttempt.filter((row) => row >= 0).length, 2);
  has(compare(table).warnings.join(), "4 rows repeat the response_id");
});

Deno.test("the same file or responses in both arms are an error", async () => {
  await refuses(
    () => readFiles({ "a.csv": OLD }, {}, ["x=a.csv", "y=a.csv"]),
    "same_results",
    "the same file",
  );
  await refuses(() => readFiles({ "a.csv": OLD, "b.csv": OLD }), "same_results", "copies of one");
  const { table } = await read(
    "case_id,system,score,response_id\na,incumbent,1,r\na,candidate,1,r",
  );
  await refuses(() => compare(table), "same_results", "in both systems");
});

Deno.test("only an infrastructure failure may be retried", async () => {
  const text = (status) =>
    `case_id,system,trial,attempt,score,status\na,s,1,1,0,${status}\na,s,1,2,1,ok`;
  await refuses(
    () => read(text("ok")),
    "invalid_attempts",
    "row 2",
    "Only infrastructure failures are retried",
  );
  equal((await read(text("timeout"))).rows.length, 2);
});

Deno.test("a rename moves a column, and pushes aside one that had the name", async () => {
  const text = "question,system,score,mine,family\nq,s,0,1,tax";
  const { rows } = await read(text, {
    column: { case_id: "Question", score: "mine", request_type: "family" },
  });
  deepEqual(rows, [{
    case_id: "q",
    system: "s",
    original_score: 0,
    score: 1,
    request_type: "tax",
  }]);
  await refuses(
    () => read(text),
    "missing_column",
    "no case_id column",
    "question",
    "--column case_id=THEIRS",
  );
  await refuses(
    () => read(`${HEADER}a,s,1`, { column: { bank: "tier" } }),
    "unknown_name",
    'named "tier"',
  );
});

Deno.test("an unknown status asks for a mapping, which then applies", async () => {
  const text = "case_id,system,score,status\na,s,,Parse Error";
  await refuses(
    () => read(text),
    "invalid_cell",
    "row 1",
    "--status Parse Error=OURS",
    "schema_invalid",
  );
  const { column } = await read(text, { status: { parse_error: "schema_invalid" } });
  deepEqual(column("status"), ["schema_invalid"]);
  await refuses(
    () => read(text, { status: { parse_error: "bad" } }),
    "invalid_option",
    '"bad" is not one of ours',
  );
});

Deno.test("a case table joins on, and may not disagree or leave a case out", async () => {
  const join = (trials, cases) =>
    readFiles({ "t.csv": trials, "c.jsonl": jsonLines(cases) }, { cases: "c.jsonl" }, ["t.csv"]);
  const cases = [{ id: "café", bank: "Edge", description: "Refund", vars: { n: 1 } }];
  deepEqual((await join(`${HEADER}cafe\u0301,s,1`, cases)).column("bank"), ["edge"]);
  await refuses(
    () => join("case_id,system,score,bank\ncafé,s,1,core", cases),
    "conflicting_values",
    '"core" against "edge"',
  );
  await refuses(
    () => join(`${HEADER}tea,s,1`, cases),
    "unknown_case",
    '"tea" is not in the case table',
  );
});

Deno.test("files are named by the user, or after themselves, and the first is the incumbent", async () => {
  const arms = async (files, paths) => {
    const { incumbent, candidate } = compare((await readFiles(files, {}, paths)).table).settings;
    return [incumbent, candidate];
  };
  const files = { "z.csv": OLD, "a.csv": NEW };
  deepEqual(await arms(files), ["z", "a"]);
  deepEqual(await arms(files, ["big=a.csv", "small=z.csv"]), ["big", "small"]);
  deepEqual(await arms({ "v1/r.csv": OLD, "v2/r.csv": NEW }), ["v1/r", "v2/r"]);
  await refuses(() => read(OLD), "missing_column", "no system column", "NAME=");
  await refuses(
    () => readFiles({ f: `${HEADER}a,x,1\na,y,1` }, {}, ["n=f"]),
    "ambiguous_input",
    "holds 2: x, y",
  );
});

Deno.test("a folder stands for the results in it, less the case table and hidden files", async () => {
  const files = {
    "old/1.csv": OLD,
    "old/more/2.jsonl": '{"case_id":"q3","score":0}',
    "old/.3.csv": "junk",
    "old/~$book.xlsx": "junk",
    "old/notes.md": "junk",
    "new/1.csv": NEW,
    "new/cases.csv": "case_id\nq1\nq2\nq3",
  };
  const { column } = await readFiles(files, { cases: "new/cases.csv" }, ["old", "new"]);
  deepEqual(column("system"), ["old", "old", "old", "new", "new"]);
  await refuses(() => readFiles({ "d/a.md": "" }, {}, ["d"]), "no_rows", "holds no results");
  await refuses(() => readFiles({}, {}, ["gone.csv"]), "file_error", "gone.csv", "no such file");
});

Deno.test("a message counts lines as an editor does", async () => {
  const text = 'Title\n\ncase_id,system,score,output\na,s,1,"two\nlines"\n\nb,s,oops,x';
  await refuses(() => read(text), "invalid_cell", "row 2 (line 7)");
  const many = Array.from({ length: 20_000 }, (_, i) => `case-${i},s,${i === 19_000 ? "x" : 1}`);
  await refuses(() => read(HEADER + many.join("\n")), "invalid_cell", "row 19001 (line 19002)");
});

Deno.test("broken text is refused, and no row is dropped", async () => {
  await refuses(
    () => read(`${HEADER}a,s,1\nb,s`),
    "malformed_file",
    "line 3",
    "2 cells, but the header has 3",
  );
  await refuses(() => read(`${HEADER}a,s,0,5`), "malformed_file", "line 2", "4 cells");
  await refuses(() => read(`${HEADER}"a,s,1\nb,s,1`), "malformed_file", "line 2", "quote");
  await refuses(
    () => read("case_id,system,score,Score\na,s,1,1"),
    "ambiguous_input",
    'two columns named "score"',
  );
  await refuses(
    () => read('{"id":1,"model":"s","score":1}\n{"id":2,"mod'),
    "malformed_file",
    "line 2",
    "not valid JSON",
  );
  await refuses(
    () => read('[\n{"id":1,"model":"s","score":1},\n]'),
    "malformed_file",
    "line 3",
    "not valid JSON",
  );
  await refuses(() => read('[{"id":1,"model":"s","score":1}'), "malformed_file", "cut off");
  await refuses(
    () => read('{"id":1,"model":"s","score":1}\n7'),
    "malformed_file",
    "row 2",
    "expected an object",
  );
  await refuses(() => read(`\`\`\`csv\n${HEADER}a,s,1\n\`\`\``), "malformed_file", "code fence");
  for (const text of ["", HEADER, "[]"]) await refuses(() => read(text), "no_rows", "has no rows");
});

Deno.test("progress rises to 1 across files", async () => {
  const rows = (score) => Array.from({ length: 30_000 }, (_, i) => `c${i},${score}\n`).join("");
  await using dir = await folder({ a: `id,score\n${rows(1)}`, b: `id,score\n${rows(0)}` });
  const seen = [];
  await readTrials([dir.path("a"), dir.path("b")], { onProgress: (share) => seen.push(share) });
  ok(new Set(seen).size > 4);
  deepEqual(seen, seen.toSorted((a, b) => a - b));
  equal(seen.at(-1), 1);
});

Deno.test("several unknown statuses are named together", async () => {
  await using dir = await folder({
    "t.csv": "case_id,system,score,status\na,s,1,unset\nb,s,1,ok\nc,s,0,crashed\n",
  });
  await refuses(
    () => readTrials(dir.path("t.csv")),
    "invalid_cell",
    "row 1",
    "--status unset=OURS",
    "The same goes for: crashed.",
  );
});
