import { deepEqual, ok } from "node:assert/strict";
import { randomNormal, seededRandom } from "../../lib/core/random.ts";
import { chanceToPass, stageLevels } from "../../lib/stats/bounds/stages.ts";
import { mean } from "../../lib/stats/descriptive.ts";
import { normalCdf, normalQuantile } from "../../lib/stats/distributions.ts";
import { near, repeat } from "../support.ts";

Deno.test("four stages have the levels of Lan and DeMets for alpha times t squared", () => {
  deepEqual(stageLevels(0.05, 4), [0.003125, 0.010671, 0.022206, 0.038431]);
  deepEqual(stageLevels(0.05, 1), [0.05]);
});

Deno.test("a random walk crosses the levels of any number of stages with the chance alpha", () => {
  const random = seededRandom("walk");
  for (const stages of [2, 8]) {
    const bars = stageLevels(0.1, stages).map((level, i) =>
      normalQuantile(1 - level) * Math.sqrt(i + 1)
    );
    const crosses = () => {
      let height = 0;
      return Number(bars.some((bar) => (height += randomNormal(random)) > bar));
    };
    near(mean(Array.from({ length: 100_000 }, crosses)), 0.1, 0.003);
  }
});

Deno.test("the chance to pass is the conditional power of a candidate that is equal from here on", () => {
  // 100 of 400 families, 14 losses and 4 wins: v = 18.5 / 100.5, and z(1 - 0.05) = 1.644854.
  const values = [...repeat(14, -1), ...repeat(4, 1), ...repeat(82, 0)];
  const whole = { cases: 400, effectiveFamilies: 400 };
  const v = 18.5 / 100.5;
  const z = (1.644854 * Math.sqrt(v * 400) - 0.05 * 400 + 10) / Math.sqrt(v * 300);
  const goal = { margin: 0.05, level: 0.05 };
  near(chanceToPass({ values, weights: repeat(100, 1) }, whole, goal), 1 - normalCdf(z), 1e-6);

  const inThrees = chanceToPass(
    { values, weights: repeat(100, 3) },
    { ...whole, cases: 1200 },
    goal,
  );
  ok(Math.abs(inThrees - (1 - normalCdf(z))) < 1e-6, "only the families' relative sizes count");
});
