import { KEY_SHAPES, SECRET_SETTING } from "../../io/secret_shapes.ts";

const SECRET_NAME = /(key|token|secret|password|credential|authorization)s?($|_)/i;
/** Shorter values are placeholders or words, and hiding them would garble answers. */
const SHORTEST_NAMED = 8;
const SHORTEST_GUESSED = 16;
const HIDDEN = "[redacted]";

/** Hides secrets in JSON values, on their way to a file or a message. */
export interface Redactor {
  /**
   * The values of secret environment variables. This is safe for answers that are yet to be graded.
   */
  known<T>(value: T): T;
  /** Those, and whatever looks like a key. */
  suspected<T>(value: T): T;
}

/** `named` are the variables that hold keys for certain; others count if their name says so. */
export function redactorFor(named: readonly string[]): Redactor {
  const secrets = Object.entries(Deno.env.toObject())
    .map(([name, value]) => [name, value.trim()])
    .filter(([name, value]) =>
      named.includes(name)
        ? value.length >= SHORTEST_NAMED
        : SECRET_NAME.test(name) && value.length >= SHORTEST_GUESSED
    )
    .map(([, value]) => value).sort((a, b) => b.length - a.length);
  const hideKnown = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  return {
    known: (value) => mapText(value, hideKnown),
    suspected: (value) =>
      mapText(
        value,
        (text, key) =>
          SECRET_SETTING.test(key) ? HIDDEN : hideKnown(text).replace(KEY_SHAPES, HIDDEN),
      ),
  };
}

/** The start of a long message, in whole words: half a key would no longer be known for one. */
export function clipped(message: string, length: number): string {
  return message.length <= length ? message : message.slice(0, length).replace(/\S*$/, "…");
}

function mapText<T>(value: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof value === "string") return change(value, key) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const flagBefore = (i: number): string =>
      typeof value[i - 1] === "string" && value[i - 1].startsWith("--") ? value[i - 1] : "";
    return value.map((item, i) => mapText(item, change, flagBefore(i))) as T;
  }
  const entries = Object.entries(value).map(([name, item]) => [name, mapText(item, change, name)]);
  return Object.fromEntries(entries);
}
