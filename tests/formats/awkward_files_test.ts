import { deepEqual, equal, match, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { TABLE_FORMATS, writeFormatFiles } from "../../scripts/bench/format_files.ts";
import { folder, refuses, ROOT } from "../support.ts";
import { read, readFiles, zip } from "./support.ts";

const WIDE = "case_id,large,small\na,1,1\nb,1,0\n";

Deno.test("a summary under a wide table is never one more case", async () => {
  for (const rows of ["Pass rate,1,0.5", "Avg. score (all),100%,50%", "Mean,1,0.5\nSD,0,0.7"]) {
    await refuses(() => read(WIDE + rows), "malformed_file", "row of totals");
  }
  equal((await read(`${WIDE}mean-3,1,0`)).rows.length, 6);
  equal((await read("request_type,case_id,system,score\naverage,a,large,1")).rows.length, 1);
});

Deno.test("a question that is taken for the id becomes its hash, in trials and cases alike", async () => {
  const question = "Why was Ms Private charged twice?";
  const hash = createHash("sha256").update(question).digest("hex").slice(0, 16);
  const files = {
    "trials.csv": `question,system,score\n${question},large,1\nq-7,large,0\n`,
    "cases.csv": `question,bank\n${question},edge\nq-7,core\n`,
  };
  const column = { case_id: "question" };
  const alone = await readFiles(files, { column }, ["trials.csv"]);
  deepEqual([alone.column("case_id"), alone.rows[0].input], [[hash, "q-7"], question]);
  ok(!toCsv(alone.table).includes("Private"));
  const joined = await readFiles(files, { column, cases: "cases.csv" }, ["trials.csv"]);
  deepEqual(joined.column("bank"), ["edge", "core"]);

  const named = await read("ticket,system,score\nT 1,large,1", { column: { case_id: "ticket" } });
  deepEqual(named.column("case_id"), ["T 1"]);
});

Deno.test("a system prompt is not a system's name", async () => {
  const text = "id,model,system,score\na,large,You are the private assistant of Acme.,1\n";
  await refuses(() => read(text), "invalid_cell", "looks like a prompt", "--column system=THEIRS");
  const { table, column } = await read(text, { column: { system: "model" } });
  deepEqual(column("system"), ["large"]);
  ok(!toCsv(table).includes("Acme"));
});

Deno.test("ids that a spreadsheet rounded do not become repeats of one case", async () => {
  const rows = "1.23457E+17,large,1\n1.23457E+17,large,0\n";
  await refuses(
    () => read(`case_id,system,score\n${rows}`),
    "invalid_cell",
    "row 1",
    "rounded this id",
  );
});

Deno.test("a blank system column is called blank, not absent", async () => {
  await refuses(
    () => read("case_id,system,score\na,,1\n"),
    "missing_column",
    "it is blank",
    "NAME=",
  );
});

Deno.test("JSON with columns and data is a table", async () => {
  const table = (data) => JSON.stringify({ columns: ["id", "model", "score"], index: [0], data });
  deepEqual((await read(table([["a", "large", 1]]))).rows, [
    { case_id: "a", system: "large", score: 1 },
  ]);
  await refuses(() => read(table([["a", 1]])), "malformed_file", "row 1", "each of the 3 columns");
});

Deno.test("a linked folder is read, once", { ignore: Deno.build.os === "windows" }, async () => {
  const rows = (id) => `case_id,system,score\n${id},large,1\n`;
  await using dir = await folder({ "runs/a.csv": rows("a"), "elsewhere/b.csv": rows("b") });
  await Deno.symlink(dir.path("elsewhere"), dir.path("runs/more"));
  await Deno.symlink(dir.path("runs"), dir.path("runs/self"));
  deepEqual((await readTrials(dir.path("runs"))).array("case_id"), ["a", "b"]);
});

Deno.test("a workbook that would fill the memory is refused before it is read", async () => {
  const workbook = (cell) =>
    zip([
      ["xl/workbook.xml", '<workbook><sheets><sheet name="A" r:id="r1"/></sheets></workbook>'],
      ["xl/_rels/workbook.xml.rels", '<Relationship Id="r1" Type="x/worksheet" Target="a.xml"/>'],
      ["xl/a.xml", `<worksheet><sheetData><row>${cell}</row></sheetData></worksheet>`],
    ]);
  await refuses(
    () => read(workbook('<c r="XFD1048576"><v>1</v></c>')),
    "over_limit",
    "5,000,000 cells",
    "1,048,576 rows by 16,384 columns",
  );
});

Deno.test("every table format is read with the permissions that the README installs", async () => {
  const [install] = (await Deno.readTextFile(join(ROOT, "README.md"))).match(/^deno install .*/m);
  await using dir = await folder({ "t.csv": "case_id,system,score\na,large,1\n" });
  const paths = await writeFormatFiles(dir.path("t.csv"), dir.root, [...TABLE_FORMATS, "inspect"]);
  const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [
      ...["run", "--no-prompt", "--config", join(ROOT, "deno.json")],
      ...install.match(/--allow-\S+/g),
      ...[join(ROOT, "scripts/parity.ts"), "convert"],
      ...Object.entries(paths).map(([format, path]) => `${format}=${path}`),
    ],
  }).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  for (const format of Object.keys(paths)) match(out, new RegExp(`^a,${format},`, "m"), err);
});
