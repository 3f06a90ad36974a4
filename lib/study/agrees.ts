/**
 * Whether `actual` has everything that `expected` has, with numbers equal but for rounding. Keys in
 * `ignored` are passed over at any depth.
 */
export function agrees(
  expected: unknown,
  actual: unknown,
  ignored: readonly string[] = [],
): boolean {
  if (typeof expected === "number" && typeof actual === "number") {
    return Math.abs(expected - actual) <= 1e-9 * Math.max(1, Math.abs(expected));
  }
  if (typeof expected !== "object" || typeof actual !== "object" || !expected || !actual) {
    return expected === actual;
  }
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.length === actual.length &&
      expected.every((item, i) => agrees(item, actual[i], ignored));
  }
  return Object.entries(expected).every(([key, item]) =>
    ignored.includes(key) || agrees(item, (actual as Record<string, unknown>)[key], ignored)
  );
}
