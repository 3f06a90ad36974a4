import { deepEqual, equal } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { readCases, readTrials } from "../../lib/formats/read_trials.ts";
import { TABLE_FORMATS, writeFormatFiles } from "../../scripts/bench/format_files.ts";
import { folder, has, refuses } from "../support.ts";
import { fixture, jsonLines, opened, read } from "./support.ts";

const ROWS = [
  { case_id: "a", system: "large", bank: "core", score: 1, cost_usd: 0.02 },
  { case_id: "b", system: "large", bank: "core", score: 0.85, cost_usd: null },
];
const HEADER = "case_id,system,bank,score,cost_usd\n";
const [FIRST, SECOND] = ["a,large,core,1,0.02\n", "b,large,core,0.85,\n"];
const CLEAN = HEADER + FIRST + SECOND;

const SAVED_AS = {
  "tabs": CLEAN.replaceAll(",", "\t"),
  "semicolons and decimal commas": CLEAN.replaceAll(",", ";").replaceAll(".", ","),
  "quoted decimal commas": CLEAN.replace(/0\.(\d+)/g, '"0,$1"'),
  "a byte-order mark and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
  "CR alone": CLEAN.replaceAll("\n", "\r"),
  "a title with commas above semicolons": `Run 7, March, final\n\n${CLEAN.replaceAll(",", ";")}`,
  "Excel's separator line": `sep=,\n${CLEAN}`,
  "empty rows": `\n${HEADER},,,,\n${FIRST}  \n${SECOND}\n\n`,
  "a separator after each line": CLEAN.replaceAll("\n", ",\n"),
  "two files joined": `${HEADER}${FIRST}\ufeff${HEADER}${SECOND}`,
  "spaces, capitals and units": " Case ID , SYSTEM,Bank,Score,Cost (USD)\n" +
    " a , large ,Core,PASS,$0.02\nb,large,core ,85%,N/A",
  "other column names": CLEAN.replace(HEADER, "exampleId,model,bank,pass,cost\n"),
  "gzip": gzipSync(CLEAN),
  "two gzip files joined": Buffer.concat([gzipSync(HEADER + FIRST), gzipSync(SECOND)]),
  "gzip of JSON Lines": gzipSync(jsonLines(ROWS)),
  "a JSON array": JSON.stringify(ROWS, null, 2),
  "a JSON array under a key": JSON.stringify({ id: "run-7", data: ROWS }),
  "JSON by columns": JSON.stringify(
    Object.fromEntries(
      Object.keys(ROWS[0]).map((name) => [name, { ...ROWS.map((row) => row[name]) }]),
    ),
  ),
  "indented JSON objects": ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n"),
  "nested JSON Lines": jsonLines(ROWS.map(({ case_id, system, bank, score, cost_usd }) => (
    { case: { id: case_id }, model: system, metadata: { bank }, result: { score, cost_usd } }
  ))),
};

for (const [name, content] of Object.entries(SAVED_AS)) {
  Deno.test(`a file with ${name} reads like a clean one`, async () => {
    deepEqual((await read(content)).rows, ROWS);
  });
}

Deno.test("every format that the benchmark writes gives the same trials", async () => {
  const rows = ["incumbent", "candidate"].flatMap((system, arm) =>
    [1, 2, 3].map((i) => ({
      case_id: `00${i}`,
      family: "f",
      system,
      trial: 1,
      score: (i + arm) / 4,
    }))
  );
  const csv = [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");
  await using dir = await folder({ "t.csv": csv });
  const formats = [...TABLE_FORMATS, "inspect", "promptfoo"];
  const paths = await writeFormatFiles(dir.path("t.csv"), dir.path("out"), formats);
  for (const format of formats) {
    deepEqual(
      (await readTrials(paths[format])).select(Object.keys(rows[0])).objects(),
      rows,
      format,
    );
  }
});

Deno.test("Parquet keeps long ids, short floats, nested fields and blanks", async () => {
  const path = fixture("nested_zstd.parquet");
  const { column } = opened(await readTrials(path));
  deepEqual(column("case_id"), ["9007199254740993", "9007199254740993", "0", "0"]);
  deepEqual(column("score"), [0.7, 1, 0, 0.1]);
  deepEqual(column("bank"), ["core", "core", "edge", "edge"]);
  deepEqual(column("cost_usd"), [0.02, null, 0, 0.001]);
  equal(column("timestamp")[0], "2026-03-01T12:00:00.000Z");
  const only = ["case_id", "system", "score"];
  deepEqual((await readTrials(path, { only })).columnNames(), only);
  await refuses(
    async () => read((await Deno.readFile(path)).subarray(0, 300)),
    "malformed_file",
    "damaged",
  );
});

Deno.test("a workbook's sheets are found by their columns, and merged cells fill down", async () => {
  const path = fixture("colleague.xlsx");
  const { column } = opened(await readTrials(path, { cases: path }));
  deepEqual(column("case_id"), ["001", "001", "2", "c3"]);
  deepEqual(column("family"), ["refunds", "refunds", "refunds", "billing"]);
  deepEqual(column("score"), [0.85, 1, 0, 0.5]);
  deepEqual(column("accepted"), [true, true, false, false]);
  deepEqual(column("bank"), ["core", "core", "core", "edge"]);
  equal((await readCases(path)).numRows(), 3);
  await refuses(
    () => readTrials(path, { sheet: "April" }),
    "unknown_name",
    "Notes, Results, Cases",
  );
  await refuses(
    () => readTrials(path, { sheet: "cases" }),
    "missing_column",
    "sheet Cases has no score column",
  );
});

Deno.test("thousands are read where the file settles them, and refused where it does not", async () => {
  const latencies = async (separator, cells, options) => {
    const rows = cells.map((cell, i) => [`c${i}`, "s", 1, `"${cell}"`].join(separator));
    const header = ["case_id", "system", "score", "latency_ms"].join(separator);
    return (await read([header, ...rows].join("\n"), options)).column("latency_ms");
  };
  deepEqual(await latencies(",", ["1,234", "850.5"]), [1234, 850.5]);
  deepEqual(await latencies(",", ["1,234", "1,234,567", "12 500"]), [1234, 1234567, 12500]);
  deepEqual(await latencies(";", ["1.234", "1,234", "2.000,5"]), [1234, 1.234, 2000.5]);
  deepEqual(await latencies(";", ["1.234", "0.5"]), [1.234, 0.5]);
  deepEqual(await latencies(",", ["1.234"]), [1.234]);
  await refuses(
    () => latencies(",", ["7", "1,234"]),
    "invalid_cell",
    "row 2",
    "1.234 or 1234",
    "--decimal",
  );
  await refuses(() => latencies(";", ["1.234"]), "invalid_cell", "1.234 or 1234");
  await refuses(() => latencies(",", ["1,234", "0,5", "0.5"]), "invalid_cell", "1.234 or 1234");
  await refuses(() => latencies(",", ["12,34,5"]), "invalid_cell", "Write a number");
  deepEqual(await latencies(";", ["1.234"], { decimal: "comma" }), [1234]);
  deepEqual(await latencies(",", ["1,234"], { decimal: "point" }), [1234]);
  const graded = await read("case_id;system;score\na;s;7,125", { range: [0, 10] });
  deepEqual(graded.column("score"), [7.125]);
});

Deno.test("labels that differ only in case or spaces never become two groups", async () => {
  for (const other of ["GPT 4", "gpt4", "gpt\u00a04", "gpt 4\u200b"]) {
    await refuses(
      () => read(`id,system,score\na,gpt 4,1\nb,${other},1`),
      "ambiguous_input",
      "row 2",
      "differ only",
    );
  }
});

Deno.test("where a file is ambiguous, the message names the cause", async () => {
  await refuses(
    () => read("task_id,sample_id,model,score\n1,2,s,1"),
    "ambiguous_input",
    "task_id, sample_id",
    "--column",
  );
  await refuses(
    () => read(`${CLEAN}Total,,,1.85,0.02`),
    "malformed_file",
    "line 4",
    "row of totals",
  );
  await refuses(
    () => read(FIRST + HEADER + SECOND),
    "malformed_file",
    "line 1",
    "header is below it",
  );
  await refuses(
    () => read(Buffer.from(`\ufeff${CLEAN}`, "utf16le")),
    "unsupported_format",
    "not UTF-8",
  );
  await refuses(
    () => read(Buffer.from(CLEAN.replace("a,large", "é,large"), "latin1")),
    "unsupported_format",
    "not UTF-8",
  );
  await refuses(
    () => read(JSON.stringify({ old: ROWS, new: ROWS })),
    "ambiguous_input",
    "several lists",
    "old, new",
  );
  await refuses(
    () => read(jsonLines([{ id: 1, model: "s", judge: { score: 1 } }])),
    "missing_column",
    "judge.score",
  );
  await refuses(
    () => read(CLEAN, { metric: "f1" }),
    "conflicting_options",
    "--metric cannot be used",
  );
  const graded = "id,model,grade,success\na,s,1,true";
  has((await read(graded)).warnings, "The grade column was taken for score");
  equal((await read(graded, { column: { score: "grade" } })).warnings, "");
  await refuses(
    () => read("id,model,rating,success\na,s,0,true"),
    "missing_column",
    "no score column",
  );
});

Deno.test("a rename reaches inside a nested field", async () => {
  const text = jsonLines([{ id: 1, model: "s", output: { marks: [0.5] } }]);
  deepEqual((await read(text, { column: { score: "output.marks.0" } })).column("score"), [0.5]);
});

Deno.test("a wide table has a system per column of scores", async () => {
  const { table, column, warnings } = await read(
    "id,family,tokens,incumbent,candidate\na,f,900,PASS,0\nb,f,700,1,\nc,g,800,0,1",
  );
  deepEqual(column("system"), ["incumbent", "incumbent", "incumbent", "candidate", "candidate"]);
  deepEqual(column("score"), [1, 1, 0, 0, 1]);
  equal(compare(table).rows[0].cases, 2);
  has(warnings, "1 blank cell");
  await refuses(
    () => read("id,x,y\na,1,\nb,1,1\nc,1,0\nd,1,passs"),
    "invalid_cell",
    "row 4 (line 5)",
    'y is "passs"',
  );
});

Deno.test("a wide table may give each system its own cost and status", async () => {
  const { rows } = await read(
    "id,seen,gpt-4o score,gpt-4o cost_usd,score_mini,status_mini\na,1,1,0.5,,timeout\nb,0,0,0.25,1,ok",
  );
  deepEqual(rows.map(({ system, score, cost_usd, status }) => [system, score, cost_usd, status]), [
    ["gpt-4o", 1, 0.5, null],
    ["gpt-4o", 0, 0.25, null],
    ["mini", null, null, "timeout"],
    ["mini", 1, null, "ok"],
  ]);
  const nested = await read(jsonLines([1, 2].map((id) => ({ id, scores: { old: 1, new: 0 } }))));
  deepEqual(nested.column("system"), ["old", "old", "new", "new"]);
  await refuses(
    () => read("id,x,y,cost\na,1,0,0.5"),
    "ambiguous_input",
    "whose cost_usd",
    "x_cost_usd",
  );
});

Deno.test("the systems of a wide table can be listed", async () => {
  const text = "id,x,y,difficulty\na,9,7,3";
  await refuses(() => read(text), "missing_column", "--wide A,B");
  deepEqual((await read(text, { wide: ["x", "y"], range: [0, 10] })).column("score"), [9, 7]);
  await refuses(
    () => read(text, { wide: ["x", "z"] }),
    "ambiguous_input",
    '"z"',
    "x, y, difficulty",
  );
});
