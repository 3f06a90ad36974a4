import { ParityError } from "../core/error.ts";
import { type ByArm, byArm } from "../trials/arms.ts";
import { caseCostsOf } from "../trials/case_costs.ts";
import { pairArms } from "../trials/pairs.ts";
import { rowCostsOf } from "../trials/row_costs.ts";
import type { Scored } from "../trials/scored.ts";
import { caseQuality, meanPerCase, perCase, tallyOf } from "../trials/tally.ts";
import { inStartOrder, startTimes } from "./production_units.ts";

/** Independent units in the order in which the test takes them. NaN is unknown. */
export interface Units {
  /** In quality: as scored, and with the candidate's gaps at the bottom. */
  difference: Float64Array;
  worstDifference: Float64Array;
  /** Dollars per task. */
  cost: ByArm<Float64Array>;
}

/** A production log, ready to give the units of any set of its cases. */
export interface ProductionLog {
  isTimed: boolean;
  unitsOf(cases: readonly number[]): Units;
}

/**
 * On shadow traffic both arms answer each request. On a live split each request goes to one, and
 * the arms' k-th requests are paired.
 */
export function productionLog(
  scored: Scored,
  systems: ByArm<string>,
  { live, reviewRate }: { live: boolean; reviewRate?: number },
): ProductionLog {
  const starts = startTimes(scored, systems);
  const attempted = byArm((arm) => perCase(tallyOf(scored, systems[arm]).attempted, scored));
  const isShadow = attempted.incumbent.some((count, c) => count > 0 && attempted.candidate[c] > 0);
  requireDesign({ live, isShadow, isTimed: starts !== undefined });

  const perRow = rowCostsOf(scored.frame, reviewRate);
  const cost = byArm((arm) => {
    const costs = caseCostsOf(scored, perRow, { system: systems[arm], arm });
    return costs.cost.map((dollars, c) => costs.unpriced[c] > 0 ? NaN : dollars);
  });
  const pick = (values: Float64Array, cases: number[]): Float64Array =>
    new Float64Array(cases.length).map((_, i) => values[cases[i]]);

  if (!live) {
    const { difference, worstDifference } = pairArms(scored, systems);
    return {
      isTimed: starts !== undefined,
      unitsOf(cases) {
        const order = inStartOrder(scored, cases.filter((c) => attempted.incumbent[c] > 0), starts);
        const inBoth = order.filter((c) => attempted.candidate[c] > 0);
        return {
          difference: pick(difference, order),
          worstDifference: pick(worstDifference, order),
          cost: byArm((arm) => pick(cost[arm], inBoth)),
        };
      },
    };
  }

  const quality = byArm((arm) => caseQuality(scored, systems[arm]));
  const tally = tallyOf(scored, systems.candidate);
  const worst = meanPerCase(scored, (v) => tally.sum[v] / tally.attempted[v]);
  return {
    isTimed: true,
    unitsOf(cases) {
      const queues = byArm((arm) =>
        inStartOrder(scored, cases.filter((c) => attempted[arm][c] > 0), starts)
      );
      const length = Math.min(queues.incumbent.length, queues.candidate.length);
      const order = byArm((arm) => queues[arm].slice(0, length));
      const incumbent = pick(quality.incumbent, order.incumbent);
      const against = (values: Float64Array): Float64Array =>
        pick(values, order.candidate).map((value, i) => value - incumbent[i]);
      return {
        difference: against(quality.candidate),
        worstDifference: against(worst),
        cost: byArm((arm) => pick(cost[arm], order[arm])),
      };
    },
  };
}

function requireDesign(
  { live, isShadow, isTimed }: Record<"live" | "isShadow" | "isTimed", boolean>,
): void {
  const problem = !live && !isShadow
    ? "No request was answered by both systems. If this is a randomised split of live traffic, say --live."
    : live && isShadow
    ? "Some requests were answered by both systems, so this is shadow traffic: drop --live."
    : live && !isTimed
    ? "A live split pairs the arms' requests by start time, so it needs a timestamp column."
    : undefined;
  if (problem) throw new ParityError(problem);
}
