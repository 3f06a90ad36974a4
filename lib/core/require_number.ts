import { ParityError, quote } from "./error.ts";

/** What a numeric setting may be. Both ends are allowed. */
export interface NumberRule {
  least?: number;
  most?: number;
  whole?: boolean;
}

/** Returns `value` if it is a finite number within the rule; otherwise names the rule. */
export function requireNumber(name: string, value: unknown, rule: NumberRule = {}): number {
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
    { name },
  );
}
