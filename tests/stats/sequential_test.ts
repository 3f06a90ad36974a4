import { equal, ok } from "node:assert/strict";
import {
  betAbove,
  firstBreak,
  sequentialBounds,
  sequentialTest,
} from "../../lib/stats/bounds/sequential.ts";
import { near, reference, repeat } from "../support.ts";

Deno.test("the anytime-valid test matches a separate implementation", () => {
  for (const { d, margin, alpha, expected } of reference("default_sequential").cases) {
    const [pass, fail] = [betAbove(-margin), betAbove(margin)];
    near(d.map((value) => pass.add(value)).at(-1) / expected.finalPassCapital, 1, 1e-8);
    near(d.map((value) => fail.add(-value)).at(-1) / expected.finalFailCapital, 1, 1e-8);

    const { result, passedAt } = sequentialTest({ toPass: d, toFail: d }, { margin, alpha });
    equal(passedAt, expected.firstPass);
    equal(result === "inferior", expected.finalFailCapital >= 1 / alpha);
    equal(result === "non_inferior", expected.finalPassCapital >= 1 / alpha);

    const counts = new Map(
      [...Map.groupBy(d, (value) => value)].map(([value, { length }]) => [value, length]),
    );
    const bounds = sequentialBounds({ lower: counts, upper: counts }, alpha);
    near(bounds.lower, expected.finalLower, 1e-8);
    near(bounds.upper, expected.finalUpper, 1e-8);
  }
});

Deno.test("a good start does not hide a bad end", () => {
  const d = [...repeat(100, 0), ...repeat(100, -1)];
  equal(sequentialTest({ toPass: d, toFail: d }, { margin: 0.05, alpha: 0.05 }).result, "inferior");
});

Deno.test("the change detector is the sum of a bet from each start, at its share of the capital", () => {
  const d = [...repeat(60, 0), ...repeat(60, -1)];
  const share = (k) => Math.LN2 * (1 / Math.log(k + 1) - 1 / Math.log(k + 2));
  const bets = [];
  const alarm = d.findIndex((value) => {
    bets.push(betAbove(0.05));
    return bets.reduce((total, bet, i) => total + share(i + 1) * bet.add(-value), 0) >= 20;
  });
  ok(alarm > 60);
  equal(firstBreak(d, { margin: 0.05, alpha: 0.05 }), alarm + 1);
});
