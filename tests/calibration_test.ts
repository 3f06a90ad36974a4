import { ok } from "node:assert/strict";
import { seededRandom } from "../lib/core/random.ts";
import { mean } from "../lib/stats/descriptive.ts";
import {
  COST_SHAPES,
  overstatedShare,
  simulatedRatios,
} from "../scripts/calibrate/cost_coverage.ts";
import { passRates } from "../scripts/calibrate/pass_rates.ts";
import { breakDelays, falseAlarmRate, peekingPassRates } from "../scripts/calibrate/peeking.ts";
import { enoughFamilies, planShares } from "../scripts/calibrate/plans.ts";
import { patternRates, PLANTS } from "../scripts/calibrate/planted_patterns.ts";
import { SHAPES } from "../scripts/calibrate/shapes.ts";
import { promotionRate } from "../scripts/calibrate/whole_gate.ts";
import { near } from "./support.ts";

// A quick, seeded slice of `deno task calibrate`.

Deno.test("each simulated shape has the mean that it is asked for, and stays in range", () => {
  for (const [name, draw] of Object.entries(SHAPES)) {
    for (const delta of [0, -0.1]) {
      const random = seededRandom(name);
      const values = Array.from({ length: 100_000 }, () => draw(random, delta));
      near(mean(values), delta, 0.006, name);
      ok(values.every((value) => Math.abs(value) <= 1));
    }
  }
});

Deno.test("false passes stay under 7% on every shape, where paired t does not", () => {
  const rates = Object.keys(SHAPES).flatMap((shape) =>
    ["equal", "long tail"].map((sizes) =>
      passRates({ shape, sizes, families: 56, margin: 0.05, delta: -0.05 }, 4000)
    )
  );
  ok(rates.every(({ kit }) => kit <= 0.07), JSON.stringify(rates));
  ok(rates.some(({ t }) => t > 0.15));
});

Deno.test("plans reach their power more often than the textbook's", () => {
  const shares = ["mean of 3 trials", "smooth, SD 0.15", "pass/fail, 5% disagree"]
    .map((shape) =>
      planShares(shape, { cases: 30, enough: enoughFamilies(shape, 1000), plans: 300 })
    );
  ok(
    shares.every(({ kit, textbook, sdCovered }) => kit > textbook && sdCovered >= 0.9),
    JSON.stringify(shares),
  );
});

Deno.test("a saving is seldom overstated, even where costs run away", () => {
  for (const shape of Object.values(COST_SHAPES)) {
    ok(
      overstatedShare(simulatedRatios(shape, { families: 50, runs: 1000, truth: 0.5 }), 0.5) <=
        0.07,
    );
  }
});

Deno.test("the change detector is quick after a break, and quiet without one", () => {
  ok(breakDelays(0.8, 20_000, 20).every((delay) => delay > 0 && delay <= 100));
  ok(falseAlarmRate("pass/fail, 35% disagree", 20_000, 40) <= 0.05);
});

Deno.test("peeking does not raise false passes", () => {
  const { anytime, fixed } = peekingPassRates("pass/fail, 15% disagree", -0.05, 300);
  ok(anytime <= 0.07 && fixed > 0.2, `${anytime} ${fixed}`);
});

Deno.test("the whole gate promotes an equal candidate, and seldom a worse one", () => {
  ok(promotionRate("equal, at half the cost", 60) > 0.8);
  ok(promotionRate("a margin worse, with a tenth of its failures as timeouts", 400) <= 0.07);
});

Deno.test("a planted cause is named first, and with none planted a pattern is seldom claimed", () => {
  for (const [name, plant] of Object.entries(PLANTS)) {
    const { first, claimed } = patternRates(name, 100);
    ok(plant ? first >= 0.9 : claimed <= 0.05, `${name}: ${first} first, ${claimed} claimed`);
  }
});
