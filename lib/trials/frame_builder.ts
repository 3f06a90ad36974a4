import { listOf, ParityError, quote } from "../core/error.ts";
import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { type CellContext, fixedWord, type Range } from "./cells.ts";
import { type Batch, type ColumnWriter, writerFor } from "./column_writers.ts";
import type { Cell } from "./columns.ts";
import type { Frame } from "./frame.ts";
import { columnName, missingColumn, resolveHeader } from "./header.ts";
import { Origins } from "./origins.ts";
import { ruleFor, type TableSchema } from "./schema.ts";
import { STATUSES } from "./status.ts";

/** How to read a table's columns and words. */
export interface MappingOptions {
  /** Our column name to theirs: `{ case_id: "question" }`. It renames. */
  column?: Readonly<Record<string, string>>;
  /** Their status word to ours: `{ parse_error: "schema_invalid" }`. */
  status?: Readonly<Record<string, string>>;
  /** The lowest and highest possible score. Default: 0 to 1. */
  range?: Range;
  /** Read only these columns, by our names. Default: all. */
  only?: readonly string[];
}

/** A file, or whatever else rows come from. */
export interface Source {
  /** For messages. */
  name: string;
  decimalComma?: boolean;
}

/** Takes rows whose cells follow one header, with the line of the file on which each starts. */
export type RowSink = (rows: readonly (readonly Cell[])[], lines?: ArrayLike<number>) => void;

/** Collects rows from any number of sources into one frame, checking each cell on the way in. */
export class FrameBuilder {
  readonly schema: TableSchema;
  /** Things about the input that its reader should know. They reach reports, so hold no text. */
  readonly warnings: string[] = [];
  /** How scores were written. */
  readonly seen: CellContext["seen"] = { relativeScores: false, passFailWords: false };
  /** Every header met, as the kit spells it and before any rename. */
  readonly headers: Set<string> = new Set();
  length = 0;

  #options: MappingOptions;
  #renames: Map<string, string>;
  #status: Map<string, string>;
  #writers = new Map<string, ColumnWriter>();
  #origins = new Origins();
  /** Each source's headers, and our name for each. */
  #names = new Map<Source, Map<string, string>>();

  constructor(schema: TableSchema, options: MappingOptions = {}) {
    this.schema = schema;
    this.#options = options;
    this.#renames = spelled(options.column, columnName);
    this.#status = spelled(options.status, fixedWord);
    for (const ours of this.#status.values()) {
      if (STATUSES.some((status) => status === ours)) continue;
      throw new ParityError(
        `--status takes THEIRS=OURS, and ${quote(ours)} is not one of ours: ${listOf(STATUSES)}.`,
      );
    }
  }

  /** Starts rows under this header. A source may open again with more columns. */
  open(source: Source, header: readonly string[]): RowSink {
    const fields = this.#resolve(source, header)
      .map((name, field) => ({ name, field }))
      .filter(({ name }) => this.#options.only?.includes(name) ?? true)
      .map(({ name, field }) => ({ writer: this.#writer(name), field }));
    const context: CellContext = {
      decimalComma: source.decimalComma ?? false,
      range: this.#options.range,
      status: this.#status,
      seen: this.seen,
    };
    return (rows, lines) => {
      const start = this.length;
      if ((this.length += rows.length) > LIMITS.rows) {
        throw new ParityError(`${source.name} passes the limit of ${integer(LIMITS.rows)} rows.`);
      }
      this.#origins.add(source, rows.length, lines);
      const refuse: Batch["refuse"] = (i, field, wayOut) =>
        new ParityError(
          `${this.#origins.where(start + i)}: ${listOf([header[field].trim()])} is ` +
            `${quote(rows[i][field])}. ${wayOut}`,
        );
      for (const { writer, field } of fields) writer.write({ rows, start, context, refuse }, field);
    };
  }

  /** The frame, once every source has the columns that the schema requires. */
  finish(): Frame {
    for (const [source, names] of this.#names) {
      const ours = [...names.values()];
      const absent = this.schema.required.find((name) => !ours.includes(name));
      if (absent) throw missingColumn(source.name, absent, [...names.keys()]);
    }
    const origins = this.#origins;
    return {
      length: this.length,
      columns: new Map([...this.#writers].map(([name, w]) => [name, w.finish(this.length)])),
      where: (row) => origins.where(row),
    };
  }

  #resolve(source: Source, header: readonly string[]): string[] {
    const { schema } = this;
    const names = resolveHeader(header, { schema, renames: this.#renames, source: source.name });
    const known = this.#names.get(source) ?? new Map<string, string>();
    this.#names.set(source, known);
    header.forEach((text, field) => {
      const before = known.get(text);
      if (before !== undefined && before !== names[field]) {
        throw new ParityError(
          `${source.name}: some rows have ${before} and others only ${quote(text)}. ` +
            `Use one name throughout, or choose with --column ${before}=THEIRS.`,
        );
      }
      known.set(text, names[field]);
      this.headers.add(columnName(text));
    });
    return names;
  }

  #writer(name: string): ColumnWriter {
    const writer = this.#writers.get(name) ?? writerFor(name, ruleFor(this.schema, name));
    this.#writers.set(name, writer);
    return writer;
  }
}

function spelled(
  pairs: Readonly<Record<string, string>> = {},
  spell: (text: string) => string,
): Map<string, string> {
  return new Map(Object.entries(pairs).map(([from, to]) => [spell(from), spell(to)]));
}
