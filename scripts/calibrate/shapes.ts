import { type Random, randomNormal } from "../../lib/core/random.ts";

/**
 * Draws one case's difference on [-1, 1], whose true mean is `delta`: 0, or a loss of up to 0.1.
 */
export type Shape = (random: Random, delta: number) => number;

function passFail(disagreement: number): Shape {
  return (random, delta) => {
    const u = random();
    const both = Math.max(disagreement, -delta);
    return u < (both + delta) / 2 ? 1 : u < both ? -1 : 0;
  };
}

/** Four cases in five are easy, and the rest a coin toss. */
const MEAN_PASS_RATE = 0.8 * 0.98 + 0.2 * 0.5;
const passRate = (random: Random): number => random() < 0.8 ? 0.98 : 0.5;

function meanOfTrials(random: Random, rate: number, trials: number): number {
  let passes = 0;
  for (let i = 0; i < trials; i++) if (random() < rate) passes++;
  return passes / trials;
}

function repeated(trials: number): Shape {
  return (random, delta) => {
    const rate = passRate(random);
    return meanOfTrials(random, rate * (1 + delta / MEAN_PASS_RATE), trials) -
      meanOfTrials(random, rate, trials);
  };
}

/** Each arm fails 2% of cases outright, and the candidate's whole loss is more of those. */
const whollyBroken: Shape = (random, delta) => {
  const rate = passRate(random);
  const arm = (broken: number): number => random() < broken ? 0 : meanOfTrials(random, rate, 12);
  return arm(0.02 - delta / MEAN_PASS_RATE) - arm(0.02);
};

/** Normal noise, cut at three SDs so that it stays in range. */
function smooth(sd: number): Shape {
  return (random, delta) => delta + sd * Math.max(-3, Math.min(3, randomNormal(random)));
}

/** Scores near 0.85, of which one arm loses everything on 5% of cases. */
function rareZeros(sign: 1 | -1): Shape {
  const chance = 0.05;
  const size = 0.85;
  return (random, delta) =>
    random() < chance
      ? sign * size
      : smooth(0.05)(random, (delta - chance * sign * size) / (1 - chance));
}

/** Five points: a case moves by one step, or now and then by two. */
const likert: Shape = (random, delta) =>
  passFail(0.45)(random, delta / 0.3) * (random() < 0.2 ? 0.5 : 0.25);

/** The score shapes that the bound is measured on. */
export const SHAPES: Record<string, Shape> = {
  "pass/fail, 5% disagree": passFail(0.05),
  "pass/fail, 15% disagree": passFail(0.15),
  "pass/fail, 35% disagree": passFail(0.35),
  "mean of 3 trials": repeated(3),
  "mean of 12 trials": repeated(12),
  "wholly broken cases": whollyBroken,
  "smooth, SD 0.05": smooth(0.05),
  "smooth, SD 0.15": smooth(0.15),
  "rare zeros in the candidate": rareZeros(-1),
  "rare zeros in the incumbent": rareZeros(1),
  "Likert": likert,
};

/**
 * The sizes of `n` families. All cases of a family share one difference, which is the hardest case.
 */
export const FAMILY_SIZES: Record<string, (n: number) => number[]> = {
  equal: (n) => Array(n).fill(1),
  "sizes 1 to 16": (n) => Array.from({ length: n }, (_, g) => 2 ** (g % 5)),
  "one holds a tenth": (n) => [Math.round((n - 1) / 9), ...Array(n - 1).fill(1)],
  "ten hold 30%": (
    n,
  ) => [...Array(10).fill(Math.ceil((n - 10) * 3 / 70)), ...Array(n - 10).fill(1)],
  "long tail": (n) => Array.from({ length: n }, (_, g) => Math.ceil(n / 10 / (g + 1))),
};
