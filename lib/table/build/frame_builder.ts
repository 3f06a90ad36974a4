import { listOf, ParityError, quote } from "../../core/error.ts";
import { count, integer } from "../../core/format.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { optionNames } from "../../core/options.ts";
import { type CellContext, fixedWord, isScoreWord, plainNumber, type Range } from "../cells.ts";
import { type Cell, type Column, Labels } from "../columns.ts";
import { type DecimalMark, DecimalMarks } from "../decimal_marks.ts";
import type { Frame } from "../frame.ts";
import { hashFreeText } from "../free_text.ts";
import {
  appliedRenames,
  columnMeaning,
  columnName,
  guessWarnings,
  missingColumn,
  renameChoices,
  resolveHeader,
  ROW_NUMBER,
} from "../header.ts";
import {
  type Batch,
  type ColumnWriter,
  ruleFor,
  type TableSchema,
  type WideTable,
} from "../schema.ts";
import { LabelWriter } from "./label_writer.ts";
import { NumberWriter } from "./number_writer.ts";
import { Origins, type Places } from "./origins.ts";

/** How to read a table's columns and words. */
export interface MappingOptions {
  /**
   * Our column name to theirs: `{ case_id: "question" }`. It renames. Where files differ, list
   * their names: `{ score: "correct,is_right" }`.
   */
  column?: Readonly<Record<string, string>>;
  /** Their status word to ours: `{ parse_error: "schema_invalid" }`. */
  status?: Readonly<Record<string, string>>;
  /** People will score the answers, so the trials need no scores. Default: false. */
  unscored?: boolean;
  /** What their score words are worth: `{ good: "pass", partly: 0.5, skipped: "ungraded" }`. */
  scoreWord?: Readonly<Record<string, string | number>>;
  /** The lowest and highest possible score. Default: 0 to 1. */
  range?: Range;
  /**
   * The systems of a table that has a column of scores for each. Default: found by their values.
   */
  wide?: readonly string[];
  /** Settles numbers such as `1,234`. Default: as the file's other numbers show. */
  decimal?: DecimalMark;
  /** Scores are errors or losses, so the top of the range is the worst. Default: false. */
  lowerIsBetter?: boolean;
  /**
   * The metric to use: of a table with a row for each, of an lm-evaluation-harness log, or a named
   * score of a promptfoo log.
   */
  metric?: string;
  /** Read only these columns, by our names; `check.` means every check. Default: all. */
  only?: ColumnChoice;
}

/** Columns by name, by a prefix that ends in a point, or by a pattern. */
export type ColumnChoice = readonly (string | RegExp)[];

export const MAPPING_OPTIONS: readonly string[] = optionNames<MappingOptions>()(
  "column",
  "status",
  "unscored",
  "scoreWord",
  "range",
  "wide",
  "decimal",
  "lowerIsBetter",
  "metric",
  "only",
);

/** A file, or whatever else rows come from. */
export interface Source {
  /** For messages. */
  name: string;
  /** Its cells are separated by semicolons. */
  hasSemicolons?: boolean;
  /** With no score and no system column, its columns may be taken for systems. */
  mayBeWide?: boolean;
  /** Takes the rows under this header if they are not to go into the table as they stand. */
  divert?(header: readonly string[]): RowSink | undefined;
}

type Rows = readonly (readonly Cell[])[];

/** Takes rows whose cells follow one header, with the line of the file on which each starts. */
export type RowSink = (rows: Rows, lines?: ArrayLike<number>) => void;

/** What is known of a source so far. */
interface Reading {
  /** Its headers, and our name for each. */
  names: Map<string, string>;
  marks: DecimalMarks;
  /** How many of its rows have been given a `row_number`. */
  numbered: number;
  /** If it is wide: its systems, the rows read and the cells that held no trial. */
  wide?: { systems: readonly string[]; rows: number; blanks: number };
}

/** Collects rows from any number of sources into one frame, checking each cell on the way in. */
export class FrameBuilder {
  readonly schema: TableSchema;
  /** Things about the input that its reader should know. They reach reports, so hold no text. */
  readonly warnings: Notice[] = [];
  /** How scores were written. */
  readonly seen: CellContext["seen"] = { relativeScores: false, passFailWords: false };
  /** Every header met, as the kit spells it and before any rename. */
  readonly headers: Set<string> = new Set();
  /** The headers that a rename has taken. */
  readonly renamed: Set<string> = new Set();
  length = 0;

  #options: MappingOptions;
  #renames: Map<string, string>;
  #renameOf: Map<string, string>;
  #status: Map<string, string>;
  #scoreWords: Map<string, string>;
  #writers = new Map<string, ColumnWriter>();
  #origins = new Origins();
  #readings = new Map<Source, Reading>();
  /** A log's reader asks these of every trial. */
  #isRead = new Map<string, boolean>();
  #meanings = new Map<string, string | undefined>();

  constructor(schema: TableSchema, options: MappingOptions = {}) {
    this.schema = schema;
    this.#options = options;
    this.#renames = spelled(options.column, columnName);
    this.#renameOf = new Map(
      [...this.#renames].flatMap(([ours, listed]) =>
        renameChoices(listed).map((theirs) => [theirs, ours])
      ),
    );
    this.#status = spelled(options.status, fixedWord);
    this.#scoreWords = scoreWords(options.scoreWord);

    if (![undefined, "point", "comma"].includes(options.decimal)) {
      throw new ParityError(
        "invalid_option",
        `${option("decimal")} takes point or comma, but got ${quote(options.decimal)}.`,
      );
    }
  }

  /** The column that this header names or may name; `undefined` if it is one of the user's own. */
  meaningOf(header: string): string | undefined {
    if (!this.#meanings.has(header)) this.#meanings.set(header, this.#meaningOf(header));
    return this.#meanings.get(header);
  }

  #meaningOf(header: string): string | undefined {
    const name = columnName(header);
    const own = columnMeaning(this.schema, name)?.ours;
    const [id] = this.schema.required;
    const isId = this.#renames.has(id)
      ? renameChoices(this.#renames.get(id)!).includes(name)
      : own === id;
    return isId ? id : this.#renameOf.get(name) ?? own;
  }

  /** Whether one of these headers names this column of ours, or may. */
  finds(ours: string, header: readonly string[]): boolean {
    const asked = renameChoices(this.#renames.get(ours) ?? ours);
    return asked.includes(ROW_NUMBER) ||
      header.map(columnName).some((name) =>
        asked.includes(name) || columnMeaning(this.schema, name)?.ours === ours
      );
  }

  /** Whether a rename asks for a field inside this one, as `output.text` is inside `output`. */
  renamesInside(name: string): boolean {
    return [...this.#renameOf.keys()].some((theirs) => theirs.startsWith(`${name}.`));
  }

  /** Whether the column with this name of ours is to be read. */
  reads(name: string): boolean {
    const isMeant = (kept: string | RegExp): boolean =>
      kept instanceof RegExp
        ? kept.test(name)
        : kept.endsWith(".")
        ? name.startsWith(kept)
        : kept === name;
    if (!this.#isRead.has(name)) this.#isRead.set(name, this.#options.only?.some(isMeant) ?? true);
    return this.#isRead.get(name)!;
  }

  /** Starts rows under this header. A source may open again with more columns. */
  open(source: Source, header: readonly string[]): RowSink {
    const diverted = source.divert?.(header);
    if (diverted) return diverted;
    if (!this.#renameOf.has(ROW_NUMBER) || header.map(columnName).includes(ROW_NUMBER)) {
      return this.#open(source, header);
    }
    const sink = this.#open(source, [ROW_NUMBER, ...header]);
    const reading = this.#readings.get(source)!;
    return (rows, lines) => sink(rows.map((cells) => [++reading.numbered, ...cells]), lines);
  }

  #open(source: Source, header: readonly string[]): RowSink {
    const names = this.#resolve(source, header);
    let sink: RowSink | undefined;
    return (rows, lines) => {
      if (rows.length === 0) return;
      if (!sink) {
        const table = { header, names, source: source.name };
        const long = this.#isWide(source, table, rows) ? undefined : this.#sink(source, table);
        sink = long ? (rows, lines) => long(rows, { lines }) : this.#wideSink(source, table);
      }
      sink(rows, lines);
    };
  }

  /** Refuses a source that has ended, or can gain no more columns, without one that it needs. */
  requireColumns(source: Source): void {
    const { names, wide } = this.#readings.get(source) ?? {};
    if (!names) return;
    const ours = [...names.values(), ...wide ? ["score"] : [], ...this.schema.mayLack ?? []];
    const absent = this.schema.required.find((name) => !ours.includes(name));
    if (absent) throw missingColumn(source.name, absent, [...names.keys()].map((t) => t.trim()));
  }

  /** The frame, once every source has the columns that the schema requires. */
  finish(): Frame {
    for (const [source, { names, wide }] of this.#readings) {
      this.requireColumns(source);
      const guessed = new Map([...names].filter(([, ours]) => !this.#renames.has(ours)));
      this.warnings.push(...guessWarnings(this.schema, guessed));
      if (!wide?.blanks) continue;
      const text =
        `${count(wide.blanks, "blank cell")} in the systems' columns: each is a trial not ` +
        "run.";
      this.warnings.push(notice("blank_cells", text, { cells: wide.blanks }));
    }
    const columns = [...this.#writers.values()].map((writer) => writer.finish(this.length))
      .filter((column) => !isPadding(column));
    const frame = {
      length: this.length,
      columns: new Map(columns.map((column) => [column.name, column])),
      // An arrow function would keep the whole builder alive.
      where: this.#origins.where.bind(this.#origins),
    };
    hashFreeText(frame, this.#renames, { onlyRenamed: this.schema.keepsTypedIds });
    return frame;
  }

  #sink(
    source: Source,
    { header, names }: { header: readonly string[]; names: readonly (string | undefined)[] },
  ): (rows: Rows, places: Places) => void {
    const typed = header.map(columnName);
    // A column may stand for two of ours.
    const copies = appliedRenames(typed, this.#renames).filter(([ours]) => !names.includes(ours))
      .map(([ours, theirs]) => [typed.indexOf(theirs), ours] as const);
    const fields = [...names.entries(), ...copies].flatMap(([field, name]) =>
      name !== undefined && this.reads(name) ? [{ writer: this.#writer(name), field }] : []
    );
    const context: CellContext = {
      marks: this.#readings.get(source)!.marks,
      range: this.#options.range,
      status: this.#status,
      scoreWords: this.#scoreWords,
      seen: this.seen,
    };
    return (rows, places) => {
      const start = this.length;
      if ((this.length += rows.length) > LIMITS.rows) throw tooManyRows(source.name);
      this.#origins.add(source, rows.length, places);
      const refuse: Batch["refuse"] = (i, field, wayOut) =>
        new ParityError(
          "invalid_cell",
          `${this.#origins.where(start + i)}: ${listOf([header[field].trim()])} is ` +
            `${quote(rows[i][field])}. ${wayOut}`,
        );
      for (const { writer, field } of fields) writer.write({ rows, start, context, refuse }, field);
    };
  }

  #isWide(source: Source, table: WideTable, rows: Rows): boolean {
    const reading = this.#readings.get(source)!;
    const { wide, range } = this.#options;
    if (reading.wide || !this.schema.wide) return reading.wide !== undefined;
    const isLong = table.names.includes("system") || (!wide && table.names.includes("score"));
    const systems = isLong
      ? []
      : wide ?? (source.mayBeWide ? this.schema.wide.guessSystems(table, rows, range) : []);
    if (systems.length < (wide ? 1 : 2)) return false;
    reading.wide = { systems, rows: 0, blanks: 0 };
    return true;
  }

  /** Turns each row into one row per system that has a trial in it. */
  #wideSink(source: Source, table: WideTable): RowSink {
    const wide = this.#readings.get(source)!.wide!;
    const parts = this.schema.wide!.divide(table, wide.systems).map((part) => (
      { ...part, sink: this.#sink(source, { ...table, names: [...part.names, "system"] }) }
    ));
    return (rows, lines) => {
      for (const part of parts) {
        const { kept, trials } = this.schema.wide!.trials(part, rows);
        wide.blanks += rows.length - kept.length;
        const numbers = kept.map((i) => wide.rows + i + 1);
        if (kept.length > 0) {
          part.sink(trials, {
            numbers,
            lines: lines && kept.map((i) => lines[i]),
          });
        }
      }
      wide.rows += rows.length;
    };
  }

  #resolve(source: Source, header: readonly string[]): string[] {
    const { schema } = this;
    const names = resolveHeader(header, { schema, renames: this.#renames, source: source.name });
    const reading = this.#readings.get(source) ?? {
      names: new Map(),
      marks: new DecimalMarks(this.#options.decimal, source.hasSemicolons),
      numbered: 0,
    };
    this.#readings.set(source, reading);
    for (const [, theirs] of appliedRenames(header.map(columnName), this.#renames)) {
      this.renamed.add(theirs);
    }
    header.forEach((text, field) => {
      const before = reading.names.get(text);
      if (before !== undefined && before !== names[field] && text.trim() !== "") {
        throw new ParityError(
          "ambiguous_input",
          `${source.name}: some rows have ${before} and others only ${quote(text)}. ` +
            `Use one name throughout, or choose with ${option("column", `${before}=THEIRS`)}.`,
          { before },
        );
      }
      reading.names.set(text, names[field]);
      this.headers.add(columnName(text) || names[field]);
    });
    return names;
  }

  #writer(name: string): ColumnWriter {
    const rule = ruleFor(this.schema, name);
    const writer = this.#writers.get(name) ??
      (rule?.type === "number" ? new NumberWriter(name, rule) : new LabelWriter(name, rule));
    this.#writers.set(name, writer);
    return writer;
  }
}

/** The refusal of a source that takes the table past its limit. */
export function tooManyRows(source: string): ParityError {
  return new ParityError(
    "over_limit",
    `${source} passes the limit of ${integer(LIMITS.rows)} rows.`,
    { source },
  );
}

/** A column with no header and no values, such as a separator at the end of each line makes. */
function isPadding(column: Column): boolean {
  return column instanceof Labels && column.count === 1 && /^column_\d+$/.test(column.name);
}

function scoreWords(given: MappingOptions["scoreWord"] = {}): Map<string, string> {
  return new Map(
    Object.entries(given).map(([word, worth]) => {
      const meaning = `${worth}`.trim().toLowerCase();
      if (isScoreWord(meaning) || meaning === "ungraded" || !Number.isNaN(plainNumber(meaning))) {
        return [fixedWord(word), meaning];
      }
      throw new ParityError(
        "invalid_option",
        `${option("scoreWord")} takes WORD=SCORE, and ${quote(worth)} is not a number, pass, ` +
          "fail or ungraded.",
        { word },
      );
    }),
  );
}

function spelled(
  pairs: Readonly<Record<string, string>> = {},
  spell: (text: string) => string,
): Map<string, string> {
  return new Map(Object.entries(pairs).map(([from, to]) => [spell(from), spell(to)]));
}
