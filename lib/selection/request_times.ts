import { listOf, ParityError, quote } from "../core/error.ts";
import { duration } from "../core/format.ts";
import { plainNumber } from "../trials/cells.ts";
import type { Labels } from "../trials/columns.ts";
import type { Frame } from "../trials/frame.ts";

const MILLISECONDS = new Map([["s", 1000], ["ms", 1], ["us", 1e-3], ["ns", 1e-6]]);
const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$/i;

/** Unix times from 2001 to 2286, in milliseconds. A number fits them in one unit at most. */
const UNIX_TIMES = [1e12, 1e13];

/** Each row's time in milliseconds, from ISO 8601 text, Unix times or offsets from a start. */
export function requestTimes(
  frame: Frame,
  column: Labels,
  { timeUnit }: { timeUnit?: string },
): { times: Float64Array; warnings: string[] } {
  if (timeUnit !== undefined && !MILLISECONDS.has(timeUnit)) {
    throw new ParityError(
      `--time-unit is ${quote(timeUnit)}. Write one of ${listOf([...MILLISECONDS.keys()])}.`,
    );
  }
  const first = plainNumber(`${column.at(0)}`);
  const isNumeric = !Number.isNaN(first);
  const isUnix = (time: number): boolean => time >= UNIX_TIMES[0] && time < UNIX_TIMES[1];
  const unixUnit = [...MILLISECONDS.values()].find((unit) => isUnix(first * unit));
  const unit = MILLISECONDS.get(timeUnit!) ?? unixUnit;
  const values = column.values.map((value) =>
    isNumeric ? plainNumber(`${value}`) * (unit ?? 1) : isoTime(`${value}`)
  );
  const isAssumed = isNumeric && unit === undefined;

  let [earliest, latest] = [Infinity, -Infinity];
  const times = Float64Array.from(column.codes, (code, row) => {
    const time = values[code];
    const wayOut = Number.isNaN(time) || (unixUnit && !timeUnit && !isUnix(time))
      ? "Write every time alike: as 2026-10-15T09:30:00Z, or as a number in one unit."
      : isAssumed && !Number.isInteger(time) && "Say its unit with --time-unit s or ms.";
    if (wayOut) {
      throw new ParityError(
        `${frame.where(row)}: timestamp is ${quote(column.at(row))}. ${wayOut}`,
      );
    }
    [earliest, latest] = [Math.min(earliest, time), Math.max(latest, time)];
    return time;
  });
  const warning = "The timestamps are read as milliseconds, so the log spans " +
    `${duration(latest - earliest)}. If they are seconds, say --time-unit s.`;
  return { times, warnings: isAssumed ? [warning] : [] };
}

/** A time with no zone is read as UTC, so that every machine gets the same gaps. */
function isoTime(text: string): number {
  const [, day, time, zone = "Z"] = text.match(ISO_TIME) ?? [];
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).slice(-2) || "00"}` : "Z";
  return day === undefined ? NaN : Date.parse(`${day}T${time}${offset}`);
}
