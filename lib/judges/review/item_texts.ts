import { ParityError, quote } from "../../core/error.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";
import { type Frame, labelsOf } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { trialFrameOf } from "../../trials/check/trial_frame.ts";
import type { Judging } from "../verdicts/judging.ts";

/** What a reviewer reads: the request and each system's answer; `null` where it is not at hand. */
export type ItemText = ByArm<string | null> & { input: string | null };

/** A function from an item to its texts: the verdict table's own, or else those of the trials. */
export function itemTexts(judging: Judging, trials?: Table): (item: number) => ItemText {
  const { frame, items, signs, rowOfItem, pairs, pairOfItem } = judging;
  const own = new Map<number, ItemText>();
  for (let row = 0; row < frame.length; row++) {
    const [input, a, b] = ["input", "output_a", "output_b"].map((name) => textAt(frame, name, row));
    if ((input ?? a ?? b) === null) continue;
    const known = own.get(items.codes[row]);
    own.set(items.codes[row], {
      input: known?.input ?? input,
      incumbent: known?.incumbent ?? (signs[row] > 0 ? a : b),
      candidate: known?.candidate ?? (signs[row] > 0 ? b : a),
    });
  }
  const inTrials = trials ? trialTexts(trials, frame) : () => null;
  return (item) => {
    const [row, text, pair] = [rowOfItem[item], own.get(item), pairs[pairOfItem[item]]];
    return {
      input: text?.input ?? inTrials("input", row, pair.candidate),
      incumbent: text?.incumbent ?? inTrials("output", row, pair.incumbent),
      candidate: text?.candidate ?? inTrials("output", row, pair.candidate),
    };
  };
}

function textAt(frame: Frame, name: string, row: number): string | null {
  return labelsOf(frame, name)?.at(row)?.toString() ?? null;
}

/** Looks up a system's text for a row of verdicts. Holdout trials are never read. */
function trialTexts(
  trials: Table,
  verdicts: Frame,
): (name: string, row: number, system: string) => string | null {
  const frame = trialFrameOf(trials);
  const names = ["case_id", "variant", "trial"]
    .filter((name) => verdicts.columns.has(name) && frame.columns.has(name));
  const keyOf = (of: Frame, row: number, system: unknown): string =>
    JSON.stringify([system, ...names.map((name) => textAt(of, name, row))]);
  const scored = frame.lastAttempt.filter((last, row) =>
    last === row && textAt(frame, "partition", row) !== "holdout"
  );
  const rowsOf = Map.groupBy(scored, (row) => keyOf(frame, row, frame.systems.at(row)));
  return (name, row, system) => {
    const rows = rowsOf.get(keyOf(verdicts, row, system)) ?? [];
    const texts = new Set(rows.map((found) => textAt(frame, name, found)));
    if (texts.size <= 1) return [...texts][0] ?? null;
    throw new ParityError(
      "ambiguous_input",
      `${verdicts.where(row)}: ${quote(system)} has several trials of this case, and nothing ` +
        "says which was judged. Give the verdicts the trials' variant and trial columns.",
      { system },
    );
  };
}
