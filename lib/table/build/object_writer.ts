import { ParityError, quote } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Cell } from "../columns.ts";
import type { FrameBuilder, RowSink, Source } from "./frame_builder.ts";
import { columnName } from "../header.ts";
import { ruleFor } from "../schema.ts";

const BATCH_ROWS = 1024;

/**
 * Feeds objects to a builder. Nested fields become columns named by their path (`usage.tokens`);
 * arrays, and objects under a name that the schema knows, become JSON text unless a rename
 * asks for a field inside them.
 */
export class ObjectWriter {
  #builder: FrameBuilder;
  #source: Source;
  #fieldOf = new Map<string, number>();
  #kindOf = new Map<string, "whole" | "opened" | "other">();
  #sink: RowSink | undefined;
  #rows: Cell[][] = [];
  #lines: number[] = [];
  #count = 0;

  constructor(builder: FrameBuilder, source: Source) {
    this.#builder = builder;
    this.#source = source;
  }

  /** Adds one row. Give `line` for all rows of a source or for none. */
  add(object: unknown, line?: number): void {
    this.#count++;
    if (typeof object !== "object" || object === null || Array.isArray(object)) {
      throw this.#refusal(`expected an object with named fields, but found ${quote(object)}.`);
    }
    const cells: Cell[] = [];
    this.#flatten(object, "", cells, 1);
    this.#rows.push(cells);
    if (line !== undefined) this.#lines.push(line);
    if (this.#rows.length >= BATCH_ROWS) this.flush();
  }

  /** Hands over the rows that still wait. Call it after the last one. */
  flush(): void {
    if (this.#rows.length === 0) return;
    this.#sink ??= this.#builder.open(this.#source, [...this.#fieldOf.keys()]);
    this.#sink(this.#rows, this.#lines.length > 0 ? this.#lines : undefined);
    this.#rows = [];
    this.#lines = [];
  }

  #flatten(object: object, prefix: string, cells: Cell[], depth: number): void {
    if (depth > LIMITS.nesting) throw this.#tooDeep();
    for (const key in object) {
      const value: unknown = (object as Record<string, unknown>)[key];
      const path = prefix === "" ? key : prefix + key;
      if (typeof value !== "object" || value === null || value instanceof Date) {
        cells[this.#field(path)] = toCell(value);
      } else if (this.#isWhole(path, value)) {
        this.#requireShallow(value, depth + 1);
        cells[this.#field(path)] = JSON.stringify(
          value,
          (_, v) => typeof v === "bigint" ? `${v}` : v,
        );
      } else this.#flatten(value, `${path}.`, cells, depth + 1);
    }
  }

  #isWhole(path: string, value: object): boolean {
    let kind = this.#kindOf.get(path);
    if (kind === undefined) {
      const name = columnName(path);
      const isKnown = ruleFor(this.#builder.schema, name) !== undefined;
      kind = this.#builder.renamesInside(name) ? "opened" : isKnown ? "whole" : "other";
      this.#kindOf.set(path, kind);
    }
    return kind === "whole" || (kind === "other" && Array.isArray(value));
  }

  #requireShallow(value: object, depth: number): void {
    if (depth > LIMITS.nesting) throw this.#tooDeep();
    for (const inner of Object.values(value)) {
      if (typeof inner === "object" && inner !== null) this.#requireShallow(inner, depth + 1);
    }
  }

  #tooDeep(): ParityError {
    return this.#refusal(`fields are nested over ${LIMITS.nesting} deep, which is the limit.`);
  }

  #field(path: string): number {
    let field = this.#fieldOf.get(path);
    if (field === undefined) {
      this.#fieldOf.set(path, field = this.#fieldOf.size);
      this.#sink = undefined;
    }
    return field;
  }

  #refusal(reason: string): ParityError {
    return new ParityError("malformed_file", `${this.#source.name}, row ${this.#count}: ${reason}`);
  }
}

/**
 * A plain value as a cell. A 64-bit whole number keeps every digit, and a date becomes ISO text.
 */
export function toCell(value: unknown): Cell {
  if (typeof value === "bigint") return String(value);
  return value instanceof Date ? value.toJSON() : value as Cell;
}
