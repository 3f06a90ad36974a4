import { deepEqual, equal, ok } from "node:assert/strict";
import {
  differenceBounds,
  isShownAbove,
  scoreTestRejects,
  testDesign,
} from "../../lib/stats/bounds/bounds.ts";
import { pairedT } from "../../lib/stats/bounds/paired_t.ts";
import { mean } from "../../lib/stats/descriptive.ts";
import { normalQuantile, tQuantile } from "../../lib/stats/distributions.ts";
import { familyMean, familyShares } from "../../lib/stats/family_mean.ts";
import { bisect } from "../../lib/stats/search.ts";
import { near, reference, repeat } from "../support.ts";

function scoreLower(values, critical, side = 1) {
  const test = {
    values,
    families: familyShares(values.map(() => 1)),
    mean: mean(values),
    critical,
    side,
  };
  return bisect((mu) => scoreTestRejects(test, mu), -1, side * test.mean);
}

Deno.test("the bound matches a separate implementation, and its one-pass verdict agrees", () => {
  for (const { name, d, weights, alpha, expected } of reference("default_bound").cases) {
    const bounds = differenceBounds({ values: d, weights }, alpha);
    for (const key of ["mean", "se", "df", "effectiveFamilies", "lower", "upper"]) {
      near(bounds[key], expected[key], 1e-6, `${name}: ${key}`);
    }
    const design = testDesign(weights, alpha);
    for (const margin of [0.05, 0.1]) {
      equal(bounds.lower > -margin, expected[`passAt${margin}`], name);
      equal(isShownAbove(d, design, -margin), expected[`passAt${margin}`], name);
    }
  }
});

Deno.test("the standard error and degrees of freedom match clubSandwich's CR2", () => {
  for (const { family, d, ...expected } of reference("cr2").cases) {
    const members = [...Map.groupBy(d, (_, i) => family[i]).values()];
    const { shares, df } = familyShares(members.map(({ length }) => length));
    const found = familyMean(members.map(mean), shares);
    near(found.mean, expected.mean);
    near(found.se, expected.seCR2, 1e-8);
    near(df, expected.df, 1e-8);
    near(found.mean - tQuantile(0.95, df) * found.se, expected.lower95, 1e-6);
  }
});

Deno.test("on pass/fail data the score test is Tango's", () => {
  for (const { incumbentOnly, candidateOnly, n, level, lower, upper } of reference("tango").cases) {
    const values = [
      ...repeat(incumbentOnly, -1),
      ...repeat(candidateOnly, 1),
      ...repeat(n - incumbentOnly - candidateOnly, 0),
    ];
    const z = normalQuantile((1 + level) / 2);
    near(scoreLower(values, z), lower, 1e-6);
    near(-scoreLower(values, z, -1), upper, 1e-6);
  }
});

Deno.test("on smooth data the score test matches emplik", () => {
  for (const { d, alpha, scoreLower: expected } of reference("score_bound_emplik").cases) {
    near(scoreLower(d, tQuantile(1 - alpha, d.length - 1)), expected, 1e-7);
  }
});

Deno.test("paired t matches R", () => {
  for (const { candidate, incumbent, ...expected } of reference("paired_t").cases) {
    const found = pairedT(candidate.map((score, i) => score - incumbent[i]), 0.05);
    near(found.se, expected.se);
    near(found.lower, expected.lower95, 1e-6);
  }
});

Deno.test("ties alone pass a margin of 0.05 from 54 families, and one family gives no bound", () => {
  const lowerOf = (n) =>
    differenceBounds({ values: repeat(n, 0), weights: repeat(n, 1) }, 0.05).lower;
  deepEqual([53, 54].map((n) => lowerOf(n) > -0.05), [false, true]);
  ok(Number.isNaN(lowerOf(1)));
});

Deno.test("a few large, clean families do not pass, although the plain bound would", () => {
  // Were each to fail one time in six, a loss of 0.05, all ten would still be clean 16% of the time.
  const weights = [...repeat(10, 30), ...repeat(700, 1)];
  const bounds = differenceBounds({ values: weights.map(() => 0), weights }, 0.05);
  const odds = tQuantile(0.95, bounds.df) ** 2 / 10;
  ok(bounds.lower > -0.05);
  near(bounds.safeLower, -0.3 * odds / (1 + odds));
  ok(!isShownAbove(weights.map(() => 0), testDesign(weights, 0.05), -0.05));

  const equalFamilies = differenceBounds({ values: repeat(20, 0), weights: repeat(20, 3) }, 0.05);
  near(equalFamilies.safeLower, equalFamilies.lower);
});
