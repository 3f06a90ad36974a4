import type { CellContext, Range } from "./cells.ts";
import type { Cell, Column, Label } from "./columns.ts";

/** Other headers for a column, used when its own is absent. */
interface OtherNames {
  aliases?: readonly string[];
  /**
   * Headers that often mean something else, so they count only where no alias does, and with a
   * warning.
   */
  weakAliases?: readonly string[];
}

/** How to read a dictionary-coded column. */
export interface LabelRule extends OtherNames {
  type: "label";
  /**
   * Turns trimmed, non-blank text into its value, once per spelling. Throws `BadCell`; text that
   * it refuses but that says there is no value, such as `NA`, is blank.
   */
  read?(text: string, context: CellContext): Label;
  /** Values whose codes are fixed: 1, 2, and so on. */
  values?: readonly Label[];
  /** Two values that differ only in letter case or spaces are an error, not two groups. */
  refuseLookalikes?: boolean;
  /** Text that no report or export shows unless the user asks for evidence. */
  isPrivate?: boolean;
}

/** How to read a numeric column. */
export interface NumberRule extends OtherNames {
  type: "number";
  /** Reads trimmed, non-blank text; a plain number may be taken without it. Throws `BadCell`. */
  read(text: string, context: CellContext): number;
  least?: number;
}

export type ColumnRule = LabelRule | NumberRule;

/** The columns of one kind of table. Any other column is kept as labels. */
export interface TableSchema {
  /** What a row is, for messages: `trial`, `case`. */
  noun: string;
  columns: Readonly<Record<string, ColumnRule>>;
  /** Every file needs these columns. */
  required: readonly string[];
  /** Those of them that this reading can do without. */
  mayLack?: readonly string[];
  /** How to read a table that has a column of scores for each system, if this kind can be one. */
  wide?: {
    guessSystems(table: WideTable, rows: Batch["rows"], range?: Range): string[];
    divide(table: WideTable, systems: readonly string[]): WideSystem[];
    trials(system: WideSystem, rows: Batch["rows"]): { kept: number[]; trials: Cell[][] };
  };
  /** Ids stay as typed, free text included: the runner's journal knows answers by them. */
  keepsTypedIds?: boolean;
  /** The rule for every column whose name starts like this. */
  prefixes?: Readonly<Record<string, ColumnRule>>;
}

/** The rule for a column; `undefined` for one that the schema does not know. */
export function ruleFor(schema: TableSchema, name: string): ColumnRule | undefined {
  if (Object.hasOwn(schema.columns, name)) return schema.columns[name];
  return Object.entries(schema.prefixes ?? {}).find(([prefix]) => name.startsWith(prefix))?.[1];
}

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

/** A table with a column of scores per system, and perhaps others such as `large_cost_usd`. */
export interface WideTable {
  header: readonly string[];
  /** Our name for each header, as a long table would have it. */
  names: readonly string[];
  source: string;
}

/** One system of a wide table, as a long table of its own. */
export interface WideSystem {
  system: string;
  /** Our name for each header; `undefined` for the columns of other systems. */
  names: (string | undefined)[];
  /** The fields that are this system's alone. */
  own: number[];
}
