import { ParityError, quote } from "../core/error.ts";
import { hashText } from "../core/random.ts";
import type { ByArm } from "../trials/arms.ts";
import { labelsOf } from "../trials/frame.ts";
import { caseId, rowsOf, type Scored } from "../trials/scored.ts";
import { timeOf } from "../trials/times.ts";

/** When each case of the layout started in either arm; `undefined` without timestamps. */
export function startTimes(scored: Scored, systems: ByArm<string>): Float64Array | undefined {
  const { frame, layout: { variants, cases } } = scored;
  const stamps = labelsOf(frame, "timestamp");
  if (!stamps || stamps.count === 1) return undefined;
  const times = stamps.values.map((stamp) => timeOf(`${stamp}`));
  const starts = new Float64Array(cases.count).fill(Infinity);
  for (const system of Object.values(systems)) {
    for (const row of rowsOf(scored, system)) {
      const [time, c] = [times[stamps.codes[row]], cases.codes[variants.codes[row]]];
      if (Number.isNaN(time)) {
        throw new ParityError(
          `${frame.where(row)}: timestamp is ${
            quote(stamps.at(row) ?? "")
          }. The production test takes ` +
            "requests by start time: write 2027-01-31T09:30:00Z, or a number, on every row.",
        );
      }
      starts[c] = Math.min(starts[c], time);
    }
  }
  return starts;
}

/**
 * One case for each family, its first, in order of start. A later case of the same family is left
 * out, so that a growing log only ever adds to the sequence. Ties fall in a seeded shuffle, never
 * in file order.
 */
export function inStartOrder(
  scored: Scored,
  cases: Iterable<number>,
  starts: Float64Array | undefined,
): number[] {
  const draw = new Uint32Array(scored.layout.cases.count);
  const ordered = [...cases];
  for (const c of ordered) draw[c] = hashText(caseId(scored, c));
  ordered.sort((a, b) => (starts ? starts[a] - starts[b] : 0) || draw[a] - draw[b]);
  const { codes, count } = scored.layout.families;
  const isSeen = new Uint8Array(count);
  return ordered.filter((c) => !isSeen[codes[c]] && (isSeen[codes[c]] = 1));
}
