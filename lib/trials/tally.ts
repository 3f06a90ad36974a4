import { UNSETTLED } from "./outcomes.ts";
import { rowsOf, type Scored } from "./scored.ts";
import { isOk } from "./status.ts";

/** One system's trials, added up per variant. Only a trial's last attempt counts. */
export interface Tally {
  attempted: Int32Array;
  /** Attempted and not excluded. Output failures are scored. */
  scored: Int32Array;
  outputFailures: Int32Array;
  accepted: Int32Array;
  /** Of quality, over scored trials. */
  sum: Float64Array;
  sumOfSquares: Float64Array;
  /** False when some scored trial is neither accepted nor rejected. */
  isAcceptanceKnown: boolean;
  /** The most trials that any one variant had. */
  mostRepeats: number;
}

const tallies = new WeakMap<Scored, Map<string, Tally>>();

/** Adds up one system's trials, once. */
export function tallyOf(scored: Scored, system: string): Tally {
  const bySystem = tallies.get(scored) ?? new Map<string, Tally>();
  tallies.set(scored, bySystem);
  if (!bySystem.has(system)) bySystem.set(system, addUp(scored, rowsOf(scored, system)));
  return bySystem.get(system)!;
}

function addUp(source: Scored, rows: Int32Array): Tally {
  const { quality, frame: { lastAttempt, status }, layout: { variants } } = source;
  const [attempted, scored, outputFailures, accepted] = Array.from(
    { length: 4 },
    () => new Int32Array(variants.count),
  );
  const [sum, sumOfSquares] = [new Float64Array(variants.count), new Float64Array(variants.count)];
  let [isAcceptanceKnown, mostRepeats] = [true, 0];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (lastAttempt[row] !== row) continue;
    const v = variants.codes[row];
    if (++attempted[v] > mostRepeats) mostRepeats = attempted[v];
    if (Number.isNaN(quality[row])) continue;
    scored[v]++;
    sum[v] += quality[row];
    sumOfSquares[v] += quality[row] * quality[row];
    if (!isOk(status[row])) outputFailures[v]++;
    if (source.accepted[row] === UNSETTLED) isAcceptanceKnown = false;
    else accepted[v] += source.accepted[row];
  }
  const counts = { attempted, scored, outputFailures, accepted };
  return { ...counts, sum, sumOfSquares, isAcceptanceKnown, mostRepeats };
}

/** Adds a per-variant count up to cases. */
export function perCase(perVariant: Int32Array, { layout: { cases } }: Scored): Int32Array {
  const totals = new Int32Array(cases.count);
  for (let v = 0; v < perVariant.length; v++) totals[cases.codes[v]] += perVariant[v];
  return totals;
}

/** The mean over each case's variants of a per-variant value. NaN is left out. */
export function meanPerCase(
  { layout: { cases } }: Scored,
  valueOf: (variant: number) => number,
): Float64Array {
  const [means, counts] = [new Float64Array(cases.count), new Int32Array(cases.count)];
  for (let v = 0; v < cases.codes.length; v++) {
    const value = valueOf(v);
    if (Number.isNaN(value)) continue;
    means[cases.codes[v]] += value;
    counts[cases.codes[v]]++;
  }
  for (let c = 0; c < means.length; c++) means[c] /= counts[c];
  return means;
}

/** The quality of each case for one system alone; NaN where it has no scored trial. */
export function caseQuality(scored: Scored, system: string): Float64Array {
  const tally = tallyOf(scored, system);
  return meanPerCase(scored, (v) => tally.sum[v] / tally.scored[v]);
}
