import { printable, terminalText, wrap } from "../../lib/views/text/terminal.ts";
import type { Wording } from "../../lib/views/text/wording.ts";

const WIDEST_TEXT = 100;

/** Prints a result to standard output, as JSON or in words, and its warnings to standard error. */
export function print<Result extends { warnings: readonly string[] }>(
  result: Result,
  word: (result: Result) => Wording,
  { json }: { json?: boolean },
): void {
  result.warnings.forEach(warn);
  if (json) printJson(result);
  else printWording(word(result));
}

/** Prints a wording to standard output. */
export function printWording(wording: Wording): void {
  const isTerminal = Deno.stdout.isTerminal();
  const columns = isTerminal ? Deno.consoleSize().columns : 0;
  const width = columns >= 40 ? Math.min(columns, WIDEST_TEXT) : WIDEST_TEXT;
  console.log(terminalText(wording, { width, color: isTerminal && !Deno.noColor }));
}

/** Prints any value to standard output as JSON. */
export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Prints sentences to standard output, wrapped. */
export function say(text: string): void {
  console.log(wrap(text, WIDEST_TEXT).join("\n"));
}

/** Prints a warning to standard error. */
export function warn(text: string): void {
  console.error(`warning: ${printable(text)}`);
}

/** Writes a large text to standard output as it comes. */
export function stream(pieces: Iterable<string>): void {
  const encoder = new TextEncoder();
  for (const piece of pieces) {
    const bytes = encoder.encode(piece);
    for (let written = 0; written < bytes.length;) {
      written += Deno.stdout.writeSync(bytes.subarray(written));
    }
  }
}
