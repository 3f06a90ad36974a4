import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { BadCell, type CellContext, isMissing, plainNumber } from "./cells.ts";
import { type Cell, type Column, type Label, Labels, Numbers } from "./columns.ts";
import type { DecimalMark, DecimalMarks } from "./decimal_marks.ts";
import type { ColumnRule, LabelRule, NumberRule } from "./schema.ts";
import { TextCodes } from "./text_codes.ts";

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

/** The writer for a column; without a rule, values are kept as typed. */
export function writerFor(name: string, rule: ColumnRule | undefined): ColumnWriter {
  return rule?.type === "number" ? new NumberWriter(name, rule) : new LabelWriter(name, rule);
}

const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

class LabelWriter implements ColumnWriter {
  #name: string;
  #rule: LabelRule | undefined;
  #codes = new Int32Array(0);
  #values: Label[];
  /** Every spelling seen so far, and the code of each by its number. */
  #spellings = new TextCodes();
  #codeOfSpelling = [0];
  /** Not needed, and not made, as long as each spelling is a value of its own. */
  #codeOfValue: Map<Label, number> | undefined;

  constructor(name: string, rule: LabelRule | undefined) {
    this.#name = name;
    this.#rule = rule;
    this.#values = [null, ...rule?.values ?? []];
  }

  write(batch: Batch, field: number): void {
    const { rows, start } = batch;
    const codes = this.#reserve(start + rows.length).subarray(start, start + rows.length);
    this.#spellings.encode(rows, field, codes);
    const [{ texts }, codeOf] = [this.#spellings, this.#codeOfSpelling];
    try {
      while (codeOf.length <= texts.length) {
        codeOf.push(this.#learn(texts[codeOf.length - 1], batch.context));
      }
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      throw batch.refuse(codes.indexOf(codeOf.length), field, error.message);
    }
    const isAsNumbered = !this.#codeOfValue && this.#values.length === codeOf.length &&
      !this.#rule?.values;
    if (!isAsNumbered) { for (let i = 0; i < codes.length; i++) codes[i] = codeOf[codes[i]]; }
  }

  finish(length: number): Labels {
    const isNumeric = this.#rule === undefined &&
      this.#values.every((value) => value === null || String(plainNumber(`${value}`)) === value);
    const values = isNumeric ? this.#values.map((value) => value && Number(value)) : this.#values;
    return new Labels(this.#name, this.#reserve(length).subarray(0, length), values);
  }

  #learn(spelling: string, context: CellContext): number {
    if (this.#values.length > LIMITS.distinctLabels) {
      throw new BadCell(`A column may hold ${integer(LIMITS.distinctLabels)} different values.`);
    }
    const rule = this.#rule;
    // macOS and Windows store an accent in different ways, and an id must match across them.
    const isComposable = !rule?.isPrivate && BEYOND_LATIN_1.test(spelling);
    const text = (isComposable ? spelling.normalize() : spelling).trim();
    if (text === "") return 0;
    let value: Label;
    try {
      value = rule?.read ? rule.read(text, context) : text;
    } catch (error) {
      if (error instanceof BadCell && isMissing(text)) return 0;
      throw error;
    }
    if (value === spelling && !this.#codeOfValue && !rule?.values) {
      return this.#values.push(value) - 1;
    }
    this.#codeOfValue ??= new Map(this.#values.map((value, code) => [value, code]));
    const code = this.#codeOfValue.get(value) ?? this.#values.push(value) - 1;
    this.#codeOfValue.set(value, code);
    return code;
  }

  #reserve(length: number): Int32Array {
    if (length > this.#codes.length) {
      const codes = new Int32Array(roomFor(length));
      codes.set(this.#codes);
      this.#codes = codes;
    }
    return this.#codes;
  }
}

/** The cells of one file that have two readings, until the rest of the file settles them. */
interface Doubts {
  marks: DecimalMarks;
  mark: DecimalMark;
  rows: number[];
  /** About the first of them. */
  refusal: Error;
}

class NumberWriter implements ColumnWriter {
  #name: string;
  #rule: NumberRule;
  #values = new Float64Array(0);
  #written = 0;
  #doubts: Doubts[] = [];

  constructor(name: string, rule: NumberRule) {
    this.#name = name;
    this.#rule = rule;
  }

  write(batch: Batch, field: number): void {
    const { rows, start, context: { marks } } = batch;
    const values = this.#reserve(start, start + rows.length);
    const least = this.#rule.least ?? -Infinity;
    let trustsPoints = marks.trustsPoints;
    let i = 0;
    try {
      for (; i < rows.length; i++) {
        const cell = rows[i][field];
        let value = typeof cell === "string" ? digits(cell, trustsPoints) : cell;
        if (typeof value !== "number" || !Number.isFinite(value)) {
          value = this.#read(batch, i, field);
          trustsPoints = marks.trustsPoints;
        }
        if (value < least) throw new BadCell(`It cannot be below ${least}.`);
        values[start + i] = value;
      }
    } catch (error) {
      throw error instanceof BadCell ? batch.refuse(i, field, error.message) : error;
    }
  }

  finish(length: number): Numbers {
    const values = this.#reserve(length, length).subarray(0, length);
    for (const { marks, mark, rows, refusal } of this.#doubts.splice(0)) {
      const isDecimal = marks.isDecimal(mark);
      if (isDecimal === undefined) throw refusal;
      if (!isDecimal) { for (const row of rows) values[row] = Math.round(values[row] * 1000); }
    }
    return new Numbers(this.#name, values);
  }

  #read({ rows, start, context, refuse }: Batch, i: number, field: number): number {
    const { marks } = context;
    const text = String(rows[i][field] ?? "").trim();
    if (text === "") return NaN;
    const plain = plainNumber(text);
    if (!Number.isNaN(plain) && (marks.trustsPoints || !text.includes("."))) return plain;
    const value = this.#rule.read(text, context);
    const mark = marks.doubt;
    marks.doubt = undefined;
    if (mark === undefined) return value;
    let doubts = this.#doubts.findLast((other) => other.marks === marks && other.mark === mark);
    if (!doubts) {
      const wayOut =
        `That could be ${value} or ${Math.round(value * 1000)}, and the file's other ` +
        "numbers do not settle it. Name the decimal mark: --decimal point or --decimal comma.";
      this.#doubts.push(doubts = { marks, mark, rows: [], refusal: refuse(i, field, wayOut) });
    }
    doubts.rows.push(start + i);
    return value;
  }

  /** Makes room up to `end`, and marks the rows that were skipped before `start` as blank. */
  #reserve(start: number, end: number): Float64Array {
    if (end > this.#values.length) {
      const values = new Float64Array(roomFor(end));
      values.set(this.#values);
      this.#values = values;
    }
    this.#values.fill(NaN, this.#written, start);
    this.#written = end;
    return this.#values;
  }
}

/** Room that is never written takes no memory, whereas each move to a larger array does. */
function roomFor(rows: number): number {
  return rows * (rows > 20_000 && rows < 2_000_000 ? 8 : 2);
}

const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * The value of up to 15 digits with at most one point; NaN for other text. It equals `Number`'s,
 * since both parts of the division are exact, and is much quicker.
 */
function digits(text: string, takesPoint: boolean): number {
  const { length } = text;
  if (length === 0 || length > 15) return NaN;
  let whole = 0;
  let point = -1;
  for (let i = 0; i < length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) whole = whole * 10 + digit;
    else if (digit === -2 && takesPoint && point < 0 && i > 0) point = i;
    else return NaN;
  }
  return point < 0 ? whole : whole / POWERS_OF_TEN[length - 1 - point];
}
