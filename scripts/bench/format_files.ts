import { Buffer } from "node:buffer";
import { join, parse } from "node:path";
import { gzipSync } from "node:zlib";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { parquetWriteBuffer } from "hyparquet-writer";
import writeXlsx from "write-excel-file/node";
import { LIMITS } from "../../lib/core/limits.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import type { Label } from "../../lib/table/columns.ts";

type Row = Record<string, Label>;
type Write = (rows: Row[], stem: string, csv: string) => Promise<string>;

const lines = (values: readonly unknown[]): string =>
  values.map((value) => `${JSON.stringify(value)}\n`).join("");

const WRITERS = {
  "csv.gz": async (_, stem, csv) => save(`${stem}.csv.gz`, gzipSync(await Deno.readFile(csv))),
  tsv: (rows, stem) =>
    save(`${stem}.tsv`, grid(rows).map((cells) => `${cells.map(tsvCell).join("\t")}\n`).join("")),
  jsonl: (rows, stem) => save(`${stem}.jsonl`, lines(rows)),
  json: (rows, stem) => save(`${stem}.json`, JSON.stringify(rows)),
  parquet(rows, stem) {
    const columnData = Object.keys(rows[0])
      .map((name) => ({ name, data: rows.map((row) => row[name]) }));
    return save(`${stem}.parquet`, new Uint8Array(parquetWriteBuffer({ columnData })));
  },
  async xlsx(rows, stem) {
    await writeXlsx(grid(rows)).toFile(`${stem}.xlsx`);
    return `${stem}.xlsx`;
  },
  inspect: writeInspectLogs,
  promptfoo: (rows, stem) => save(`${stem}.promptfoo.jsonl`, lines(promptfooRows(rows))),
} satisfies Record<string, Write>;

/** A format that trials can be written in. */
export type Format = keyof typeof WRITERS;

/** The formats that keep every column. The harness logs keep ids, families, banks and scores. */
export const TABLE_FORMATS: readonly Format[] = [
  "csv.gz",
  "tsv",
  "jsonl",
  "json",
  "parquet",
  "xlsx",
];

/**
 * Writes the trials of a CSV file again in other formats, and returns the path of each. All rows
 * are held in memory. A workbook past its limit is left out; Inspect logs suit tens of thousands.
 */
export async function writeFormatFiles(
  csv: string,
  folder: string,
  formats: readonly Format[] = TABLE_FORMATS,
): Promise<Partial<Record<Format, string>>> {
  const rows = (await readTrials(csv)).objects() as Row[];
  await Deno.mkdir(folder, { recursive: true });
  const paths: Partial<Record<Format, string>> = {};
  const fitsWorkbook = (rows.length + 1) * Object.keys(rows[0]).length <= LIMITS.workbookCells;
  for (const format of formats.filter((format) => format !== "xlsx" || fitsWorkbook)) {
    paths[format] = await WRITERS[format](rows, join(folder, parse(csv).name), csv);
  }
  return paths;
}

/** A folder with one `.eval` file per system. */
async function writeInspectLogs(rows: Row[], stem: string): Promise<string> {
  const folder = `${stem}-inspect`;
  await Deno.mkdir(folder, { recursive: true });
  for (const [i, [model, own]] of [...Map.groupBy(rows, ({ system }) => system)].entries()) {
    const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
    const add = (name: string, value: object): Promise<unknown> =>
      zip.add(name, new TextReader(JSON.stringify(value)));
    await add("header.json", { status: "success", eval: { task: "benchmark", model } });
    for (const { case_id: id, trial, score, family, bank } of own) {
      const sample = { id, epoch: trial ?? 1, input: `Question ${id}`, metadata: { family, bank } };
      await add(`samples/${id}_epoch_${sample.epoch}.json`, {
        ...sample,
        scores: { match: { value: score } },
      });
    }
    await save(join(folder, `${i + 1}.eval`), await zip.close());
  }
  return folder;
}

function promptfooRows(rows: Row[]): object[] {
  return rows.map(({ case_id, system, score, family, bank }) => ({
    provider: { id: system },
    prompt: { raw: `Question ${case_id}`, label: "Question {{number}}" },
    testCase: { vars: { number: case_id }, metadata: { case_id, family, bank } },
    score,
    success: score === 1,
  }));
}

function grid(rows: Row[]): Label[][] {
  return [Object.keys(rows[0]), ...rows.map((row) => Object.values(row))];
}

function tsvCell(cell: Label): string {
  const text = `${cell ?? ""}`;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

async function save(path: string, content: string | Uint8Array): Promise<string> {
  await Deno.writeFile(path, Buffer.from(content));
  return path;
}
