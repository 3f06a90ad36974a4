import type { ParityResult } from "../analysis/non_inferiority.ts";
import { count, dollars } from "../core/format.ts";
import { orNull } from "../core/result.ts";
import { mean } from "../stats/descriptive.ts";
import { firstVerdict, sequentialBounds } from "../stats/sequential.ts";
import { type Scale, spanOf, toScoreBounds, toScoreDifference } from "../trials/scale.ts";
import type { Units } from "./production_arms.ts";

/** The anytime-valid test of one row. Differences are in score units. */
export interface MonitorRow {
  name: string;
  margin: number;
  /** Independent units scored in both arms, and those that the candidate did not score. */
  units: number;
  unscored: number;
  difference: number | null;
  lower: number;
  upper: number;
  result: ParityResult;
  /** After how many units the verdict came. It is final. */
  decidedAt: number | null;
  /** It passed, but later traffic shows harm: the two cannot both hold unless the traffic drifted. */
  hasDrifted: boolean;
  /** The bounds as the units came in. */
  path: { units: number; lower: number; upper: number }[];
}

/** Whether the candidate costs strictly less per task. */
export interface CostTest {
  result: "lower" | "higher" | "inconclusive" | "void" | "not_required";
  units: number;
  /** Mean dollars per task. */
  incumbent: number | null;
  candidate: number | null;
  decidedAt: number | null;
  reason: string | null;
}

/** `isTimed` is false when the order of the units is unknown: only the present evidence then counts. */
interface Settings extends Scale {
  alpha: number;
  isTimed: boolean;
}

const PATH_POINTS = 30;
/** With more different values than this, bounds use differences rounded outward to a grid. */
const GRID = 500;

/** Tests quality. A unit that the candidate did not score counts against a pass, but not as harm. */
export function testQuality(
  name: string,
  margin: number,
  units: Units,
  settings: Settings,
): MonitorRow {
  const { difference, worstDifference } = units;
  const scored = difference.filter((value) => !Number.isNaN(value));
  const verdict = firstVerdict({ toPass: worstDifference, toFail: difference }, {
    ...settings,
    margin: margin / spanOf(settings),
  });
  const path = boundsPath(units, settings);
  return {
    name,
    margin,
    units: scored.length,
    unscored: worstDifference.filter((value) => !Number.isNaN(value)).length - scored.length,
    difference: orNull(toScoreDifference(mean(scored), settings)),
    lower: path.at(-1)!.lower,
    upper: path.at(-1)!.upper,
    result: verdict.result,
    decidedAt: verdict.result === "inconclusive" ? null : verdict.units,
    hasDrifted: verdict.result === "non_inferior" &&
      (settings.lowerIsBetter ? path.at(-1)!.lower > margin : path.at(-1)!.upper < -margin),
    path: settings.isTimed ? path : [],
  };
}

/** Tests for strictly lower cost. A cost above the cap voids the claim: clipping it would hide a runaway. */
export function testCost({ cost }: Units, cap: number | null, settings: Settings): CostTest {
  const seen = {
    units: cost.candidate.length,
    incumbent: orNull(mean(cost.incumbent)),
    candidate: orNull(mean(cost.candidate)),
  };
  const howMany = (test: (dollars: number) => boolean): number =>
    cost.incumbent.filter(test).length + cost.candidate.filter(test).length;
  const [unpriced, over] = [howMany(Number.isNaN), howMany((dollars) => dollars > cap!)];
  const reason = unpriced > 0
    ? `the cost of ${count(unpriced, "task")} is unknown`
    : cap === null
    ? "it needs the most that one task can cost, declared in advance with --cost-cap"
    : over > 0
    ? `${count(over, "task")} cost more than the cap of ${dollars(cap)}`
    : null;
  if (reason) return { ...seen, result: "void", decidedAt: null, reason };

  const savings = cost.incumbent.map((dollars, i) => (dollars - cost.candidate[i]) / cap!);
  const { result, units } = firstVerdict({ toPass: savings, toFail: savings }, {
    ...settings,
    margin: 0,
  });
  const told =
    ({ non_inferior: "lower", inferior: "higher", inconclusive: "inconclusive" } as const)[result];
  return { ...seen, result: told, decidedAt: result === "inconclusive" ? null : units, reason };
}

function boundsPath(
  { difference, worstDifference }: Units,
  settings: Settings,
): MonitorRow["path"] {
  const { length } = difference;
  const distinct = new Set<number>();
  for (let i = 0; i < length && distinct.size <= GRID; i++) distinct.add(worstDifference[i]);
  const counts = { lower: new Map<number, number>(), upper: new Map<number, number>() };
  const add = (to: Map<number, number>, value: number, round: (x: number) => number): void => {
    if (Number.isNaN(value)) return;
    const key = distinct.size > GRID ? round(value * GRID) / GRID : value;
    to.set(key, (to.get(key) ?? 0) + 1);
  };
  let taken = 0;
  const stops = Array.from(
    Array(PATH_POINTS),
    (_, i) => Math.ceil(length * ((i + 1) / PATH_POINTS) ** 2),
  );
  return [...new Set(stops)].map((units) => {
    for (; taken < units; taken++) {
      add(counts.lower, worstDifference[taken], Math.floor);
      add(counts.upper, difference[taken], Math.ceil);
    }
    return {
      units,
      ...toScoreBounds(
        sequentialBounds(counts, settings.alpha, units === length ? 1e-10 : 1e-4),
        settings,
      ),
    };
  });
}
