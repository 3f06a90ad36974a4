import { parseArgs } from "node:util";
import { ParityError, quote } from "../../lib/core/error.ts";
import { flagName } from "../../lib/core/notice.ts";
import { suggest } from "../../lib/core/suggest.ts";
import { plainNumber } from "../../lib/table/cells.ts";

/**
 * One flag. Its name is its key in camel case, so that flags pass straight on as library options.
 */
export interface Flag<Value> {
  /** What follows the flag, for help; absent for a switch. */
  placeholder?: string;
  help: string;
  /** Turns the text of every use of the flag into its value. */
  read(texts: string[], flag: string): Value;
}

export type Flags = Record<string, Flag<unknown>>;

/** The values of the flags that were given. */
export type FlagValues<Of extends Flags> = { [Name in keyof Of]?: ReturnType<Of[Name]["read"]> };

/** A flag with no value. */
export function toggle(help: string): Flag<boolean> {
  return { help, read: () => true };
}

/** A flag with one text value. */
export function text(placeholder: string, help: string): Flag<string> {
  return { placeholder, help, read: (texts, flag) => once(texts, flag) };
}

/** A flag with one number. */
export function number(placeholder: string, help: string): Flag<number> {
  return { placeholder, help, read: (texts, flag) => toNumber(once(texts, flag), flag) };
}

/** A flag that may be repeated, or list its values with commas. */
export function list(placeholder: string, help: string): Flag<string[]> {
  return {
    placeholder,
    help,
    read: (texts) => texts.flatMap((text) => text.split(",")).map((item) => item.trim()),
  };
}

/** A list of numbers. */
export function numbers(placeholder: string, help: string): Flag<number[]> {
  const { read } = list(placeholder, help);
  return {
    placeholder,
    help,
    read: (texts, flag) => read(texts, flag).map((item) => toNumber(item, flag)),
  };
}

/** A list of `KEY=VALUE`. */
export function pairs(placeholder: string, help: string): Flag<Record<string, string>> {
  return {
    placeholder,
    help,
    read(texts, flag) {
      const entries = texts.flatMap((text) => text.split(/,(?=[^,=]+=)/)).map((item) => {
        const [, key, value] = item.match(/^([^=]+)=(.+)$/s) ?? [];
        if (key === undefined) {
          throw new ParityError(
            "invalid_option",
            `${flag} takes ${placeholder}, but got ${quote(item)}.`,
          );
        }
        return [key.trim(), value.trim()];
      });
      const values = Object.fromEntries(entries);
      const twice = entries.find(([key, value]) => values[key] !== value);
      if (twice) {
        throw new ParityError(
          "invalid_option",
          `${flag} gives ${quote(twice[0])} two meanings. Keep one.`,
        );
      }
      return values;
    },
  };
}

/** A list of `KEY=NUMBER`. */
export function numberPairs(placeholder: string, help: string): Flag<Record<string, number>> {
  const { read } = pairs(placeholder, help);
  return {
    placeholder,
    help,
    read: (texts, flag) =>
      Object.fromEntries(
        Object.entries(read(texts, flag)).map(([key, value]) => [key, toNumber(value, flag)]),
      ),
  };
}

/** Splits arguments into flags and the rest. */
export function parseFlags<Of extends Flags>(
  args: string[],
  flags: Of,
): { positionals: string[]; values: FlagValues<Of> } {
  const keyOf = new Map(Object.keys(flags).map((key) => [flagName(key), key]));
  const options = Object.fromEntries(
    [...keyOf].map((
      [name, key],
    ) => [name.slice(2), { type: flags[key].placeholder ? "string" : "boolean" } as const]),
  );
  // Strict parsing would refuse a negative number as a flag's value.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const texts = new Map<string, string[]>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { rawName: name, value } = token;
    const key = keyOf.get(name);
    if (key === undefined) {
      throw new ParityError(
        "unknown_option",
        `There is no flag ${quote(name)} here.${suggest(name, [...keyOf.keys()])} See --help.`,
        { name },
      );
    }
    const { placeholder } = flags[key];
    if (placeholder ? value === undefined || value.startsWith("--") : value !== undefined) {
      throw new ParityError(
        "invalid_option",
        placeholder ? `${name} needs a value: ${name} ${placeholder}.` : `${name} takes no value.`,
        { name },
      );
    }
    texts.set(key, [...texts.get(key) ?? [], value ?? ""]);
  }
  const values = [...texts].map(([key, given]) => [key, flags[key].read(given, flagName(key))]);
  return { positionals, values: Object.fromEntries(values) };
}

function once(texts: string[], flag: string): string {
  if (new Set(texts).size > 1) {
    throw new ParityError("invalid_option", `${flag} is given twice. Keep one.`);
  }
  return texts[0];
}

function toNumber(text: string, flag: string): number {
  const value = plainNumber(text);
  if (Number.isNaN(value)) {
    throw new ParityError(
      "invalid_option",
      `${flag} takes a plain number such as 0.05, but got ${quote(text)}.`,
    );
  }
  return value;
}
