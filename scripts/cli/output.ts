import { type Notice, spell, type Warned, warningsFor } from "../../lib/core/notice.ts";
import { printable, screenText, terminalText, wrap } from "../../lib/views/terminal/terminal.ts";
import { spellWording, type Wording } from "../../lib/views/wording.ts";

const WIDEST_TEXT = 100;

/** Prints a result to standard output, as JSON or in words, and its warnings to standard error. */
export function print<Result extends Warned>(
  result: Result,
  word: (result: Result) => Wording,
  { json, details }: { json?: boolean; details?: boolean },
): void {
  result.notices.forEach(warn);
  if (json) printJson({ ...result, warnings: warningsFor(result, "terminal") });
  else printWording(word(result), { details });
}

/** Prints one screen of a wording to standard output or, with `details`, all of it. */
export function printWording(wording: Wording, { details = false } = {}): void {
  const isTerminal = Deno.stdout.isTerminal();
  const columns = isTerminal ? Deno.consoleSize().columns : 0;
  const width = columns >= 40 ? Math.min(columns, WIDEST_TEXT) : WIDEST_TEXT;
  const layOut = details ? terminalText : screenText;
  console.log(
    layOut(spellWording(wording, "terminal"), { width, color: isTerminal && !Deno.noColor }),
  );
}

/** Prints any value to standard output as JSON. */
export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Prints sentences to standard output, wrapped. */
export function say(text: string): void {
  console.log(wrap(spell(text, "terminal"), WIDEST_TEXT).join("\n"));
}

/** Prints a warning to standard error. */
export function warn(warning: Notice | string): void {
  console.error(`warning: ${printable(spell(warning, "terminal"))}`);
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
