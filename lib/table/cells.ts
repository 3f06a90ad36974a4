import { listOf } from "../core/error.ts";
import { option } from "../core/notice.ts";
import type { DecimalMarks } from "./decimal_marks.ts";

/** The lowest and the highest possible score. */
export type Range = readonly [low: number, high: number];

/** Thrown by a cell reader with what was expected; the table builder adds file, row and value. */
export class BadCell extends Error {}

/** What a cell reader knows beyond the cell. */
export interface CellContext {
  marks: DecimalMarks;
  range: Range | undefined;
  /** The user's status words, as `fixedWord` spells them, to ours. */
  status: ReadonlyMap<string, string>;
  /** The user's score words, spelled in the same way, to a number, `pass`, `fail` or `ungraded`. */
  scoreWords: ReadonlyMap<string, string>;
  /** Set by the score reader, so that a later range or direction cannot contradict the file. */
  seen: { relativeScores: boolean; passFailWords: boolean };
}

const TRUE_WORDS = ["true", "yes", "y", "t"];
const FALSE_WORDS = ["false", "no", "n", "f"];
const PASS_WORDS = ["pass", "passed", "correct", "✓", "✔", "✅"];
const FAIL_WORDS = ["fail", "failed", "incorrect", "✗", "✘", "❌"];

const SCORE_RULE = "A score is a number, or one of pass, fail, true, false, yes, no.";

/** A header or fixed word, however it was typed: ` Rate-Limit ` is `rate_limit`. */
export function fixedWord(text: string): string {
  return text.trim().toLowerCase().replace(/[\s-]+/g, "_");
}

/**
 * A plain decimal number; NaN for anything else. `Number` alone takes `0x10`, `Infinity` and `""`.
 */
export function plainNumber(text: string): number {
  const value = Number(text);
  if (value === 0) return /^\s*[-+]?\.?0[.0]*(e[-+]?\d+)?\s*$/i.test(text) ? 0 : NaN;
  if (!Number.isFinite(value)) return NaN;
  return Number.isInteger(value) && text.length > 2 && /[xob]/i.test(text) ? NaN : value;
}

/** Whether the text is how R, pandas, SQL or a spreadsheet write that there is no value. */
export function isMissing(text: string): boolean {
  return /^(#?n\/?a|<na>|nan|null|none|\\n|[-–—])$/i.test(text);
}

/** A number as people type it: `$0.02`, `0,5`, `12 500`. NaN if the text says there is none. */
export function readNumber(text: string, context: CellContext): number {
  if (isMissing(text)) return NaN;
  const bare = text.replace(/^(?:US)?\$\s*|^USD\s*|\s*(?:\$|USD)$/i, "").replace("−", "-");
  const value = context.marks.read(bare);
  if (!Number.isFinite(value)) {
    throw new BadCell("Write a number such as 0.25, or leave the cell blank if it is unknown.");
  }
  return value;
}

/** Whether `readScore` takes this text for an end of the range. */
export function isScoreWord(text: string): boolean {
  return [PASS_WORDS, FAIL_WORDS, TRUE_WORDS, FALSE_WORDS].flat().includes(fixedWord(text));
}

/** Yes or no, in any of the usual words. */
export function readFlag(text: string): boolean {
  const word = fixedWord(text);
  const number = plainNumber(word.replace(/,0$/, ""));
  if (number === 1 || TRUE_WORDS.includes(word) || PASS_WORDS.includes(word)) return true;
  if (number === 0 || FALSE_WORDS.includes(word) || FAIL_WORDS.includes(word)) return false;
  throw new BadCell("Write true or false (or 1/0, yes/no, pass/fail).");
}

/** A number, a percentage, or a word that stands for a score. NaN if the text says there is none. */
export function readScore(text: string, context: CellContext): number {
  const [low, high] = context.range ?? [0, 1];
  const meaning = context.scoreWords.get(fixedWord(text));
  if (meaning !== undefined && !isScoreWord(meaning)) return plainNumber(meaning);
  const word = fixedWord(meaning ?? text);
  const isPassFail = PASS_WORDS.includes(word) || FAIL_WORDS.includes(word);
  if (isPassFail || TRUE_WORDS.includes(word) || FALSE_WORDS.includes(word)) {
    context.seen.relativeScores = true;
    context.seen.passFailWords ||= isPassFail;
    return readFlag(word) ? high : low;
  }
  if (isMissing(text) || word === "ungraded") return NaN;
  const isPercentage = word.endsWith("%");
  if (isPercentage && (low !== 0 || (high !== 1 && high !== 100))) {
    throw new BadCell("A percentage needs the range 0,1 or 0,100.");
  }
  context.seen.relativeScores ||= isPercentage;
  const value = context.marks.read(text.replace(/\s*%$/, "").replace("−", "-"));
  if (!Number.isFinite(value)) {
    const example = option("scoreWord", `${/^[\p{L}_]{1,24}$/u.test(word) ? word : "WORD"}=SCORE`);
    throw new BadCell(
      `${SCORE_RULE} Say what any other word is worth with ${example}, where SCORE is a number, ` +
        "pass, fail or ungraded.",
    );
  }
  // Read with thousands, it would be outside the range.
  if (isPercentage || Math.max(-low, high) < 1000) context.marks.doubt = undefined;
  return isPercentage ? Number((value * high / 100).toPrecision(15)) : value;
}

/** A reader for one of a few fixed words, or another name for one. */
export function oneOf(
  words: readonly string[],
  otherNames: Readonly<Record<string, string>> = {},
): (text: string) => string {
  return (text) => {
    const word = fixedWord(text);
    if (words.includes(word)) return word;
    if (Object.hasOwn(otherNames, word)) return otherNames[word];
    throw new BadCell(`Write one of ${listOf(words)}.`);
  };
}

/** A reader for a name of the user's choosing, in which our own words may be typed any way. */
export function nameOr(words: readonly string[]): (text: string) => string {
  return (text) => words.find((word) => word === fixedWord(text)) ?? text;
}

/** Whether a name in a contract or an option means this label, however either was typed. */
export function isSameName(a: string, b: string): boolean {
  return a === b || fixedWord(a) === fixedWord(b);
}
