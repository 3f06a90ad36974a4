import { ParityError } from "../../core/error.ts";
import { plain } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { requireNumber } from "../../core/options.ts";
import { sum } from "../../stats/descriptive.ts";
import { bestMix, expected, type Mix, singleMix } from "./best_mix.ts";
import { type CandidateSet, resolveMargin } from "../candidate_set.ts";
import type { Fit } from "./fit.ts";
import { type MarginTest, mixWithinMargin, shouldPass } from "./margin.ts";

type Some = number | readonly number[];

/** What to route for. Each value is an objective of its own. Default: the default margin. */
export interface ObjectiveOptions {
  /** The best quality for this share less cost per call than the incumbent: 0.5 halves it. */
  saving?: Some;
  /** The best quality for at most this many dollars a call. */
  budget?: Some;
  /** The lowest cost that loses no more than this, in score units. */
  margin?: Some;
}

/** One thing to route for. */
export interface Objective {
  objective: "saving" | "budget" | "margin";
  target: number;
}

/** What the fitting families suggest for an objective. */
export interface MixPlan {
  mix: Mix;
  /** False if no mix was expected to meet it: this is then the cheapest, or the incumbent alone. */
  isFeasible: boolean;
  /** The best system alone; where none meets a cost objective, -1. */
  single: number;
}

/** The objectives, checked. */
export function listObjectives(options: ObjectiveOptions, { settings }: CandidateSet): Objective[] {
  const each = (
    objective: Objective["objective"],
    check: (target: number) => number,
  ): Objective[] =>
    [...new Set([options[objective] ?? []].flat())].map((value) => ({
      objective,
      target: check(value),
    }));
  const objectives = [
    ...each("saving", requireSaving),
    ...each("budget", (dollars) => requireNumber(option("budget"), dollars, { least: 0 })),
    ...each("margin", (margin) => resolveMargin(margin, settings)),
  ];
  return objectives.length > 0
    ? objectives
    : [{ objective: "margin", target: resolveMargin(undefined, settings) }];
}

/** The mix for an objective, and the best single system to hold it against. */
export function planFor(
  candidateSet: CandidateSet,
  fit: Fit,
  goal: Objective,
  test: MarginTest,
): MixPlan {
  const { estimates } = fit;
  const singles = estimates.cost.map((_, s) => {
    const mix = singleMix(estimates, s);
    return {
      s,
      mix,
      cost: expected(estimates, mix, "cost"),
      quality: expected(estimates, mix, "quality"),
    };
  }).filter(({ s }) => sum(estimates.barred?.[s] ?? []) === 0);
  if (goal.objective === "margin") {
    const mix = mixWithinMargin(candidateSet, fit, test);
    const single = singles.toSorted((a, b) => a.cost - b.cost)
      .find(({ s }) => s === 0 || shouldPass(candidateSet, fit, (i) => Number(i === s), test))!;
    const isMixBetter = mix !== null && expected(estimates, mix, "cost") <= single.cost;
    const isFeasible = mix !== null || single.s > 0;
    return { mix: isMixBetter ? mix : single.mix, isFeasible, single: single.s };
  }
  const budget = goal.objective === "budget" ? goal.target : (1 - goal.target) * fit.incumbentCost;
  const isAffordable = (cost: number): boolean => cost <= budget * (1 + 1e-9);
  const [single] = singles.filter(({ cost }) => isAffordable(cost))
    .sort((a, b) => b.quality - a.quality || a.cost - b.cost);
  return {
    mix: bestMix(estimates, budget),
    isFeasible: isAffordable(fit.cheapest),
    single: single?.s ?? -1,
  };
}

function requireSaving(share: number): number {
  if (share >= 1 && share < 100) {
    throw new ParityError(
      "invalid_option",
      `${option("saving")} is a share. For ${share}%, write ${plain(share / 100)}.`,
      { share },
    );
  }
  return requireNumber(option("saving"), share, { least: 0, most: 1 });
}
