import { mean } from "../../stats/descriptive.ts";
import { valuesIn } from "../../trials/scoring/groups.ts";
import { toScore } from "../../trials/scoring/scale.ts";
import { bestMix } from "./best_mix.ts";
import { budgetsOf } from "./fit.ts";
import { randomMixes, type TestBed } from "./measure.ts";

/** A mean score and a cost per call on the test families. Gaps count at the bottom. */
export interface RoutePoint {
  mean: number;
  costPerCall: number;
}

/** What the figure shows besides the objectives. It decides nothing. */
export interface RouteCurves {
  /** Each system alone, the incumbent first. */
  systems: (RoutePoint & { system: string })[];
  /** The router and a random mix over a range of budgets. */
  curves: { routed: RoutePoint[]; random: RoutePoint[] };
}

const CURVE_STEPS = 24;

/** Measures each system alone, and the router and a random mix at many budgets. */
export function routeCurves(bed: TestBed): RouteCurves {
  const { field: { settings }, fit, all } = bed;
  const { evidence, placeOf } = fit;
  const unseen = fit.groups.length;
  const perGroup = (values: Float64Array): Float64Array => {
    const parts = new Float64Array(unseen + 1);
    for (const c of all.cases) {
      parts[placeOf[c] < 0 ? unseen : placeOf[c]] += values[c] / all.cases.length;
    }
    return parts;
  };
  const gains = evidence.answers.map(({ worstDifference }) => perGroup(worstDifference));
  const costs = evidence.answers.map(({ cost }) => perGroup(cost));
  const base = mean(valuesIn(evidence.quality, all));
  const pointOf = (shareOf: (system: number, group: number) => number): RoutePoint => {
    const total = (bySystem: Float64Array[]): number =>
      bySystem.reduce(
        (sum, parts, s) => parts.reduce((sum, part, g) => sum + shareOf(s, g) * part, sum),
        0,
      );
    return { mean: toScore(base + total(gains), settings), costPerCall: total(costs) };
  };

  const routed = budgetsOf(fit, CURVE_STEPS).map((budget) => bestMix(fit.menu, budget))
    .map((mix) => pointOf((s, g) => g === unseen ? Number(s === 0) : mix[s][g]));
  const randomMix = randomMixes(bed);
  const random = routed.map(({ costPerCall }) => randomMix(costPerCall)).map((shares) =>
    pointOf((s) => shares[s])
  );
  return {
    systems: evidence.systems.map((system, s) => ({ system, ...pointOf((i) => Number(i === s)) })),
    curves: { routed, random },
  };
}
