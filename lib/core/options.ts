import { listOf, ParityError, quote } from "./error.ts";
import { option, optionsNamed } from "./notice.ts";
import { suggest } from "./suggest.ts";

/** Set on options that have been checked, so that they can be passed on with more keys. */
export const CHECKED: unique symbol = Symbol("checked options");

/** The options that take only true or false: the text "false" would otherwise count as true. */
const SWITCHES = new Set([
  "lowerIsBetter",
  "evidence",
  "sameSystems",
  "live",
  "dryRun",
  "retryFailed",
  "stopForHarm",
  "alone",
  "randomLabels",
  "gradingInProduction",
  "noRedact",
]);

/** The options that are one name in every function. */
const NAMES = new Set(["by", "incumbent"]);

/** Lists the keys of an options type. It does not compile unless the list is whole. */
export function optionNames<Options>(): <const Name extends keyof Options & string>(
  ...names: Name[] & ([keyof Options] extends [Name] ? unknown : Exclude<keyof Options, Name>)
) => readonly string[] {
  return (...names) => names;
}

/** Refuses an option that the function would ignore. Every public function starts with this. */
export function checkOptions<Options extends object>(
  caller: string,
  options: Options,
  known: readonly string[],
): Options {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new ParityError(
      "wrong_argument",
      `${caller} takes its options as an object, but got ${quote(options)}.`,
      { caller },
    );
  }
  if (CHECKED in options) return options;
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name)) {
      const hint = suggest(name, known) || ` It takes: ${listOf([...new Set(known)].sort())}.`;
      const text = `${caller} has no option ${quote(name)}.${hint}`;
      throw new ParityError("unknown_option", text, { caller, name });
    }
    if (NAMES.has(name) && typeof value !== "string") {
      const text = `${option(name)} is a name, but got the ${typeof value} ${quote(value)}.`;
      throw new ParityError("invalid_option", text, { name, value });
    }
    if (SWITCHES.has(name) && typeof value !== "boolean") {
      const text = `${option(name)} is true or false, but got the ${typeof value} ${quote(value)}.`;
      throw new ParityError("invalid_option", text, { name, value });
    }
  }
  return { ...options, [CHECKED]: true };
}

/** What a numeric setting may be. Both ends are allowed. */
export interface NumberLimits {
  least?: number;
  most?: number;
  whole?: boolean;
}

/** Returns `value` if it is a finite number within the rule; otherwise names the rule. */
export function requireNumber(name: string, value: unknown, rule: NumberLimits = {}): number {
  const { least = -Infinity, most = Infinity, whole = false } = rule;
  const fits = typeof value === "number" && Number.isFinite(value) &&
    value >= least && value <= most && (!whole || Number.isInteger(value));
  if (fits) return value;
  const span = most < Infinity
    ? ` from ${least} to ${most}`
    : least > -Infinity
    ? ` of at least ${least}`
    : "";
  throw new ParityError(
    "invalid_option",
    `${name} must be a ${whole ? "whole " : ""}number${span}, but it is ${quote(value)}.`,
    { name: optionsNamed(name) },
  );
}
