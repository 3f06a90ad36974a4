/**
 * Bad input, bad usage or a refusal. The message names the cause and the way out; the command
 * prints it and exits with 2. Weak evidence is never an error: it is a result.
 */
export class ParityError extends Error {
  override name = "ParityError";
}

const LONGEST_QUOTE = 60;

/** A user's value for a message: in quotes, cut short, with control characters escaped. */
export function quote(value: unknown): string {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** The options for a message, separated by commas; past `most` it counts the rest. */
export function listOf(values: readonly unknown[], most = 60): string {
  const shown = values.slice(0, most).map((value) => quote(value).slice(1, -1)).join(", ");
  return values.length > most ? `${shown} and ${values.length - most} more` : shown;
}
