import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { BadCell, type CellContext, plainNumber } from "./cells.ts";
import { type Cell, type Column, type Label, Labels, Numbers } from "./columns.ts";
import type { ColumnRule, LabelRule, NumberRule } from "./schema.ts";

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

class LabelWriter implements ColumnWriter {
  #name: string;
  #rule: LabelRule | undefined;
  #codes = new Int32Array(0);
  #values: Label[];
  /** Every spelling seen so far. */
  #codeOfCell = new Map<Cell, number>();
  #codeOfValue: Map<Cell, number>;

  constructor(name: string, rule: LabelRule | undefined) {
    this.#name = name;
    this.#rule = rule;
    this.#values = [null, ...rule?.values ?? []];
    this.#codeOfValue = rule?.read
      ? new Map(this.#values.map((value, code) => [value, code]))
      : this.#codeOfCell;
  }

  write(batch: Batch, field: number): void {
    const { rows, start } = batch;
    const codes = this.#reserve(start + rows.length);
    let [previous, code]: [Cell, number] = [undefined, 0];
    let i = 0;
    try {
      for (; i < rows.length; i++) {
        const cell = rows[i][field];
        if (cell !== previous) {
          code = this.#codeOfCell.get(cell) ?? this.#learn(cell, batch.context);
          previous = cell;
        }
        codes[start + i] = code;
      }
    } catch (error) {
      throw error instanceof BadCell ? batch.refuse(i, field, error.message) : error;
    }
  }

  finish(length: number): Labels {
    const isNumeric = this.#rule === undefined &&
      this.#values.every((value) => value === null || String(plainNumber(`${value}`)) === value);
    const values = isNumeric ? this.#values.map((value) => value && Number(value)) : this.#values;
    return new Labels(this.#name, this.#reserve(length).subarray(0, length), values);
  }

  #learn(cell: Cell, context: CellContext): number {
    if (cell === null || cell === undefined) return 0;
    if (this.#values.length > LIMITS.distinctLabels) {
      throw new BadCell(`A column may hold ${integer(LIMITS.distinctLabels)} different values.`);
    }
    const spelling = typeof cell === "string" ? detached(cell) : cell;
    const text = String(spelling).trim();
    const read = this.#rule?.read;
    let code = 0;
    if (text !== "") {
      const value = read ? read(text, context) : text;
      const isNew = !read && text === spelling;
      code = (isNew ? undefined : this.#codeOfValue.get(value)) ?? this.#values.push(value) - 1;
      if (!isNew) this.#codeOfValue.set(value, code);
    }
    this.#codeOfCell.set(spelling, code);
    return code;
  }

  #reserve(length: number): Int32Array {
    if (length > this.#codes.length) {
      const codes = new Int32Array(Math.max(length, 2 * this.#codes.length));
      codes.set(this.#codes);
      this.#codes = codes;
    }
    return this.#codes;
  }
}

class NumberWriter implements ColumnWriter {
  #name: string;
  #rule: NumberRule;
  #values = new Float64Array(0);
  #written = 0;

  constructor(name: string, rule: NumberRule) {
    this.#name = name;
    this.#rule = rule;
  }

  write(batch: Batch, field: number): void {
    const { rows, start, context } = batch;
    const values = this.#reserve(start, start + rows.length);
    const least = this.#rule.least ?? -Infinity;
    let i = 0;
    try {
      for (; i < rows.length; i++) {
        const cell = rows[i][field];
        let value = cell === "0" ? 0 : typeof cell === "string" ? plainNumber(cell) : cell;
        if (typeof value !== "number" || !Number.isFinite(value)) {
          const text = String(cell ?? "").trim();
          value = text === "" ? NaN : this.#rule.read(text, context);
        }
        if (value < least) throw new BadCell(`It cannot be below ${least}.`);
        values[start + i] = value;
      }
    } catch (error) {
      throw error instanceof BadCell ? batch.refuse(i, field, error.message) : error;
    }
  }

  finish(length: number): Numbers {
    return new Numbers(this.#name, this.#reserve(length, length).subarray(0, length));
  }

  /** Makes room up to `end`, and marks the rows that were skipped before `start` as blank. */
  #reserve(start: number, end: number): Float64Array {
    if (end > this.#values.length) {
      const values = new Float64Array(Math.max(end, 2 * this.#values.length));
      values.set(this.#values);
      this.#values = values;
    }
    this.#values.fill(NaN, this.#written, start);
    this.#written = end;
    return this.#values;
  }
}

/** A copy that does not keep alive the chunk of file that V8 sliced the text from. */
function detached(text: string): string {
  return text.length < 13 ? text : (" " + text).slice(1);
}
