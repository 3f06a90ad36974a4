import type { CellContext } from "./cells.ts";
import type { Cell, Column } from "./columns.ts";

/** Some rows of a file, and where they go in the table. */
export interface Batch {
  rows: readonly (readonly Cell[])[];
  start: number;
  context: CellContext;
  /** Makes the error for a bad cell in `rows[i]`. */
  refuse(i: number, field: number, wayOut: string): Error;
}

/** Fills one column, a batch at a time. Rows that it is never given stay blank. */
export interface ColumnWriter {
  write(batch: Batch, field: number): void;
  finish(length: number): Column;
}

/**
 * The values in a buffer with room for more than `rows`. Room that is never written takes no memory,
 * and the old buffer is freed at once rather than at some later collection.
 */
export function grown(
  values: Int32Array<ArrayBuffer> | Float64Array<ArrayBuffer>,
  rows: number,
): ArrayBuffer {
  const room = rows * (rows > 20_000 && rows < 2_000_000 ? 8 : 2);
  return values.buffer.transfer(room * values.BYTES_PER_ELEMENT);
}
