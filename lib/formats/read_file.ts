import { ParityError } from "../core/error.ts";
import type { Notice } from "../core/notice.ts";
import type { Frame } from "../table/frame.ts";
import { FrameBuilder } from "../table/build/frame_builder.ts";
import type { TableSchema } from "../table/schema.ts";
import { readContent } from "./bytes/content.ts";
import { readCsv } from "./tables/csv.ts";
import { withFile } from "../io/files.ts";
import { listResultFiles } from "./inputs.ts";
import { isJson, readJson } from "./json/json.ts";
import type { FileOptions, LogFacts, Target } from "./target.ts";

/**
 * Adds one file's rows to a builder. The format is told from the content, and its library is loaded
 * only then. Returns the facts of a harness's log, and nothing for a table.
 */
export async function readInto(
  builder: FrameBuilder,
  path: string,
  { options = {}, mayBeWide = false, onProgress = () => {} }: Partial<Target> = {},
): Promise<LogFacts | undefined> {
  const target: Target = { path, builder, options, mayBeWide, onProgress };
  const rowsBefore = builder.length;
  const log = await withFile(path, () =>
    readContent(path, {
      text: (text) => isJson(text.head) ? readJson(text, target) : readCsv(text, target),
      parquet: async () => (await import("./tables/parquet.ts")).readParquet(target),
      zip: () => readZip(target),
    }, onProgress));
  if (builder.length > rowsBefore) return log;
  throw new ParityError(
    "no_rows",
    `${path} has no rows. It needs a header, then a row per ${builder.schema.noun}.`,
    { path },
  );
}

/**
 * Reads files or folders of any one kind of table, such as cases or verdicts, into checked columns.
 */
export async function readFrame(
  paths: readonly string[],
  schema: TableSchema,
  options: FileOptions = {},
): Promise<{ frame: Frame; warnings: Notice[] }> {
  const builder = new FrameBuilder(schema, options);
  for (const path of paths) {
    for (const file of await listResultFiles(path)) await readInto(builder, file, { options });
  }
  return { frame: builder.finish(), warnings: builder.warnings };
}

async function readZip(target: Target): Promise<LogFacts | undefined> {
  using archive = await (await import("./bytes/zip.ts")).openArchive(target.path);
  const has = (name: string): boolean => archive.sizes.has(name);
  if (has("xl/workbook.xml")) {
    return await (await import("./tables/xlsx.ts")).readXlsx(archive, target);
  }
  if (has("header.json") || has("_journal/start.json")) {
    return await (await import("./logs/inspect/archive.ts")).readInspectArchive(archive, target);
  }
  throw new ParityError(
    "unsupported_format",
    `${target.path} is a zip archive, but neither an Inspect log nor an xlsx workbook. ` +
      "Unpack it and give the folder or, if it is a spreadsheet, save it as xlsx or CSV.",
    { path: target.path },
  );
}
