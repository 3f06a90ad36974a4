/**
 * Where `holds` stops being true, between a point where it is true and one where it is false.
 * Returns a point within `tolerance` of the edge, on the true side.
 */
export function bisect(
  holds: (x: number) => boolean,
  whereTrue: number,
  whereFalse: number,
  tolerance = 1e-11,
): number {
  while (Math.abs(whereFalse - whereTrue) > tolerance) {
    const middle = (whereTrue + whereFalse) / 2;
    if (holds(middle)) whereTrue = middle;
    else whereFalse = middle;
  }
  return whereTrue;
}

/** The smallest integer from `least` up for which `holds`, which must stay true from there on. */
export function smallestInteger(holds: (n: number) => boolean, least: number): number {
  let tooFew = least - 1;
  let enough = least;
  while (!holds(enough)) {
    if (enough > 2 ** 50) return Infinity;
    [tooFew, enough] = [enough, enough * 2];
  }
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (holds(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
