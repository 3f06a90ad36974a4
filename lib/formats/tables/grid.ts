import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import type { Cell } from "../../table/columns.ts";
import type { FrameBuilder, RowSink, Source } from "../../table/build/frame_builder.ts";

/** Rows of a sheet or of delimited text that are not empty, and the line on which each starts. */
export interface Records<Value extends Cell = Cell> {
  records: Value[][];
  lines: number[];
}

/** The header is among this many rows; a title and notes may stand above it. */
export const HEADER_ROWS = 50;

/** The labels of a summary under a table, such as `Total`, `Mean score` or `Pass rate (%)`. */
const TOTAL =
  /^((grand |sub)?totals?|sum|overall|average|avg|mean|median|std\.? ?(dev)?|stdev|sd|count|accuracy|(pass|success|win) rate)\.?( (score|mean|average|accuracy|passed))?\s*(\(.*\)|%)?:?$/i;

/** The row that names the first required column and most others, and how many it names. */
export function findHeader(
  records: readonly (readonly Cell[])[],
  builder: FrameBuilder,
): { index: number; known: number } {
  const top = records.slice(0, HEADER_ROWS);
  const known = top.map((cells) => {
    const short = cells.slice(0, 200).map(trimmedText).filter((text) => text.length < 200);
    const names = new Set(
      short.filter((text) => /\p{L}/u.test(text)).map((t) => builder.meaningOf(t)),
    );
    names.delete(undefined);
    return names.has(builder.schema.required[0]) ? names.size : 0;
  });
  const most = Math.max(0, ...known);
  if (most > 0) return { index: known.indexOf(most), known: most };
  // With no id to go by, a title or a note is far narrower than the table.
  const least = Math.max(1, Math.max(...top.map(filled)) / 2);
  return { index: Math.max(0, top.findIndex((cells) => filled(cells) > least)), known: 0 };
}

/** Feeds a table to a builder as people lay it out. The first batch must reach the header. */
export class GridWriter {
  #builder: FrameBuilder;
  #source: Source;
  #header: string[] = [];
  #sink: RowSink | undefined;
  #last: { cells: Cell[]; line: number } | undefined;

  constructor(builder: FrameBuilder, source: Source) {
    this.#builder = builder;
    this.#source = source;
  }

  add({ records, lines }: Records): void {
    if (records.length === 0) return;
    const isFirst = this.#sink === undefined;
    this.#sink ??= this.#open({ records, lines });
    const header = this.#header;
    const first = header[0];
    const width = header.length;
    let kept = 0;
    for (let i = 0; i < records.length; i++) {
      const cells = records[i];
      if (cells.length !== width) this.#requireFit(cells, lines[i]);
      // Files that were joined end to end repeat their header.
      if (isLike(cells[0], first) && header.every((name, f) => trimmedText(cells[f]) === name)) {
        continue;
      }
      if (kept < i) [records[kept], lines[kept]] = [cells, lines[i]];
      kept++;
    }
    records.length = lines.length = kept;
    if (kept > 0) this.#last = { cells: records[kept - 1], line: lines[kept - 1] };
    this.#sink(records, lines);
    if (isFirst) this.#builder.requireColumns(this.#source);
  }

  /** Call it after the last batch. */
  end(): void {
    const cells = this.#last?.cells.map(trimmedText) ?? [];
    const { required: [id] } = this.#builder.schema;
    const field = this.#header.findIndex((name) => this.#builder.meaningOf(name) === id);
    const label = cells[field] || (cells.find((text) => text !== "") ?? "");
    if (!TOTAL.test(label)) return;
    throw new ParityError(
      "malformed_file",
      `${this.#source.name}, line ${this.#last!.line}: ${quote(label)} looks like a row ` +
        `of totals, not a ${this.#builder.schema.noun}. Remove it or, if it is one, put ` +
        "another row last.",
      { label },
    );
  }

  /** Takes the header, and all above it, out of the records. */
  #open({ records, lines }: Records): RowSink {
    const { index } = findHeader(records, this.#builder);
    const least = Math.max(3, filled(records[index]));
    const stray = records.slice(0, index).findIndex((cells) => filled(cells) >= least);
    if (stray >= 0) {
      throw new ParityError(
        "malformed_file",
        `${this.#source.name}, line ${lines[stray]}: this looks like a row of data, but the ` +
          `header is below it, on line ${lines[index]}. Move the header above all rows.`,
      );
    }
    this.#header = records[index].map(trimmedText);
    records.splice(0, index + 1);
    lines.splice(0, index + 1);
    return this.#builder.open(this.#source, this.#header);
  }

  /** Only blank cells may stick out of the row, or out of the header. */
  #requireFit(cells: readonly Cell[], line: number): void {
    const header = this.#header;
    if (filled(cells.slice(header.length)) + filled(header.slice(cells.length)) === 0) return;
    throw new ParityError(
      "malformed_file",
      `${this.#source.name}, line ${line}: the row has ${count(cells.length, "cell")}, but the ` +
        `header has ${header.length}. ` +
        (cells.length > header.length
          ? "Put quotes around text or a number that holds a separator."
          : "Keep the separators of blank cells, and remove notes that are not rows."),
      { line },
    );
  }
}

/** Whether a row holds nothing but spaces. */
export function isEmpty(cells: readonly Cell[]): boolean {
  const first = cells[0];
  const code = typeof first === "string" ? first.charCodeAt(0) : NaN;
  return !(code > 32 && code < 127) && filled(cells) === 0;
}

/** A quick look at whether a cell is the header's first, perhaps after a byte-order mark. */
function isLike(cell: Cell, name: string): boolean {
  if (typeof cell !== "string") return false;
  return cell.length === name.length ? cell === name : cell.charCodeAt(0) === 0xfeff;
}

function trimmedText(cell: Cell): string {
  return String(cell ?? "").trim();
}

function filled(cells: readonly Cell[]): number {
  return cells.filter((cell) => trimmedText(cell) !== "").length;
}
