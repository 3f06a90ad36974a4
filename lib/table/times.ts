import { plainNumber } from "./cells.ts";

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$/i;

/**
 * A timestamp as a number: ISO 8601 in milliseconds, a number as it stands, and NaN for the rest.
 * A time with no zone is read as UTC, so that every machine gets the same gaps.
 */
export function parseTime(text: string): number {
  const [, day, time = "00:00", zone = "Z"] = text.match(ISO_TIME) ?? [];
  if (day === undefined) return plainNumber(text);
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).slice(-2) || "00"}` : "Z";
  return Date.parse(`${day}T${time}${offset}`);
}
