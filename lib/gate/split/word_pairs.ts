import { hashText, mixBits } from "../../core/random.ts";
import type { Buckets } from "../../table/codes.ts";

/** Scripts without spaces count each character as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu;

/** Pairs are counted in this many slots; two that share one only look commoner. */
const SLOTS = 2 ** 22;

/**
 * Each text as the sorted, distinct hashes of its neighbouring words. Wording that many texts share,
 * such as a template, is left out. All texts share one array, which keeps a million of them cheap.
 */
export function wordPairs(texts: readonly string[]): Buckets {
  const starts = new Int32Array(texts.length + 1);
  const uses = new Int32Array(SLOTS);
  let items = new Int32Array(1024);
  texts.forEach((text, t) => {
    const words = text.match(WORD) ?? [];
    const [start, end] = [starts[t], starts[t] + words.length];
    if (end > items.length) items = new Int32Array(items.buffer.transfer(8 * end));
    for (let i = 0, before = 1; i < words.length; i++) {
      const word = hashText(words[i]);
      items[start + i] = mixBits(Math.imul(before, 31) + word);
      before = word;
    }
    items.subarray(start, end).sort();
    let kept = start;
    for (let at = start; at < end; at++) {
      if (kept > start && items[at] === items[kept - 1]) continue;
      uses[(items[kept++] = items[at]) & (SLOTS - 1)]++;
    }
    starts[t + 1] = kept;
  });

  const common = Math.max(20, texts.length / 5);
  for (let t = 0, at = 0, kept = 0; t < texts.length; t++) {
    for (; at < starts[t + 1]; at++) {
      if (uses[items[at] & (SLOTS - 1)] <= common) items[kept++] = items[at];
    }
    starts[t + 1] = kept;
  }
  return { items, starts };
}
