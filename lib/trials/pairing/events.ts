/** Events that no score makes up for: those of a blocking gate, and missed adverse findings. */

import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import type { ColumnChoice } from "../../table/build/frame_builder.ts";
import { plainNumber, readFlag } from "../../table/cells.ts";
import { type Column, Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { columnName } from "../../table/header.ts";
import { hasAnswer, isExcluded, isOk } from "../schema/status.ts";
import { NO, YES } from "../schema/trial_schema.ts";
import { systemRows } from "../scoring/scored.ts";
import type { Arm } from "./arms.ts";
import type { Pairs } from "./pairs.ts";

/** Columns whose names say that they count blocking events. The runner lists its own. */
const EVENT_NAMES =
  /^(?!no_|not_)(\w+_)?(violations?|leaks?|disclosures?|unauthori[sz]ed|unsafe|forbidden|breach(es)?|blocking|severe)(?!\w*_(ok|pass|passed|free|score|rate|gates)$)(_\w+)?$/;

/** What a command must read to find them. */
export const EVENT_COLUMNS: ColumnChoice = [EVENT_NAMES, "blocking_gates", "adverse_found"];

/** The columns of blocking events: those that are named, or else those that look like it. */
export function eventColumns({ columns }: Frame, named?: readonly string[]): string[] {
  if (named) {
    const names = named.map(columnName).filter((name) => name !== "none");
    const unknown = names.find((name) => !columns.has(name));
    if (unknown === undefined) return names;
    throw new ParityError(
      "unknown_name",
      `${option("blocking")} names ${quote(unknown)}, but the results have no such column.`,
      { name: unknown },
    );
  }
  const listed = [...new Set(columns.get("blocking_gates"))]
    .flatMap((cell) => `${cell ?? ""}`.split(",").map(columnName));
  const holdsCounts = (column: Column): boolean =>
    column instanceof Labels &&
    column.values.every((value) => value === null || readCount(`${value}`) >= 0);
  return [...columns.values()]
    .filter(({ name }) => listed.includes(name) || EVENT_NAMES.test(name))
    .filter(holdsCounts).map(({ name }) => name);
}

type Arms = Pick<Pairs, "scored" | "systems">;

/** Per case of the layout: one arm's adverse trials that lack the finding, and that do not say. */
export function adverseCounts(
  pairs: Arms,
  arm: Arm,
): Record<"misses" | "unknown" | "unchecked", Int32Array> {
  const { frame, layout: { cases } } = pairs.scored;
  const [misses, unknown, unchecked] = Array.from(Array(3), () => new Int32Array(cases.count));
  const adverse = frame.caseColumns.get("adverse")?.codes;
  const found = labelColumn(frame, "adverse_found")?.codes;
  if (adverse) {
    eachRow(pairs, arm, (row, c) => {
      const status = frame.status[row];
      if (adverse[frame.cases.codes[row]] !== YES || !hasAnswer(status)) return;
      // An empty, refused or broken output delivers no finding, whatever the column says.
      if (found?.[row] === NO || !(isOk(status) || isExcluded(status))) misses[c]++;
      else if (found?.[row] !== YES && frame.lastAttempt[row] === row) {
        (isOk(status) ? unknown : unchecked)[c]++;
      }
    });
  }
  return { misses, unknown, unchecked };
}

/**
 * Per case of the layout: one arm's events of a blocking gate, and its scored trials that do not
 * say.
 */
export function eventCounts(
  pairs: Arms,
  arm: Arm,
  gate: string,
): { events: Float64Array; unknown: Int32Array; unchecked: Int32Array } {
  const { frame, layout: { cases } } = pairs.scored;
  const events = new Float64Array(cases.count);
  const unknown = new Int32Array(cases.count);
  const unchecked = new Int32Array(cases.count);
  const column = frame.columns.get(gate);
  const countOf = new Map<unknown, number>();
  eachRow(pairs, arm, (row, c) => {
    const value = column?.at(row) ?? null;
    if (value === null) {
      const isDue = hasAnswer(frame.status[row]) && frame.lastAttempt[row] === row;
      return void ((isExcluded(frame.status[row]) ? unchecked : unknown)[c] += Number(isDue));
    }
    if (!countOf.has(value)) countOf.set(value, readCount(`${value}`));
    if (Number.isNaN(countOf.get(value))) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: ${gate} is ${quote(value)}. Write the number of such ` +
          "events, 0 for none.",
        { gate },
      );
    }
    events[c] += countOf.get(value)!;
  });
  return { events, unknown, unchecked };
}

function eachRow(
  { scored, systems }: Arms,
  arm: Arm,
  visit: (row: number, c: number) => void,
): void {
  const { variants, cases } = scored.layout;
  const rows = systemRows(scored, systems[arm]);
  for (let i = 0; i < rows.length; i++) visit(rows[i], cases.codes[variants.codes[rows[i]]]);
}

/** A whole number, or yes or no. `pass` is neither: it could mean one event or none. */
export function readCount(text: string): number {
  const count = /^(true|false|yes|no)$/i.test(text) ? Number(readFlag(text)) : plainNumber(text);
  return Number.isInteger(count) && count >= 0 ? count : NaN;
}
