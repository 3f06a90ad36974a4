import { ParityError } from "../../core/error.ts";
import { requireShortRecord } from "../bytes/text_chunks.ts";

/** A number that JavaScript may not print back as it was typed, such as a 17-digit id or 1e3. */
const FRAGILE_NUMBER = /:\s*-?(\d{16}|\d+[eE]\d)/;

/** A JSON object. */
export type Fields = Record<string, unknown>;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Takes text a piece at a time. */
export interface TextParser {
  write(chunk: string): void;
  end(): void;
}

/** Calls `take` with the value of each line that is not empty. */
export function readJsonLines(
  chunks: Iterable<string>,
  path: string,
  take: (value: unknown, line: number) => void,
): void {
  const parser = jsonLinesParser(path, take);
  for (const chunk of chunks) parser.write(chunk);
  parser.end();
}

/**
 * The same, for text that arrives in its own time. Only `\n` ends a line. One that is not JSON is
 * refused, unless there is a `skip` to tell.
 */
export function jsonLinesParser(
  path: string,
  take: (value: unknown, line: number) => void,
  skip?: (line: number) => void,
): TextParser {
  let pending = "";
  let line = 0;
  const parse = (untrimmed: string): void => {
    line++;
    const text = untrimmed.trim();
    if (text === "") return;
    const value = parseJson(text);
    if (value === undefined) {
      if (skip) return skip(line);
      throw new ParityError(
        "malformed_file",
        `${path}, line ${line}: this is not valid JSON. Each line holds one whole object; ` +
          "remove a last line that was cut off.",
        { path, line },
      );
    }
    take(value, line);
  };
  return {
    write(chunk) {
      const lines = chunk.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop()!;
      lines.forEach(parse);
      requireShortRecord(pending, path, line + 1);
    },
    end: () => parse(pending),
  };
}

/**
 * The value of JSON as Python writes it; `undefined` if the text is none. A bare NaN or Infinity
 * becomes text, and so does a number that would not survive as an id.
 */
export function parseJson(text: string): unknown {
  const parse = (json: string): unknown => {
    try {
      return FRAGILE_NUMBER.test(json) ? JSON.parse(json, keepAsTyped) : JSON.parse(json);
    } catch {
      return undefined;
    }
  };
  const value = parse(text);
  return value === undefined && /NaN|Infinity/.test(text)
    ? parse(notFiniteQuoter()(`${text}\n`))
    : value;
}

/** A JSON number's value, or its text where the value would lose how an id was typed. */
export function numberAsTyped(source: string): number | string {
  return /^-?(\d{16,}|\d+e\d+)$/i.test(source) ? source : Number(source);
}

function keepAsTyped(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" ? numberAsTyped(context!.source!) : value;
}

const WORDS = ["NaN", "Infinity", "-Infinity"];
const [QUOTE, BACKSLASH, MINUS, CAPITAL_I, CAPITAL_N] = [...'"\\-IN'].map((c) => c.charCodeAt(0));

/**
 * Python writes NaN and Infinity bare, which is not JSON. The function that this returns puts them
 * in quotes. It takes text that may be cut anywhere; end the text with a line break.
 */
export function notFiniteQuoter(): (chunk: string) => string {
  let held = "";
  let wasInString = false;
  return (chunk) => {
    const text = held + chunk;
    let done = "";
    let from = 0;
    let at = 0;
    let isInString = wasInString;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) isInString = !isInString;
      else if (isInString) {
        if (code !== BACKSLASH) continue;
        if (at + 1 === text.length) break;
        at++;
      } else if (code === CAPITAL_N || code === CAPITAL_I || code === MINUS) {
        const ahead = text.slice(at, at + "-Infinity".length);
        const word = WORDS.find((word) => ahead.startsWith(word));
        if (word) {
          done += `${text.slice(from, at)}"${word}"`;
          from = at + word.length;
          at = from - 1;
        } else if (WORDS.some((word) => word.startsWith(ahead))) break;
      }
    }
    [held, wasInString] = [text.slice(at), isInString];
    return done + text.slice(from, at);
  };
}
