import { deepEqual, equal } from "node:assert/strict";
import { betAbove, firstVerdict, sequentialBounds } from "../../lib/stats/sequential.ts";
import { near, reference, repeat } from "../support.ts";

Deno.test("the anytime-valid test matches a separate implementation", () => {
  for (const { d, margin, alpha, expected } of reference("default_sequential").cases) {
    const [pass, fail] = [betAbove(-margin), betAbove(margin)];
    near(d.map((value) => pass.add(value)).at(-1) / expected.finalPassCapital, 1, 1e-8);
    near(d.map((value) => fail.add(-value)).at(-1) / expected.finalFailCapital, 1, 1e-8);

    const verdict = firstVerdict({ toPass: d, toFail: d }, { margin, alpha });
    const first = Math.min(expected.firstPass ?? Infinity, expected.firstFail ?? Infinity);
    const result = first === expected.firstPass
      ? "non_inferior"
      : first === expected.firstFail
      ? "inferior"
      : "inconclusive";
    deepEqual(verdict, { result, units: Math.min(first, d.length) });

    const counts = new Map(
      [...Map.groupBy(d, (value) => value)].map(([value, { length }]) => [value, length]),
    );
    const bounds = sequentialBounds({ lower: counts, upper: counts }, alpha);
    near(bounds.lower, expected.finalLower, 1e-8);
    near(bounds.upper, expected.finalUpper, 1e-8);
  }
});

Deno.test("without an order, a good start does not hide a bad end", () => {
  const d = [...repeat(100, 0), ...repeat(100, -1)];
  const resultOf = (isTimed) =>
    firstVerdict({ toPass: d, toFail: d }, { margin: 0.05, alpha: 0.05, isTimed }).result;
  equal(resultOf(true), "non_inferior");
  equal(resultOf(false), "inferior");
});
