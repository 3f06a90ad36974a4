import { parseJson, type TextParser } from "./lines.ts";

/** How far a list may run with no end of a row in sight, before the streaming parser takes over. */
const LONGEST_WAIT = 2 ** 22;

/**
 * Reads a list of objects many rows at a time with the native parser, which is several times as quick
 * as the streaming one. It cuts where a row seems to start, and a cut is right just if the text before
 * it parses as a list. At the first that does not, and at the end, `rest` gets what is left as a list
 * of its own, so it alone decides what is valid, and says where.
 */
export function jsonArrayParser(
  head: string,
  take: (row: unknown) => void,
  rest: TextParser,
): TextParser {
  const firstKey = head.match(/^\s*\[\s*\{(\s*"[^"\\]*"\s*:)/)?.[1];
  if (firstKey === undefined) return rest;
  const rowStart = `{${firstKey}`;
  let pending: string | undefined = "";
  let lineBreaks = 0;

  const handOver = (): void => {
    if (pending !== undefined) rest.write("\n".repeat(lineBreaks) + pending);
    pending = undefined;
  };
  return {
    write(chunk) {
      if (pending === undefined) return rest.write(chunk);
      pending += chunk;
      const cut = chunk.includes(rowStart) ? pending.lastIndexOf(rowStart) : 0;
      const before = pending.slice(0, cut).trimEnd();
      if (!before.endsWith(",")) return void (pending.length > LONGEST_WAIT && handOver());
      const rows = parseJson(`${before.slice(0, -1)}]`);
      if (!Array.isArray(rows) || rows.length === 0) return handOver();
      for (const row of rows) take(row);
      lineBreaks += pending.slice(0, cut).split("\n").length - 1;
      pending = `[${pending.slice(cut)}`;
    },
    end() {
      handOver();
      rest.end();
    },
  };
}
