import { option } from "../../core/notice.ts";
import { BadCell, plainNumber } from "../cells.ts";
import { Numbers } from "../columns.ts";
import type { DecimalMark, DecimalMarks } from "../decimal_marks.ts";
import { type Batch, type ColumnWriter, type NumberRule, roomFor } from "../schema.ts";

/** The cells of one file that have two readings, until the rest of the file settles them. */
interface AmbiguousCells {
  marks: DecimalMarks;
  mark: DecimalMark;
  rows: number[];
  /** About the first of them. */
  refusal: Error;
}

/** Fills a numeric column. */
export class NumberWriter implements ColumnWriter {
  #name: string;
  #rule: NumberRule;
  #values = new Float64Array(0);
  #written = 0;
  #ambiguous: AmbiguousCells[] = [];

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
        const row = start + i;
        if (typeof cell === "number" && Number.isFinite(cell)) values[row] = cell;
        else if (typeof cell !== "string" || !storeDigits(cell, trustsPoints, values, row)) {
          values[row] = this.#read(batch, i, field);
          trustsPoints = marks.trustsPoints;
        }
        if (values[row] < least) throw new BadCell(`It cannot be below ${least}.`);
      }
    } catch (error) {
      throw error instanceof BadCell ? batch.refuse(i, field, error.message) : error;
    }
  }

  finish(length: number): Numbers {
    const values = this.#reserve(length, length).subarray(0, length);
    for (const { marks, mark, rows, refusal } of this.#ambiguous.splice(0)) {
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
    let cells = this.#ambiguous.findLast((other) => other.marks === marks && other.mark === mark);
    if (!cells) {
      const wayOut =
        `That could be ${value} or ${Math.round(value * 1000)}, and the file's other ` +
        `numbers do not settle it. Name the decimal mark: ${option("decimal", "point")} ` +
        `or ${option("decimal", "comma")}.`;
      this.#ambiguous.push(cells = { marks, mark, rows: [], refusal: refuse(i, field, wayOut) });
    }
    cells.rows.push(start + i);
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

const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * Stores the value of up to 15 digits with at most one point, and returns false for other text. The
 * value equals `Number`'s, since both parts of the division are exact, and is much quicker to get.
 */
function storeDigits(
  text: string,
  takesPoint: boolean,
  values: Float64Array,
  row: number,
): boolean {
  const { length } = text;
  if (length === 0 || length > 15) return false;
  let whole = 0;
  let point = -1;
  for (let i = 0; i < length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) whole = whole * 10 + digit;
    else if (digit === -2 && takesPoint && point < 0 && i > 0) point = i;
    else return false;
  }
  values[row] = point < 0 ? whole : whole / POWERS_OF_TEN[length - 1 - point];
  return true;
}
