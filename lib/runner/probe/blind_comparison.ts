import { orNull } from "../../core/result.ts";
import type { ProbeRow } from "../../gate/records.ts";
import { differenceBounds } from "../../stats/bounds/bounds.ts";
import { mean } from "../../stats/descriptive.ts";

/** One case's scores on 0 to 1: of the system without the question, and of each blind guess. */
export interface ProbedCase {
  family: string;
  score: number;
  guesses: number[];
}

/** It is a leak if the system gets more than this share of what the best guess misses. */
const LEAK_SHARE = 0.5;

/**
 * Compares a system with the best of some blind guesses, in pairs and by family. It is above the
 * best only if it is shown to be above each, so picking the best costs no alpha (Berger, 1982).
 */
export function compareWithBlind(
  cases: readonly ProbedCase[],
  alpha: number,
): Omit<ProbeRow, "system"> {
  const families = [...Map.groupBy(cases, ({ family }) => family).values()];
  const known = { cases: cases.length, score: orNull(mean(cases.map(({ score }) => score))) };
  if (families.length < 2) {
    return { ...known, blindScore: null, lower: null, upper: null, finding: "unsure" };
  }
  const weights = families.map(({ length }) => length);
  const against = cases[0].guesses.map((_, guess) => {
    const values = families.map((own) => mean(own.map((c) => c.score - c.guesses[guess])));
    const blindScore = mean(cases.map(({ guesses }) => guesses[guess]));
    return { ...differenceBounds({ values, weights }, alpha), blindScore };
  });
  const best = against.reduce((a, b) => b.blindScore > a.blindScore ? b : a);
  const lower = Math.min(...against.map(({ safeLower }) => safeLower));
  const leak = LEAK_SHARE * (1 - best.blindScore);
  const finding = lower > leak
    ? "leak"
    : lower > 0
    ? "above_blind"
    : best.safeUpper < leak
    ? "no_leak"
    : "unsure";
  return { ...known, blindScore: best.blindScore, lower, upper: best.safeUpper, finding };
}
