/**
 * The smallest hashes of a set, in order: enough to tell how much two sets overlap (Broder, 1997).
 */
export type CaseSample = number[];

const SAMPLE_SIZE = 256;

/** Two runs are on the same cases if at most this share of them, or one, is in only one run. */
const MOST_UNSHARED = 0.05;

/** The sample of some hashes, which may repeat. */
export function sampleCases(hashes: Uint32Array): CaseSample {
  let kept = new Set<number>();
  let cutoff = Infinity;
  const lowest = (): number[] => [...kept].sort((a, b) => a - b).slice(0, SAMPLE_SIZE);
  for (let i = 0; i < hashes.length; i++) {
    const hash = hashes[i];
    if (hash >= cutoff || kept.add(hash).size < 2 * SAMPLE_SIZE) continue;
    const sample = lowest();
    kept = new Set(sample);
    cutoff = sample.at(-1)!;
  }
  return lowest();
}

/** Whether two runs have all but a few of their cases in common. */
export function areNearlySame(a: CaseSample, b: CaseSample): boolean {
  const either = sampleCases(Uint32Array.from([...a, ...b]));
  const both = new Set(a).intersection(new Set(b));
  const unshared = either.filter((hash) => !both.has(hash)).length;
  return both.size > 0 && unshared <= Math.max(1, MOST_UNSHARED * either.length);
}
