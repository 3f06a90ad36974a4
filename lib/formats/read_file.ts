import { ParityError } from "../core/error.ts";
import type { Frame } from "../trials/frame.ts";
import { FrameBuilder, type MappingOptions } from "../trials/frame_builder.ts";
import { ObjectWriter } from "../trials/object_writer.ts";
import type { TableSchema } from "../trials/schema.ts";
import { readCsv } from "./csv.ts";
import { withFile } from "./files.ts";
import { readJsonLines } from "./json_lines.ts";
import { textChunks } from "./text_chunks.ts";

/** Adds one file's rows to a builder. The format is told from the content. */
export async function readInto(builder: FrameBuilder, path: string): Promise<void> {
  const rowsBefore = builder.length;
  await withFile(path, () => {
    const rest = textChunks(path);
    const first: string = rest.next().value;
    const chunks = (function* (): Generator<string> {
      try {
        yield first;
        yield* rest;
      } finally {
        rest.return(undefined);
      }
    })();
    if (first.trimStart().startsWith("{")) {
      const writer = new ObjectWriter(builder, { name: path });
      readJsonLines(chunks, path, (value, line) => writer.add(value, line));
      writer.flush();
    } else readCsv(chunks, path, builder);
    return Promise.resolve();
  });
  if (builder.length === rowsBefore) {
    throw new ParityError(
      `${path} has no rows. It needs a header, then a row per ${builder.schema.noun}.`,
    );
  }
}

/** Reads files of any one kind of table, such as cases or verdicts, into checked columns. */
export async function readFrame(
  paths: readonly string[],
  schema: TableSchema,
  options: MappingOptions = {},
): Promise<{ frame: Frame; warnings: string[] }> {
  const builder = new FrameBuilder(schema, options);
  for (const path of paths) await readInto(builder, path);
  return { frame: builder.finish(), warnings: builder.warnings };
}
