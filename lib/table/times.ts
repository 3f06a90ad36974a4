import { plainNumber } from "./cells.ts";

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$/i;

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/**
 * A day as YYYY-MM-DD, from any usual spelling that has one reading: `2026/10/15`, `15.10.2026`,
 * `Oct 15, 2026`, or a timestamp. `undefined` for the rest, such as `01/02/2026`.
 */
export function parseDay(text: string): string | undefined {
  const parts = text.trim().toLowerCase().replace(/[t ]\d\d?:\d\d.*$/, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3").replace(/(?<=\d)(st|nd|rd|th)\b/, "")
    .split(/[\s,./-]+/);
  const year = parts.find((part) => /^\d{4}$/.test(part));
  if (parts.length !== 3 || year === undefined || parts[1] === year) return undefined;
  const [a, b] = parts.filter((part) => part !== year);
  const orders = parts[0] === year ? [[a, b]] : [[a, b], [b, a]];
  const days = new Set(orders.flatMap(([month, day]) => {
    const number = MONTHS.indexOf(month.slice(0, 3)) + 1 || month;
    const iso = [year, number, day].map((part) => `${part}`.padStart(2, "0")).join("-");
    return new Date(parseTime(iso)).toJSON()?.startsWith(iso) ? iso : [];
  }));
  return days.size === 1 ? [...days][0] : undefined;
}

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
