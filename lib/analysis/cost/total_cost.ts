import { orNull } from "../../core/result.ts";
import type { CaseCosts } from "../../trials/cost/case_costs.ts";
import { type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { totalIn } from "../../trials/scoring/groups.ts";
import { type AllTraffic, trafficMean } from "../traffic.ts";
import type { SpendRatio } from "./spend_ratio.ts";

/** What the switch is worth in money, over all the traffic. Dollars are US dollars. */
export interface TotalCost extends SpendRatio {
  /** The mean dollars of a task, accepted or not; `null` is unknown. */
  perTask: ByArm<number | null>;
  /** The same for the given volume; `null` without one. */
  perMonth: ByArm<number | null> | null;
  /**
   * Where one system costs less and fails more: the cost of a failed task at which they are even.
   * It is an estimate, and holds for the observed difference.
   */
  breakEven: number | null;
}

/** Adds the money per task, per month and per failed task to a ratio over all the traffic. */
export function totalCost(
  ratio: SpendRatio,
  costs: ByArm<CaseCosts>,
  { all, volume, isAcceptanceKnown }: {
    all: AllTraffic;
    volume?: number;
    isAcceptanceKnown: boolean;
  },
): TotalCost {
  const perTask = byArm((arm) =>
    totalIn(costs[arm].unpriced, all.group) > 0 ? NaN : trafficMean(costs[arm].cost, all)
  );
  const accepted = byArm((arm) => isAcceptanceKnown ? trafficMean(costs[arm].accepted, all) : NaN);
  const saved = perTask.incumbent - perTask.candidate;
  const moreFailed = accepted.incumbent - accepted.candidate;
  const isTradeOff = Math.abs(moreFailed) > 1e-9 && saved / moreFailed > 1e-12;
  return {
    ...ratio,
    perTask: byArm((arm) => orNull(perTask[arm])),
    perMonth: volume === undefined ? null : byArm((arm) => orNull(perTask[arm] * volume)),
    breakEven: isTradeOff ? saved / moreFailed : null,
  };
}
