import { byText } from "../../core/order.ts";
import { firstItems } from "../../table/codes.ts";
import type { Labels } from "../../table/columns.ts";
import { labelColumn } from "../../table/frame.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { toScoreDifference } from "../../trials/scoring/scale.ts";
import { ownSlices } from "../patterns/slices.ts";

/** The value of a column on which the candidate does worst. It was picked after looking. */
export interface Slice {
  column: string;
  value: string;
  cases: number;
  /** In score units. */
  difference: number;
  /** How many slices it is the worst of. */
  slices: number;
}

const FEWEST_CASES = 5;

/**
 * The worst slice by bank, condition, request type, adverse or wording; `null` if there is none.
 */
export function worstSlice(pairs: Pairs): Slice | null {
  const { frame, layout, scale } = pairs.scored;
  const slices = ownSlices(pairs.scored)
    .flatMap((column) => sliceDifferences(column, (c) => pairs.difference[c]));
  const wording = labelColumn(frame, "variant");
  if (wording) {
    const { incumbent, candidate } = pairs.tallies;
    const difference = (v: number): number =>
      candidate.sum[v] / candidate.scored[v] - incumbent.sum[v] / incumbent.scored[v];
    slices.push(...sliceDifferences(wording.pick(firstItems(layout.variants)), difference));
  }
  const [worst] = slices.sort((a, b) =>
    Math.round(1e12 * (a.difference - b.difference)) ||
    byText(a.column + a.value, b.column + b.value)
  );
  if (!worst) return null;
  return {
    ...worst,
    difference: toScoreDifference(worst.difference, scale) + 0,
    slices: slices.length,
  };
}

function sliceDifferences(
  labels: Labels,
  differenceOf: (item: number) => number,
): Omit<Slice, "slices">[] {
  const totals = new Float64Array(labels.count);
  const counts = new Int32Array(labels.count);
  for (let item = 0; item < labels.length; item++) {
    const difference = differenceOf(item);
    if (Number.isNaN(difference)) continue;
    totals[labels.codes[item]] += difference;
    counts[labels.codes[item]]++;
  }
  if (counts.filter((count) => count > 0).length < 2) return [];
  return labels.values.flatMap((value, code) =>
    value === null || counts[code] < FEWEST_CASES ? [] : [{
      column: labels.name,
      value: String(value),
      cases: counts[code],
      difference: totals[code] / counts[code],
    }]
  );
}
