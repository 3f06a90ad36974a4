import { isDeepStrictEqual } from "node:util";
import { plainNumber } from "../../table/cells.ts";
import { DecimalMarks } from "../../table/decimal_marks.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import { parsedJson } from "../plan/json_text.ts";
import { reportsFinding } from "./adverse.ts";

/** The part of a JSON output at a path such as `items.0.price`; `undefined` if it has none. */
export function fieldOf(output: string, path: string): unknown {
  return path.split(".").reduce(
    (value, key) => Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined,
    parsedJson(output),
  );
}

/** A number as an answer gives it, such as `$1,234.50`; NaN if the text is anything more. */
function numberIn(text: string): number {
  const bare = text.normalize("NFKC").trim().replace("−", "-").replace(/^(-?)[$€£]\s?/, "$1");
  return plainNumber(
    /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(bare) ? bare.replaceAll(",", "") : bare,
  );
}

/**
 * Reads the numbers of an answer key as the kit reads any table's: `12,5` and `1 250` are numbers, and
 * the key's other values settle what `1,250` is. Gives plain text for a number, else `undefined`.
 */
export function keyNumbers(values: Iterable<string>): (value: string) => string | undefined {
  const marks = new DecimalMarks();
  const bare = (value: string): string =>
    value.normalize("NFKC").replace(/[$€£]/, "").replace("−", "-").trim();
  for (const value of values) marks.read(bare(value));
  return (value) => {
    const own = new DecimalMarks();
    const number = own.read(bare(value));
    const isDecimal = own.doubt === undefined || marks.isDecimal(own.doubt);
    if (Number.isNaN(number) || isDecimal === undefined) return undefined;
    return String(isDecimal ? number : Math.round(number * 1000));
  };
}

/** Whether the text passes a check that compares it with a value. */
export function matches(check: CheckSpec, text: string, value: string): boolean {
  const fold = (any: string): string =>
    (check.ignore_case ? any.toLowerCase() : any).normalize().replaceAll("\r\n", "\n").trim();
  switch (check.type) {
    case "contains":
      return fold(text).includes(fold(value));
    case "pattern":
      return new RegExp(value, check.ignore_case ? "i" : "").test(text.trim());
    case "adverse":
      return reportsFinding(text, value);
    case "number": {
      const [got, wanted] = [numberIn(text), numberIn(value)];
      const { tolerance = 0, relative_tolerance: share = 0 } = check;
      const dust = 4 * Number.EPSILON * Math.abs(wanted);
      return Math.abs(got - wanted) <= Math.max(tolerance, share * Math.abs(wanted)) + dust;
    }
    default: {
      const [got, wanted] = [fold(text), fold(value)];
      const json = /^[[{]/.test(wanted) ? parsedJson(wanted) : undefined;
      return got === wanted || (json !== undefined && isDeepStrictEqual(parsedJson(got), json));
    }
  }
}
