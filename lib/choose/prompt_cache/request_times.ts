import { listOf, ParityError, quote } from "../../core/error.ts";
import { duration } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { plainNumber } from "../../table/cells.ts";
import type { Labels } from "../../table/columns.ts";
import type { Frame } from "../../table/frame.ts";
import { timeOf } from "../../table/times.ts";

const MILLISECONDS = new Map([["s", 1000], ["ms", 1], ["us", 1e-3], ["ns", 1e-6]]);

/** Unix times from 2001 to 2286, in milliseconds. A number fits them in one unit at most. */
const UNIX_TIMES = [1e12, 1e13];

/** Each row's time in milliseconds, from ISO 8601 text, Unix times or offsets from a start. */
export function requestTimes(
  frame: Frame,
  column: Labels,
  { timeUnit }: { timeUnit?: string },
): { times: Float64Array; warnings: Notice[] } {
  if (timeUnit !== undefined && !MILLISECONDS.has(timeUnit)) {
    throw new ParityError(
      "invalid_option",
      `${option("timeUnit")} is ${quote(timeUnit)}. Write one of ${
        listOf([...MILLISECONDS.keys()])
      }.`,
      { timeUnit },
    );
  }
  const first = plainNumber(`${column.at(0)}`);
  const isNumeric = !Number.isNaN(first);
  const isUnix = (time: number): boolean => time >= UNIX_TIMES[0] && time < UNIX_TIMES[1];
  const unixUnit = [...MILLISECONDS.values()].find((unit) => isUnix(first * unit));
  const unit = MILLISECONDS.get(timeUnit!) ?? unixUnit;
  // A day with no time would put all its requests at one instant.
  const clockTime = (text: string): number => text.includes(":") ? timeOf(text) : NaN;
  const values = column.values.map((value) =>
    isNumeric ? plainNumber(`${value}`) * (unit ?? 1) : clockTime(`${value}`)
  );
  const isAssumed = isNumeric && unit === undefined;

  let [earliest, latest] = [Infinity, -Infinity];
  const times = Float64Array.from(column.codes, (code, row) => {
    const time = values[code];
    const wayOut = Number.isNaN(time) || (unixUnit && !timeUnit && !isUnix(time))
      ? "Write every time alike: as 2026-10-15T09:30:00Z, or as a number in one unit."
      : isAssumed && !Number.isInteger(time) &&
        `Say its unit with ${option("timeUnit", "s")} or ms.`;
    if (wayOut) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: timestamp is ${quote(column.at(row))}. ${wayOut}`,
      );
    }
    [earliest, latest] = [Math.min(earliest, time), Math.max(latest, time)];
    return time;
  });
  const warning = notice(
    "assumed_time_unit",
    "The timestamps are read as milliseconds, so the log spans " +
      `${duration(latest - earliest)}. If they are seconds, say ${option("timeUnit", "s")}.`,
  );
  return { times, warnings: isAssumed ? [warning] : [] };
}
