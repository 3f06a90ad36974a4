import { ParityError } from "../core/error.ts";
import type { Notice } from "../core/notice.ts";
import type { Cell } from "../table/columns.ts";
import { typedNames } from "../table/header.ts";
import type { Frame } from "../table/frame.ts";
import { FrameBuilder } from "../table/build/frame_builder.ts";
import type { TableSchema } from "../table/schema.ts";
import { readContent } from "./bytes/content.ts";
import { readCsv } from "./tables/csv.ts";
import { withFile } from "../io/files.ts";
import { listResultFiles } from "./inputs.ts";
import { isJson, readJson } from "./json/json.ts";
import { frameReader } from "./logs/readers.ts";
import type { FileOptions, LogFacts, Target } from "./target.ts";

/**
 * Adds one file's rows to a builder. The format is told from the content, and its library is loaded
 * only then. Returns the facts of a harness's log, and nothing for a table.
 */
export async function readInto(
  builder: FrameBuilder,
  path: string,
  { options = {}, mayBeWide = false, divert, onProgress = () => {} }: Partial<Target> = {},
): Promise<LogFacts | undefined> {
  const frame = toolFrame({ path, builder, options, mayBeWide, divert, onProgress });
  const { target } = frame;
  const rowsBefore = builder.length;
  const direct = await withFile(path, () =>
    readContent(path, {
      text: (text) => isJson(text.head) ? readJson(text, target) : readCsv(text, target),
      parquet: async () => (await import("./tables/parquet.ts")).readParquet(target),
      zip: () => readZip(target),
    }, onProgress));
  const log = direct ?? await frame.read();
  if (builder.length > rowsBefore) return log;
  throw new ParityError(
    "no_rows",
    `${path} has no rows. It needs a header, then a row per ${builder.schema.noun}.`,
    { path, hasNoTable: true },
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

/**
 * Holds back the rows of a table whose first header shows it to be a tool's data frame. `read` then
 * loads that tool's reader, and gives them to it.
 */
function toolFrame(given: Target): { target: Target; read(): Promise<LogFacts | undefined> } {
  const held: Record<string, Cell>[] = [];
  let first: { load: ReturnType<typeof frameReader> } | undefined;
  const divert: Target["divert"] = (header) => {
    first ??= { load: frameReader(header, given) };
    if (!first.load) return given.divert?.(header);
    const names = typedNames(header, given.path);
    return (rows) => {
      for (const row of rows) held.push(Object.fromEntries(names.map((name, i) => [name, row[i]])));
    };
  };
  return {
    target: { ...given, divert },
    async read() {
      if (held.length === 0) return undefined;
      const reader = (await first!.load!()).default.open(given);
      for (const row of held) reader.add(row);
      return await reader.end();
    },
  };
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
