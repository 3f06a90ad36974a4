import { quantileInPlace } from "../../stats/descriptive.ts";
import { bucket } from "../../table/codes.ts";
import { rowsOf, type Scored } from "./scored.ts";
import { perCase, tallyOf } from "./tally.ts";

/** The quality of each case's median trial for one system; NaN where it has no scored trial. */
export function caseMedians(scored: Scored, system: string): Float64Array {
  const { quality, frame: { lastAttempt }, layout: { variants, cases } } = scored;
  const medians = new Float64Array(cases.count);

  if (scored.isPassFail) {
    const tally = tallyOf(scored, system);
    const trials = perCase(tally.scored, scored);
    for (let v = 0; v < variants.count; v++) medians[cases.codes[v]] += tally.sum[v];
    for (let c = 0; c < cases.count; c++) {
      medians[c] = trials[c] === 0 ? NaN : (Math.sign(2 * medians[c] - trials[c]) + 1) / 2;
    }
    return medians;
  }

  const rows = rowsOf(scored, system);
  const caseOf = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const isScored = lastAttempt[rows[i]] === rows[i] && !Number.isNaN(quality[rows[i]]);
    caseOf[i] = isScored ? cases.codes[variants.codes[rows[i]]] : -1;
  }
  const { items, starts } = bucket({ codes: caseOf, count: cases.count });
  const values = new Float64Array(items.length);
  for (let i = 0; i < items.length; i++) values[i] = quality[rows[items[i]]];
  for (let c = 0; c < cases.count; c++) {
    medians[c] = starts[c + 1] - starts[c] === 1
      ? values[starts[c]]
      : quantileInPlace(values.subarray(starts[c], starts[c + 1]), 0.5);
  }
  return medians;
}
