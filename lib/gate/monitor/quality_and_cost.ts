import type { ParityResult } from "../../analysis/compare/non_inferiority.ts";
import { count, dollars, integer } from "../../core/format.ts";
import { orNull } from "../../core/result.ts";
import { firstBreak, sequentialBounds, sequentialTest } from "../../stats/bounds/sequential.ts";
import { largest, mean, sum } from "../../stats/descriptive.ts";
import { type Arm, ARMS, byArm } from "../../trials/pairing/arms.ts";
import {
  rangeWidth,
  type Scale,
  toScoreBounds,
  toScoreDifference,
} from "../../trials/scoring/scale.ts";
import { ABSENT, type RowTraffic, type Units } from "./production_log.ts";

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
  /** It is not shown inferior, but would be with the untrusted trials counted against it. */
  mayHideLoss: boolean;
  /** From how many units on that verdict has held. */
  decidedAt: number | null;
  /** It passed at first, and broke later. */
  hasDrifted: boolean;
  /** After how many requests a stretch of them was shown worse than the margin. */
  brokeAt: number | null;
  /** Why bounds that clear the margin are not enough. */
  reason: string | null;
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
  /** A lower cost holds provided that no task of the candidate costs more than this. */
  ceiling: number | null;
  decidedAt: number | null;
  reason: string | null;
}

interface Settings extends Scale {
  alpha: number;
  /** The rows share alpha for their change detectors, since an alarm on any one fails. */
  rows: number;
  /** Why the scores cannot show parity, however they come out. */
  flaw: string | null;
  isTimed: boolean;
}

const PATH_POINTS = 30;
/** With more different values than this, bounds use differences rounded outward to a grid. */
const GRID = 500;

/**
 * Tests quality. It passes only if the independent units do, and all the requests together do too.
 * A unit that the candidate did not score counts against a pass, but not as harm.
 */
export function testQuality(
  name: string,
  margin: number,
  traffic: RowTraffic,
  settings: Settings,
): MonitorRow {
  const { independent, all, spaced } = traffic;
  const goal = { alpha: settings.alpha, margin: margin / rangeWidth(settings) };
  const test = (units: Units): ReturnType<typeof sequentialTest> =>
    sequentialTest({ toPass: units.worstDifference, toFail: units.difference }, goal);
  const breakIn = (differences: Float64Array): number | null =>
    firstBreak(differences, { ...goal, alpha: goal.alpha / settings.rows });
  const { result: byFamily, since } = test(independent);
  const brokeAt = breakIn(spaced.withFailedCalls);
  const { worstDifference: worst } = independent;
  const isInferior = byFamily === "inferior" || brokeAt !== null;
  const mayHideLoss = !isInferior && (breakIn(spaced.worstDifference) !== null ||
    sequentialTest({ toPass: worst, toFail: worst }, goal).result === "inferior");
  const whyNoPass = (): string | null => {
    if (mayHideLoss) {
      return "too many requests are unscored, rejected or answered by another model";
    }
    if (isInferior || byFamily !== "non_inferior") return null;
    if (settings.flaw) return settings.flaw;
    const holdsOnAll = all === independent || test(all).result === "non_inferior";
    return holdsOnAll ? null : "it is not shown once the later requests of each family are counted";
  };
  const reason = whyNoPass();
  const result = isInferior ? "inferior" : reason ? "inconclusive" : byFamily;
  const scored = independent.difference.filter((value) => !Number.isNaN(value));
  const path = boundsPath(independent, settings);
  return {
    name,
    margin,
    units: scored.length,
    unscored: independent.difference.length - scored.length,
    difference: orNull(toScoreDifference(mean(scored), settings)),
    lower: path.at(-1)!.lower,
    upper: path.at(-1)!.upper,
    result,
    mayHideLoss,
    decidedAt: result === "inconclusive" ? null : result === byFamily ? since : brokeAt,
    hasDrifted: brokeAt !== null && brokeAt > (test(independent).passedAt ?? Infinity),
    brokeAt,
    reason,
    path: settings.isTimed ? path : [],
  };
}

/**
 * Tests for strictly lower cost. A task above the ceiling voids the claim, since clipping it would
 * hide a runaway. An absent trial costs the candidate the ceiling, and the incumbent nothing.
 */
export function testCost(
  { all, independent, spaced }: RowTraffic,
  ceiling: number | null,
  { alpha }: Settings,
): CostTest {
  const inBoth = (arm: Arm): Float64Array =>
    all.cost[arm].filter((_, i) => ARMS.every((each) => all.cost[each][i] !== ABSENT));
  const seen = {
    units: inBoth("candidate").length,
    ...byArm((arm) => orNull(mean(inBoth(arm)))),
    ceiling,
  };
  const unpriced = sum(ARMS.map((arm) => all.cost[arm].filter(Number.isNaN).length));
  const over = all.costliest.filter((dollars) => dollars > ceiling! * (1 + 1e-9)).length;
  const voided = (reason: string): CostTest => ({
    ...seen,
    result: "void",
    decidedAt: null,
    reason,
  });
  if (unpriced > 0) return voided(`the cost of ${count(unpriced, "task")} is unknown`);
  if (ceiling === null) {
    return voided("the receipt has no ceiling on what one task can cost, and none was declared");
  }
  const savings = ({ cost }: Units): { toPass: Float64Array; toFail: Float64Array } => {
    // Any scale that holds every cost will do; a free candidate's ceiling is 0.
    const scale = ceiling || largest(cost.incumbent) || 1;
    const toPass = cost.incumbent.map((spent, i) => {
      const own = cost.candidate[i] === ABSENT ? ceiling : cost.candidate[i];
      return (Math.min(scale, Math.max(0, spent)) - Math.min(scale, own)) / scale;
    });
    const widest = Math.max(scale, largest(cost.incumbent));
    const toFail = cost.incumbent.map((spent, i) =>
      spent === ABSENT || cost.candidate[i] === ABSENT
        ? NaN
        : (spent - Math.min(widest, cost.candidate[i])) / widest
    );
    return { toPass, toFail };
  };
  const goal = { margin: 0, alpha };
  const test = (units: Units): ReturnType<typeof sequentialTest> =>
    sequentialTest(savings(units), goal);
  const { result, since } = test(independent);
  if (result === "inferior") return { ...seen, result: "higher", decidedAt: since, reason: null };
  const brokeAt = firstBreak(savings(spaced).toFail, goal);
  if (brokeAt !== null) {
    const reason = `by request ${integer(brokeAt)}, a stretch of the traffic was shown dearer`;
    return { ...seen, result: "higher", decidedAt: brokeAt, reason };
  }
  if (over > 0) {
    return voided(`${count(over, "task")} cost more than the ceiling of ${dollars(ceiling)}`);
  }
  const isLower = result === "non_inferior" && (all === independent || test(all).result === result);
  return {
    ...seen,
    result: isLower ? "lower" : "inconclusive",
    decidedAt: isLower ? since : null,
    reason: null,
  };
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
