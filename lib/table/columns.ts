/** A value as a file or an object gives it. Blank is `""`, `null` or `undefined`. */
export type Cell = string | number | boolean | null | undefined;

/** A value of a column of labels; `null` is blank. */
export type Label = string | number | boolean | null;

/** A column as Arquero reads it, over a typed array that hot loops read directly. */
abstract class TypedColumn<Value> {
  /** The name whose rules the values have passed. */
  readonly name: string;
  readonly length: number;

  constructor(name: string, length: number) {
    this.name = name;
    this.length = length;
  }

  abstract at(row: number): Value;

  *[Symbol.iterator](): Iterator<Value> {
    for (let row = 0; row < this.length; row++) yield this.at(row);
  }
}

/** A dictionary-coded column. Code 0 is blank; a code may be unused. */
export class Labels extends TypedColumn<Label> {
  readonly codes: Int32Array;
  readonly values: Label[];

  constructor(name: string, codes: Int32Array, values: Label[]) {
    super(name, codes.length);
    this.codes = codes;
    this.values = values;
  }

  /** The number of codes. */
  get count(): number {
    return this.values.length;
  }

  at(row: number): Label {
    return this.values[this.codes[row]];
  }

  /** These rows, in this order. Row -1 is blank. */
  pick(rows: ArrayLike<number>): Labels {
    const codes = new Int32Array(rows.length);
    for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) codes[i] = this.codes[rows[i]];
    return new Labels(this.name, codes, this.values);
  }
}

/** A numeric column. Blank is NaN in `values`, and `null` to Arquero. */
export class Numbers extends TypedColumn<number | null> {
  readonly values: Float64Array;

  constructor(name: string, values: Float64Array) {
    super(name, values.length);
    this.values = values;
  }

  at(row: number): number | null {
    return Number.isNaN(this.values[row]) ? null : this.values[row];
  }

  /** These rows, in this order. Row -1 is blank. */
  pick(rows: ArrayLike<number>): Numbers {
    const values = new Float64Array(rows.length);
    for (let i = 0; i < rows.length; i++) values[i] = rows[i] < 0 ? NaN : this.values[rows[i]];
    return new Numbers(this.name, values);
  }
}

export type Column = Labels | Numbers;
