/** What separates the whole part of a number from its fraction. */
export type DecimalMark = "point" | "comma";

const MARKS = { point: ".", comma: "," } as const;

/** `1,234` or `1.234`: a little over one, or over a thousand. */
const TWO_READINGS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const UNGROUPED = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^([-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;

/** What the numbers of one file show about its decimal mark. */
export class DecimalMarks {
  /** Whether some number has only one reading, and that with this decimal mark. */
  point = false;
  comma = false;
  /** The mark in the number last read, if it has two readings. Whoever stores it clears this. */
  doubt: DecimalMark | undefined;

  #declared: DecimalMark | undefined;
  #hasSemicolons: boolean;

  /** Semicolons between cells are the custom where a point groups thousands. */
  constructor(declared?: DecimalMark, hasSemicolons = false) {
    this.#declared = declared;
    this.#hasSemicolons = hasSemicolons;
  }

  /** The number, or NaN. One with two readings gets the smaller, and sets `doubt`. */
  read(text: string): number {
    if (UNGROUPED.test(text)) {
      const mark = text.includes(",") ? "comma" : text.includes(".") ? "point" : undefined;
      if (mark && TWO_READINGS.test(text)) this.doubt = mark;
      else if (mark) this[mark] = true;
      return Number(text.replace(",", "."));
    }
    const [, whole, separator, mark, fraction = "0"] = text.match(GROUPED) ?? [];
    if (whole === undefined) return NaN;
    if (mark === MARKS.point || separator === MARKS.comma) this.point = true;
    if (mark === MARKS.comma || separator === MARKS.point) this.comma = true;
    return Number(`${whole.replaceAll(separator, "")}.${fraction}`);
  }

  /** Whether a number with a point in it can be taken as written, with no need to `read` it. */
  get trustsPoints(): boolean {
    return this.#declared ? this.#declared === "point" : this.point;
  }

  /** Once the file is read: whether this mark starts a fraction; `undefined` if nothing says. */
  isDecimal(mark: DecimalMark): boolean | undefined {
    if (this.#declared) return this.#declared === mark;
    if (mark === "comma") return this.comma === this.point ? undefined : this.comma;
    return this.point || (this.comma ? false : this.#hasSemicolons ? undefined : true);
  }
}
