import type { CellContext } from "./cells.ts";
import type { Label } from "./columns.ts";

/** How to read a dictionary-coded column. */
export interface LabelRule {
  type: "label";
  /** Turns trimmed, non-blank text into its value, once per spelling. Throws `BadCell`. */
  read?(text: string, context: CellContext): Label;
  /** Values whose codes are fixed: 1, 2, and so on. */
  values?: readonly Label[];
  /** Two values that differ only in letter case or spaces are an error, not two groups. */
  refuseLookalikes?: boolean;
  /** Text that no report or export shows unless the user asks for evidence. */
  isPrivate?: boolean;
  /** Other headers for this column, used when its own is absent. */
  aliases?: readonly string[];
}

/** How to read a numeric column. */
export interface NumberRule {
  type: "number";
  /** Reads what is not a plain number. Throws `BadCell`. */
  read(text: string, context: CellContext): number;
  least?: number;
  aliases?: readonly string[];
}

export type ColumnRule = LabelRule | NumberRule;

/** The columns of one kind of table. Any other column is kept as labels. */
export interface TableSchema {
  /** What a row is, for messages: `trial`, `case`. */
  noun: string;
  columns: Readonly<Record<string, ColumnRule>>;
  /** Every file needs these columns. */
  required: readonly string[];
  /** The rule for every column whose name starts like this. */
  prefixes?: Readonly<Record<string, ColumnRule>>;
}

/** The rule for a column; `undefined` for one that the schema does not know. */
export function ruleFor(schema: TableSchema, name: string): ColumnRule | undefined {
  if (Object.hasOwn(schema.columns, name)) return schema.columns[name];
  return Object.entries(schema.prefixes ?? {}).find(([prefix]) => name.startsWith(prefix))?.[1];
}
