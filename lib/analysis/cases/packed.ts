import type { Codes } from "../../table/codes.ts";

/**
 * A column in the form that a page holds: each different value once, and each item's place among
 * them as a fixed number of base-32 digits. A column with one value has no digits.
 */
export interface Packed<Value> {
  values: Value[];
  digits: string;
}

const DIGIT_BITS = 5;
/** The digits are `^` to `}`, none of which JSON or HTML escapes. */
const ZERO = 94;

/** Packs a coded column, keeping only the values that it uses. */
export function pack<Value>(
  { codes, values }: Pick<Codes, "codes"> & { values: readonly Value[] },
): Packed<Value> {
  const placeOf = new Int32Array(values.length).fill(-1);
  const used: Value[] = [];
  for (let i = 0; i < codes.length; i++) {
    if (placeOf[codes[i]] < 0) placeOf[codes[i]] = used.push(values[codes[i]]) - 1;
  }
  const width = digitsPerItem(used.length);
  const bytes = new Uint8Array(codes.length * width);
  for (let i = 0; i < codes.length; i++) {
    for (let digit = 0; digit < width; digit++) {
      bytes[i * width + digit] = ZERO + (placeOf[codes[i]] >> digit * DIGIT_BITS) % 32;
    }
  }
  return { values: used, digits: new TextDecoder().decode(bytes) };
}

/** One item of a packed column. */
export function unpack<Value>({ values, digits }: Packed<Value>, i: number): Value {
  const width = digitsPerItem(values.length);
  let place = 0;
  for (let digit = 0; digit < width; digit++) {
    place += digits.charCodeAt(i * width + digit) - ZERO << digit * DIGIT_BITS;
  }
  return values[place];
}

function digitsPerItem(values: number): number {
  const bits = 32 - Math.clz32(values - 1);
  return Math.ceil(bits / DIGIT_BITS);
}
