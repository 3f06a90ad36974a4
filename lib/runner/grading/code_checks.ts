import { isDeepStrictEqual } from "node:util";
import { plainNumber } from "../../table/cells.ts";
import { DecimalMarks } from "../../table/decimal_marks.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import { parsedJson } from "../plan/json_text.ts";

/** The part of a JSON output at a path such as `items.0.price`; `undefined` if it has none. */
export function pickField(output: string, path: string): unknown {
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
 * Reads the numbers of an answer key as the kit reads any table's: `12,5` and `1 250` are numbers,
 * and the key's other values settle what `1,250` is. Gives plain text for a number, else
 * `undefined`.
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
      const got = numberIn(text);
      const wanted = numberIn(value);
      const { tolerance = 0, relative_tolerance: share = 0 } = check;
      const dust = 4 * Number.EPSILON * Math.abs(wanted);
      return Math.abs(got - wanted) <= Math.max(tolerance, share * Math.abs(wanted)) + dust;
    }
    default: {
      const got = fold(text);
      const wanted = fold(value);
      const json = /^[[{]/.test(wanted) ? parsedJson(wanted) : undefined;
      return got === wanted || (json !== undefined && isDeepStrictEqual(parsedJson(got), json));
    }
  }
}

const DENIED_BEFORE =
  /\b(?:no|not|never|none|nothing|neither|nor|without|cannot|unlikely|rule[sd]? out|(?:free|clear|absence) of|negative for)\b|n['’]t\b/;
const DENIED_AFTER =
  /^["']?\s*(?:[:=?|]\s*["']?(?:no|not|none|false|negative|absent|n\/a|null|0|\[\])(?![\w.])|(?:(?:is|are|was|were|has been)\s+)?(?:not|never|absent|unlikely|ruled out)\b|(?:is|are|was|were)n['’]t\b)/;
/** A denial does not reach past these. */
const CLAUSE_END = /[.;:,!?\n"|]|\b(?:but|however|because|although|since|due to|given|and)\b/;

/**
 * Whether a text reports a finding: one of its wordings, separated by `|`, stands there as whole
 * words and is not denied, as it is in "no sanctions hit" or `"sanctions_hit": false`. The denials
 * that it knows are English.
 */
export function reportsFinding(text: string, finding: string): boolean {
  const flat = normalized(text);
  return finding.split("|").map((wording) => normalized(wording).trim()).filter(Boolean)
    .some((wording) =>
      flat.matchAll(wholeWords(wording)).some(({ index }) => {
        const before = flat.slice(Math.max(0, index - 120), index).split(CLAUSE_END).at(-1)!;
        const after = flat.slice(index + wording.length, index + wording.length + 40);
        return !DENIED_BEFORE.test(before) && !DENIED_AFTER.test(after.replace(/\.(\s|$)/, " "));
      })
    );
}

function normalized(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/[*`]/g, "").replace(/[ \t_-]+/g, " ");
}

/** Scripts that are written without spaces have no word edges to look for. */
function wholeWords(wording: string): RegExp {
  const edge = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]`;
  return new RegExp(`(?<!${edge})${RegExp.escape(wording)}(?!${edge})`, "gu");
}
