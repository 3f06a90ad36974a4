/** Draws uniformly from [0, 1). Randomness is always a parameter, so every result repeats. */
export type Random = () => number;

/** A seeded generator (sfc32). Any number or text is a seed, 0 included. */
export function seededRandom(seed: number | string): Random {
  let a = 0;
  let b = hashText(String(seed));
  let c = hashText(String(seed), 1);
  let counter = 1;
  const next = (): number => {
    const output = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + output) | 0;
    return (output >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 15; i++) next(); // lets similar seeds drift apart
  return next;
}

/** A quick 32-bit hash (FNV-1a with a final mix). Not for secrets or custody. */
export function hashText(text: string, salt = 0): number {
  let hash = 0x811c9dc5 ^ salt;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return mixBits(hash);
}

/** Spreads the bits of a 32-bit integer, one to one. */
export function mixBits(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** A copy of `items` in random order (Fisher-Yates). */
export function shuffled<T>(items: Iterable<T>, random: Random): T[] {
  const copy = [...items];
  for (let i = copy.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [copy[i], copy[j]] = [copy[j], copy[i]];
  }
  return copy;
}

/** One standard normal draw (Box-Muller). */
export function randomNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
