import { plainNumber } from "../../table/cells.ts";
import { asText, parsedJson } from "../plan/json_text.ts";
import { filled } from "../plan/template.ts";

const LIMITS = ["at_least", "at_most"];

/** A check's arguments with a case's values in place of each `{{column}}`. */
export function filledArguments(wanted: unknown, fields: Record<string, string>): unknown {
  return JSON.parse(
    JSON.stringify(wanted),
    (_, value) => typeof value === "string" ? filled(value, fields) : value,
  );
}

/** Whether each `at_least` and `at_most` in them is a number. */
export function hasNumericLimits(wanted: unknown): boolean {
  if (!isObject(wanted)) return true;
  return Object.values(wanted)
    .every(isLimit(wanted) ? (end) => !Number.isNaN(toNumber(end)) : hasNumericLimits);
}

/**
 * Whether a call's arguments have the wanted ones. An object may have more keys, and a list must
 * match item by item. A column's values are text, so text equals the number or JSON that it spells.
 */
export function hasArguments(given: unknown, wanted: unknown): boolean {
  if (given === undefined) return false;
  if (isLimit(wanted)) {
    const { at_least = -Number.MAX_VALUE, at_most = Number.MAX_VALUE } = wanted;
    return toNumber(at_least) <= toNumber(given) && toNumber(given) <= toNumber(at_most);
  }
  if (isObject(wanted)) {
    const isAlike = !Array.isArray(wanted) ||
      (Array.isArray(given) && given.length === wanted.length);
    return isAlike && isObject(given) &&
      Object.entries(wanted).every(([key, value]) => hasArguments(given[key], value));
  }
  if (isObject(given)) {
    const spelled = parsedJson(asText(wanted));
    return isObject(spelled) && hasArguments(given, spelled);
  }
  return typeof given === "number" || typeof wanted === "number"
    ? toNumber(given) === toNumber(wanted)
    : asText(given) === asText(wanted);
}

/**
 * Whether a call has the ids, amounts and single words of a logged one. Text with a space in it can
 * be worded in many ways, so it only has to be there.
 */
export function hasLoggedValues(given: unknown, logged: unknown): boolean {
  if (logged === undefined || logged === null) return true;
  if (isObject(logged)) {
    const isAlike = !Array.isArray(logged) ||
      (Array.isArray(given) && given.length === logged.length);
    return isAlike &&
      Object.entries(logged).every(([key, value]) => hasLoggedValues(Object(given)[key], value));
  }
  return /\s/.test(asText(logged)) ? typeof given === "string" : hasArguments(given, logged);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function isLimit(value: unknown): value is Record<string, unknown> {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => LIMITS.includes(key));
}

function toNumber(value: unknown): number {
  return plainNumber(asText(value));
}
