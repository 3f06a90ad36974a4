import { mixBits } from "../core/random.ts";
import type { Buckets, Codes } from "../trials/codes.ts";
import { wordPairs } from "./word_pairs.ts";

/** Two texts are near-duplicates when they share this much of their word pairs (Jaccard). */
const SIMILAR = 0.7;
const [BANDS, HASHES_PER_BAND] = [12, 3];
/** Each text meets this many others per band and group, which keeps the work linear. */
const MOST_MET = 6;

/**
 * For each text, one like it in another group, if MinHash banding finds one: it misses under 1% of
 * pairs at the threshold.
 */
export function nearDuplicates(
  texts: readonly string[],
  groups: Codes,
): Map<number, { other: number; similarity: number }> {
  const pairs = wordPairs(texts);
  const found = new Map<number, { other: number; similarity: number }>();
  // A chained hash table: the latest text of each slot and group, and for each text the one before.
  const slots = 2 ** Math.ceil(Math.log2(texts.length + 1));
  const [latest, before] = [new Int32Array(slots * groups.count), new Int32Array(texts.length)];
  for (let band = 0; band < BANDS; band++) {
    const keys = bandKeys(pairs, band);
    const placeOf = (t: number, group: number): number =>
      (keys[t] & (slots - 1)) * groups.count + group;
    latest.fill(-1);
    for (let t = 0; t < texts.length; t++) {
      if (pairs.starts[t] === pairs.starts[t + 1]) continue;
      for (let group = 0; group < groups.count; group++) {
        let other = group === groups.codes[t] ? -1 : latest[placeOf(t, group)];
        for (let met = 0; other >= 0 && met < MOST_MET; met++, other = before[other]) {
          const similarity = keys[other] === keys[t] ? jaccard(pairs, t, other) : 0;
          if (similarity >= SIMILAR && similarity > (found.get(t)?.similarity ?? 0)) {
            found.set(t, { other, similarity });
          }
        }
      }
      before[t] = latest[placeOf(t, groups.codes[t])];
      latest[placeOf(t, groups.codes[t])] = t;
    }
  }
  return found;
}

function bandKeys({ items, starts }: Buckets, band: number): Int32Array {
  const keys = new Int32Array(starts.length - 1);
  const salts = Int32Array.from(
    { length: HASHES_PER_BAND },
    (_, h) => mixBits(1 + band * HASHES_PER_BAND + h),
  );
  for (let t = 0; t < keys.length; t++) {
    for (let h = 0; h < HASHES_PER_BAND; h++) {
      let least = 2 ** 31 - 1;
      // The pairs are well mixed already, so one multiplication reorders them.
      for (let at = starts[t]; at < starts[t + 1]; at++) {
        least = Math.min(least, Math.imul(items[at] ^ salts[h], 0x9e3779b1));
      }
      keys[t] = mixBits(Math.imul(keys[t], 31) + least);
    }
  }
  return keys;
}

function jaccard({ items, starts }: Buckets, a: number, b: number): number {
  let [i, j, shared] = [starts[a], starts[b], 0];
  while (i < starts[a + 1] && j < starts[b + 1]) {
    const order = items[i] - items[j];
    if (order === 0) shared++;
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return shared / (starts[a + 1] - starts[a] + starts[b + 1] - starts[b] - shared);
}
