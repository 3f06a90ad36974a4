import { ParityError } from "../core/error.ts";
import { requireShortRecord } from "./text_chunks.ts";

/** A number that JavaScript may not print back as it was typed, such as a 17-digit id or 1e3. */
const FRAGILE_NUMBER = /:\s*-?(\d{16}|[\d.]+[eE])/;

/** Calls `take` with the value of each line that is not empty. */
export function readJsonLines(
  chunks: Iterable<string>,
  path: string,
  take: (value: unknown, line: number) => void,
): void {
  let [pending, line] = ["", 0];
  const parse = (text: string): void => {
    line++;
    if (text.trim() === "") return;
    let value: unknown;
    try {
      value = FRAGILE_NUMBER.test(text) ? JSON.parse(text, keepAsTyped) : JSON.parse(text);
    } catch {
      throw new ParityError(
        `${path}, line ${line}: this is not valid JSON. Each line holds one whole object; ` +
          "write an unknown number as null, and remove a last line that was cut off.",
      );
    }
    take(value, line);
  };
  for (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    lines.forEach(parse);
    requireShortRecord(pending, path, line + 1);
  }
  parse(pending);
}

function keepAsTyped(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && /^-?\d{16,}$|e/i.test(context!.source!)
    ? context!.source
    : value;
}
