/** Lenient readings of the values in a trace. What cannot be read is `undefined`. */

import { hashText } from "../../core/random.ts";
import { type Fields, isObject, parseJson } from "../json/lines.ts";
import type { Span } from "./span.ts";

/** Keys that name a person, a secret, one record, or a framework's own state. */
const NOT_LABEL =
  /(^|[_.])(user|email|ip|phone|key|token|secret|password|id)s?$|^(ls_|lang(graph|smith|chain|fuse)|checkpoint|user_api_key)/i;
const LONGEST_LABEL = 80;

/** Names that applications give to their users' feedback. */
const USER_FEEDBACK =
  /thumb|csat|(^|[_ .-])(rating|stars|feedback)$|^user[_ .-]?(score|rating|feedback|satisfaction|vote)/i;
const GOOD = /^(true|(thumbs.?)?up|positive|good)$/i;
const BAD = /^(false|(thumbs.?)?down|negative|bad)$/i;

/** Many exports hold JSON as text, some of them twice over. Other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{"]/.test(value)) return value;
  const parsed = parseJson(value);
  return parsed === undefined ? value : decoded(parsed);
}

/** The fields of an object, or of its JSON. */
export function fields(value: unknown): Fields {
  const object = decoded(value);
  return isObject(object) ? object : {};
}

/** The items of a list, or of its JSON. */
export function items(value: unknown): unknown[] {
  const list = decoded(value);
  return Array.isArray(list) ? list : [];
}

/** The first of these that is text or a number, as text. */
export function firstText(...values: unknown[]): string | undefined {
  const found = values.find((value) => typeof value === "string" ? value : Number.isFinite(value));
  return found === undefined ? undefined : `${found}`;
}

/** The first of these that is a number, or spells one. */
export function firstNumber(...values: unknown[]): number | undefined {
  return values.map((value) => firstText(value)?.trim() || NaN).map(Number).find(Number.isFinite);
}

/**
 * Milliseconds since 1970, from ISO 8601, which is UTC unless marked, or from a count of seconds,
 * milliseconds, microseconds or nanoseconds, which since 1973 differ in size.
 */
export function timeMs(value: unknown): number | undefined {
  const count = firstNumber(value);
  if (count !== undefined) {
    const ms = [count * 1e3, count, count / 1e3, count / 1e6].find((ms) => ms < 1e14);
    return count > 0 ? ms : undefined;
  }
  const iso = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)? ?(Z|[+-]\d\d:?\d\d)?$/;
  const [, day, time, fraction = 0, zone = "Z"] = iso.exec(`${value}`) ?? [];
  return Date.parse(`${day}T${time}${zone}`) + 1e3 * Number(fraction) || undefined;
}

/**
 * A 53-bit hash, or 0 for no text. It takes far less memory than the text, and than `sha256`, whose
 * native objects are freed too late when there are millions.
 */
export function shortHash(text = ""): number {
  return text === "" ? 0 : (hashText(text, 0x9e3779b9) >>> 11) * 2 ** 32 + hashText(text);
}

/** The conversation's id, under any of its usual names, in the first of these that has one. */
export function sessionIn(...places: Fields[]): string | undefined {
  const names = ["conversation", "session", "thread"].flatMap((of) => [`${of}_id`, `${of}Id`]);
  return firstText(...places.flatMap((place) => names.map((name) => place[name])));
}

/** An application's short metadata and its tags. A tag is a label with the value `true`. */
export function toLabels(metadata: Fields, tags?: unknown): Span["labels"] {
  const flags = items(tags).filter((tag) => typeof tag === "string" && !tag.includes(":"));
  const labels = [...Object.entries(metadata), ...flags.map((tag) => [`${tag}`, true] as const)]
    .filter(([key, value]) => !NOT_LABEL.test(key) && typeof value !== "object")
    .map(([key, value]) => [key, `${value ?? ""}`])
    .filter(([, value]) => value !== "" && value.length <= LONGEST_LABEL);
  return labels.length > 0 ? Object.fromEntries(labels) : undefined;
}

/** The scores whose names say that users gave them. */
export function userRatings(scores: readonly (readonly [unknown, unknown])[]): Span["ratings"] {
  const ratings = scores.flatMap(([name, score]) => {
    if (!USER_FEEDBACK.test(`${name}`)) return [];
    const inner = fields(score);
    const given = inner.rating ?? inner.score ?? inner.value ?? score;
    const value = GOOD.test(`${given}`) ? 1 : BAD.test(`${given}`) ? 0 : firstNumber(given);
    // A flag such as `thumbs_down` is a rating only where it is set.
    const flag = /thumbs?.?(up|down)/i.exec(`${name}`)?.[1];
    if (flag) return value ? [{ name: "thumbs", value: Number(GOOD.test(flag)) }] : [];
    return value === undefined ? [] : [{ name: `${name}`, value }];
  });
  return ratings.length > 0 ? ratings : undefined;
}
