import { hashText, mixBits } from "../core/random.ts";

/** Two texts are near-duplicates when they share this much of their word pairs (Jaccard). */
const SIMILAR = 0.7;
const [BANDS, HASHES_PER_BAND] = [12, 3];
/** Each text is compared with this many others per band, which keeps the work linear. */
const KEPT_PER_BUCKET = 4;
/** Scripts without spaces count each character as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu;

/**
 * For each text, one like it in another group, if MinHash banding finds one: it misses under 1% of
 * pairs at the threshold. Wording that many texts share, such as a template, is ignored.
 */
export function nearDuplicates(
  texts: readonly string[],
  groupOf: ArrayLike<number>,
): Map<number, { other: number; similarity: number }> {
  const shingles = withoutBoilerplate(texts.map(wordPairs));
  const groups = [...new Set(Array.from(groupOf))];
  const found = new Map<number, { other: number; similarity: number }>();
  for (let band = 0; band < BANDS; band++) {
    const keys = shingles.map((pairs) => bandKey(pairs, band));
    const buckets = groups.map(() => new Map<number, number[]>());
    keys.forEach((key, i) => {
      const own = buckets[groups.indexOf(groupOf[i])];
      const kept = own.get(key);
      if (!kept) own.set(key, [i]);
      else if (kept.length < KEPT_PER_BUCKET) kept.push(i);
    });
    keys.forEach((key, i) => {
      if (found.has(i) || shingles[i].length === 0) return;
      for (let g = 0; g < groups.length; g++) {
        for (const other of groups[g] === groupOf[i] ? [] : buckets[g].get(key) ?? []) {
          const similarity = jaccard(shingles[i], shingles[other]);
          if (similarity >= (found.get(i)?.similarity ?? SIMILAR)) {
            found.set(i, { other, similarity });
          }
        }
      }
    });
  }
  return found;
}

/** The sorted, distinct hashes of a text's neighbouring words. */
function wordPairs(text: string): Uint32Array {
  const words = text.match(WORD) ?? [];
  const pairs = new Uint32Array(words.length);
  for (let i = 0, before = 1; i < words.length; i++) {
    const word = hashText(words[i]);
    pairs[i] = mixBits(Math.imul(before, 31) + word);
    before = word;
  }
  pairs.sort();
  return keepOnly(pairs, (i) => pairs[i] !== pairs[i + 1]);
}

function withoutBoilerplate(shingles: Uint32Array[]): Uint32Array[] {
  const MASK = 2 ** 22 - 1;
  const uses = new Uint32Array(MASK + 1);
  for (const pairs of shingles) for (let i = 0; i < pairs.length; i++) uses[pairs[i] & MASK]++;
  const common = Math.max(20, shingles.length / 5);
  return shingles.map((pairs) => keepOnly(pairs, (i) => uses[pairs[i] & MASK] <= common));
}

/** Filters in place: a typed array's own `filter` would take most of the audit's time. */
function keepOnly(pairs: Uint32Array, isKept: (i: number) => boolean): Uint32Array {
  let kept = 0;
  for (let i = 0; i < pairs.length; i++) if (isKept(i)) pairs[kept++] = pairs[i];
  return kept === pairs.length ? pairs : pairs.subarray(0, kept);
}

function bandKey(pairs: Uint32Array, band: number): number {
  let key = 0;
  for (let h = 0; h < HASHES_PER_BAND; h++) {
    const salt = mixBits(1 + band * HASHES_PER_BAND + h);
    let least = 2 ** 31 - 1;
    for (let i = 0; i < pairs.length; i++) {
      // The pairs are well mixed already, so one multiplication reorders them.
      const hash = Math.imul(pairs[i] ^ salt, 0x9e3779b1);
      if (hash < least) least = hash;
    }
    key = mixBits(Math.imul(key, 31) + least);
  }
  return key >> 2; // a small integer is a quicker key
}

function jaccard(a: Uint32Array, b: Uint32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] < b[j]) i++;
    else if (a[i] > b[j]) j++;
    else [shared, i, j] = [shared + 1, i + 1, j + 1];
  }
  return shared / (a.length + b.length - shared);
}
