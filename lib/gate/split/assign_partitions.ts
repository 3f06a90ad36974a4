import { DisjointSets } from "../../core/disjoint_sets.ts";
import { type Codes, firstItems } from "../../table/codes.ts";
import { fingerprint } from "../../study/ledger/fingerprints.ts";

/** What is known of each row of a case table before a split. */
export interface Unsplit {
  families: Codes & { values: string[] };
  strata: Codes & { values: string[] };
  /** Rows whose inputs are alike share a code; 0 is blank. */
  inputs: Codes | undefined;
  /** The partition's place, from 1; 0 where there is none yet. */
  partitions: Int32Array;
}

/**
 * Gives every row a partition. A row that has one keeps it, and brings its family along. The other
 * families go, in a seeded order, to whichever partition of their stratum is furthest below its
 * share. The order of the rows does not matter.
 */
export function assignPartitions(
  rows: Unsplit,
  shares: readonly number[],
  seed: number,
): Int32Array {
  const { families, strata, partitions } = rows;
  const ofFamily = new Int32Array(families.count);
  partitions.forEach((code, row) => ofFamily[families.codes[row]] ||= code);

  // A unit is a set of families that like inputs tie together. It is placed by its lowest draw.
  const unitOf = linkedFamilies(rows);
  const draws = Float64Array.from(families.values, (name) => fingerprint(`${seed} ${name}`, 0));
  const firstRows = firstItems(families);
  const stratumOf = firstRows.map((row) => strata.codes[row]);
  families.codes.forEach((family, row) => {
    if (strata.values[strata.codes[row]] < strata.values[stratumOf[family]]) {
      stratumOf[family] = strata.codes[row];
    }
  });
  const order = firstRows.map((_, family) => family).sort((a, b) => draws[a] - draws[b]);
  const [ofUnit, isLed] = [new Int32Array(families.count), new Uint8Array(families.count)];
  for (const family of order) ofUnit[unitOf[family]] ||= ofFamily[family];
  const leaders = order.filter((family) => !isLed[unitOf[family]] && (isLed[unitOf[family]] = 1));

  const wanted = strata.values.map(() => shares.map(() => 0));
  for (const family of leaders) {
    shares.forEach((share, i) =>
      wanted[stratumOf[family]][i] += share - Number(ofUnit[unitOf[family]] === i + 1)
    );
  }
  for (const family of leaders) {
    if (ofUnit[unitOf[family]] !== 0) continue;
    const own = wanted[stratumOf[family]];
    const neediest = own.lastIndexOf(Math.max(...own));
    own[neediest]--;
    ofUnit[unitOf[family]] = neediest + 1;
  }
  return families.codes.map((family) => ofFamily[family] || ofUnit[unitOf[family]]);
}

/** For each family, one of those that like inputs tie it to. */
function linkedFamilies({ families, inputs }: Unsplit): Int32Array {
  const sets = new DisjointSets(families.count);
  const firstWith = inputs && firstItems(inputs);
  inputs?.codes.forEach((input, row) => {
    if (input !== 0) sets.join(families.codes[row], families.codes[firstWith![input]]);
  });
  return new Int32Array(families.count).map((_, family) => sets.find(family));
}
