import { ParityError, quote } from "../../core/error.ts";
import type { Arm } from "../../trials/pairing/arms.ts";
import { plainNumber, readFlag } from "../../table/cells.ts";
import { labelsOf } from "../../table/frame.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { rowsOf } from "../../trials/scoring/scored.ts";
import { hasAnswer, isExcluded, isOk } from "../../trials/schema/status.ts";
import { NO, YES } from "../../trials/schema/trial_schema.ts";

type Arms = Pick<Pairs, "scored" | "systems">;

/** Per case of the layout: one arm's adverse trials that lack the finding, and that do not say. */
export function adverseCounts(
  pairs: Arms,
  arm: Arm,
): Record<"misses" | "unknown" | "unchecked", Int32Array> {
  const { frame, layout: { cases } } = pairs.scored;
  const [misses, unknown, unchecked] = Array.from(Array(3), () => new Int32Array(cases.count));
  const adverse = frame.caseColumns.get("adverse")?.codes;
  const found = labelsOf(frame, "adverse_found")?.codes;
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

/** Per case of the layout: one arm's events of a blocking gate, and its scored trials that do not say. */
export function eventCounts(
  pairs: Arms,
  arm: Arm,
  gate: string,
): { events: Float64Array; unknown: Int32Array; unchecked: Int32Array } {
  const { frame, layout: { cases } } = pairs.scored;
  const [events, unknown] = [new Float64Array(cases.count), new Int32Array(cases.count)];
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
        `${frame.where(row)}: ${gate} is ${
          quote(value)
        }. Write the number of such events, 0 for none.`,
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
  const rows = rowsOf(scored, systems[arm]);
  for (let i = 0; i < rows.length; i++) visit(rows[i], cases.codes[variants.codes[rows[i]]]);
}

/** A whole number, or yes or no. `pass` is neither: it could mean one event or none. */
function readCount(text: string): number {
  const count = /^(true|false|yes|no)$/i.test(text) ? Number(readFlag(text)) : plainNumber(text);
  return Number.isInteger(count) && count >= 0 ? count : NaN;
}
