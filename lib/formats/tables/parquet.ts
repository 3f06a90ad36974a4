import {
  asyncBufferFromFile,
  type ColumnData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { tooManyRows } from "../../table/build/frame_builder.ts";
import { columnName } from "../../table/header.ts";
import { ObjectWriter } from "../../table/build/object_writer.ts";
import type { Target } from "../target.ts";
import { requireUnpackedWithin } from "../bytes/text_chunks.ts";

/** Reads a Parquet file one row group at a time, and only the columns that may be needed. */
export async function readParquet(target: Target): Promise<undefined> {
  const { path, builder, mayBeWide, divert, onProgress } = target;
  const damaged = (cause: unknown): never => {
    throw new ParityError(
      "malformed_file",
      `${path}: the Parquet data is damaged, cut off or encrypted.`,
      { path, cause },
    );
  };
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(damaged);
  const total = Number(metadata.num_rows);
  if (builder.length + total > LIMITS.rows) throw tooManyRows(path);

  const fields = parquetSchema(metadata).children.map(({ element, children }) => {
    const ours = builder.meaningOf(element.name);
    return { ...element, ours, isNested: children.length > 0 };
  });
  // Without a score column the table may be wide, and then any column may be a system's.
  const isLong = !target.options.wide && fields.some(({ ours }) => ours === "score");
  const needed = fields.filter(({ name, ours, isNested }) =>
    !isLong || isNested || builder.reads(ours ?? name) || builder.reads(columnName(name))
  );
  const columns = needed.map(({ name }) => name);
  const isSingle = needed.map(({ type }) => type === "FLOAT");
  const blank = Object.fromEntries(fields.map(({ name }) => [name, null]));

  const writer = new ObjectWriter(builder, { name: path, mayBeWide, divert });
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const bytes = group.columns
      .filter(({ meta_data }) => columns.includes(meta_data?.path_in_schema[0] ?? ""))
      .reduce((sum, { meta_data }) => sum + Number(meta_data!.total_uncompressed_size), 0);
    requireUnpackedWithin(LIMITS.unpackedPartBytes, bytes, `${path}: a row group`);
    const rowEnd = rowStart + Number(group.num_rows);
    const pages = new Map(columns.map((name) => [name, [] as ColumnData[]]));
    const onChunk = (page: ColumnData): void => void pages.get(page.columnName)!.push(page);
    await parquetRead({ file, metadata, compressors, columns, rowStart, rowEnd, onChunk }).catch(
      damaged,
    );

    const cells = columns.map((name) => pageCells(pages.get(name)!));
    for (let row = rowStart; row < rowEnd; row++) {
      const object: Record<string, unknown> = { ...blank };
      for (let c = 0; c < columns.length; c++) {
        const { value, done } = cells[c].next();
        if (done) damaged(undefined);
        object[columns[c]] = isSingle[c] && value !== null ? asTyped(value as number) : value;
      }
      writer.add(object);
      if (row % 4096 === 0) onProgress(row / total);
    }
    rowStart = rowEnd;
  }
  writer.flush();
}

function* pageCells(pages: ColumnData[]): Generator<unknown> {
  for (const { columnData } of pages.sort((a, b) => a.rowStart - b.rowStart)) yield* columnData;
}

/** A 32-bit 0.7 is 0.699999988, which would miss a threshold of 0.7. */
function asTyped(value: number): number {
  const short = Number(value.toPrecision(7));
  return Math.fround(short) === value ? short : value;
}
