import type { CellContext } from "../cells.ts";
import type { Cell, Column } from "../columns.ts";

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

/** Room that is never written takes no memory, whereas each move to a larger array does. */
export function roomFor(rows: number): number {
  return rows * (rows > 20_000 && rows < 2_000_000 ? 8 : 2);
}
