import { ColumnTable } from "arquero";
import { ParityError } from "../core/error.ts";
import type { Notice } from "../core/notice.ts";
import type { Range } from "./cells.ts";
import { type Column, Labels, Numbers } from "./columns.ts";
import { type Frame, pickRows } from "./frame.ts";
import { FrameBuilder } from "./build/frame_builder.ts";
import { ObjectWriter } from "./build/object_writer.ts";
import { ruleFor, type TableSchema } from "./schema.ts";

/** An Arquero table. Filter or derive it as you like, and pass it back. */
export type Table = ColumnTable;

/** What reading found out about a table. It travels with the table through Arquero's verbs. */
export interface TableFacts {
  warnings: readonly Notice[];
  /** The range and direction that were declared on reading. */
  range?: Range;
  lowerIsBetter?: boolean;
  /** Scores were words or percentages, which only mean something in the range they were read in. */
  relativeScores?: boolean;
  passFailWords?: boolean;
  /** Two inputs held one system each: the first is the incumbent unless the user says otherwise. */
  systemsByInput?: readonly [string, string];
}

/** Keyed by column, which outlives the table when Arquero filters or sorts it. */
const origins = new WeakMap<object, Frame["where"]>();

/** The frame as an Arquero table. No data is copied. */
export function toTable(frame: Frame, facts: TableFacts): Table {
  for (const column of frame.columns.values()) origins.set(column, frame.where);
  const table = new ColumnTable(Object.fromEntries(frame.columns), [...frame.columns.keys()]);
  return table.params({ parity: facts }) as Table;
}

/** The facts of a table that the kit read; none for any other. */
export function tableFacts(table: Table): TableFacts {
  return (table.params() as { parity?: TableFacts } | undefined)?.parity ?? { warnings: [] };
}

/** Whether a value is an Arquero table, from this copy of Arquero or another. */
export function isTable(value: unknown): value is Table {
  return typeof (value as Table | null)?.columnNames === "function";
}

/**
 * The one way from an Arquero table to typed columns. It honours filters and sorting, and a table
 * that a user built or derived goes through the same checks as a file.
 */
export function toFrame(table: Table, schema: TableSchema): { frame: Frame; facts: TableFacts } {
  if (!isTable(table)) {
    throw new ParityError(
      "wrong_argument",
      `Expected a table of ${schema.noun}s. Await the call that reads the file, ` +
        "or turn objects into a table first.",
    );
  }
  const facts = tableFacts(table);
  const columns = new Map(table.columnNames().map((name) => [name, table.column(name)]));
  const isChecked = schema.required.every((name) => columns.has(name)) &&
    [...columns].every(([name, column]) => isCheckedAs(column, name, schema));
  if (!isChecked) {
    const builder = new FrameBuilder(schema, { range: facts.range });
    const frame = frameFromObjects(table as Iterable<object>, builder);
    const relativeScores = facts.relativeScores || builder.seen.relativeScores;
    const passFailWords = facts.passFailWords || builder.seen.passFailWords;
    return { frame, facts: { ...facts, relativeScores, passFailWords } };
  }
  const frame: Frame = {
    length: table.totalRows(),
    columns: columns as Map<string, Column>,
    where: origins.get(columns.get(schema.required[0])!) ?? ((row) => `the table, row ${row + 1}`),
  };
  const isWhole = !table.isFiltered() && !table.isOrdered();
  return { frame: isWhole ? frame : pickRows(frame, table.indices()), facts };
}

/** Runs objects through a builder. */
export function frameFromObjects(objects: Iterable<object>, builder: FrameBuilder): Frame {
  const writer = new ObjectWriter(builder, { name: `the ${builder.schema.noun} table` });
  for (const object of objects) writer.add(object);
  writer.flush();
  return builder.finish();
}

function isCheckedAs(column: unknown, name: string, schema: TableSchema): boolean {
  const Type = ruleFor(schema, name)?.type === "number" ? Numbers : Labels;
  return column instanceof Type && column.name === name;
}
