import { ParityError, quote } from "../core/error.ts";
import { LIMITS } from "../core/limits.ts";
import type { Cell } from "./columns.ts";
import type { FrameBuilder, RowSink, Source } from "./frame_builder.ts";
import { columnName } from "./header.ts";
import { ruleFor } from "./schema.ts";

const BATCH_ROWS = 1024;

/**
 * Feeds objects to a builder. Nested fields become columns named by their path (`usage.tokens`);
 * arrays, and objects under a name that the schema knows, become JSON text.
 */
export class ObjectWriter {
  #builder: FrameBuilder;
  #source: Source;
  #fieldOf = new Map<string, number>();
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
    if (depth > LIMITS.nesting) {
      throw this.#refusal(`fields are nested over ${LIMITS.nesting} deep, which is the limit.`);
    }
    for (const key in object) {
      const value: unknown = (object as Record<string, unknown>)[key];
      const path = prefix === "" ? key : prefix + key;
      if (typeof value !== "object" || value === null) cells[this.#field(path)] = value as Cell;
      else if (value instanceof Date) cells[this.#field(path)] = value.toISOString();
      else if (Array.isArray(value) || ruleFor(this.#builder.schema, columnName(path))) {
        cells[this.#field(path)] = JSON.stringify(value);
      } else this.#flatten(value, `${path}.`, cells, depth + 1);
    }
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
    return new ParityError(`${this.#source.name}, row ${this.#count}: ${reason}`);
  }
}
