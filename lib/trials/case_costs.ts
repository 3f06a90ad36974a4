import type { Arm } from "./arms.ts";
import { labelsOf, numbersOf } from "./frame.ts";
import type { CostPart, RowCosts } from "./row_costs.ts";
import { rowsOf, type Scored } from "./scored.ts";
import { isExcluded } from "./status.ts";
import { perCase, tallyOf } from "./tally.ts";
import { YES } from "./trial_schema.ts";

/**
 * One system's cost per case, reduced by the same means as scores, so that extra repeats of hard
 * cases in one arm fake no saving. A trial costs all its attempts, accepted or not.
 */
export interface CaseCosts {
  /** The rows that count, earlier attempts included. */
  rows: Int32Array;
  /** Dollars per trial; a floor where `unpriced` is above 0. */
  cost: Float64Array;
  /** The share of trials accepted, and accepted without a recovery step. */
  accepted: Float64Array;
  firstPass: Float64Array;
  /** Per trial; NaN where unknown, and absent without the column. */
  reviewMinutes: Float64Array | undefined;
  /** Rows whose cost is unknown. */
  unpriced: Int32Array;
  /** Infrastructure failures with no cost, which were priced against the claim. */
  assumed: Int32Array;
  /** `cost` in its parts. An attempt that was retried counts as `retry`. */
  parts: Map<CostPart, Float64Array>;
  /** Why the first unpriced row has no cost. */
  reason: string | null;
}

/** Whose cost to reduce, and on which cases. */
export interface CaseCostOptions {
  system: string;
  /** An unpriced infrastructure failure costs the candidate its mean, and the incumbent nothing. */
  arm: Arm;
  /** Use only the variants that this system attempted too. */
  pairedWith?: string;
}

/** Reduces one system's costs to cases. */
export function caseCostsOf(scored: Scored, costs: RowCosts, options: CaseCostOptions): CaseCosts {
  const { frame, layout: { variants, cases } } = scored;
  const { rows, weights } = weighRows(scored, options);
  const standIn = options.arm === "candidate" ? meanPricedCost(rows, scored, costs) : 0;
  const minutes = numbersOf(frame, "review_minutes");
  const recovered = labelsOf(frame, "recovered")?.codes;

  const perCaseValues = (): Float64Array => new Float64Array(cases.count);
  const [cost, accepted, reviewMinutes, retry] = Array.from(Array(4), perCaseValues);
  const firstPass = recovered ? perCaseValues() : accepted;
  const [unpriced, assumed] = [new Int32Array(cases.count), new Int32Array(cases.count)];
  const partValues = costs.parts.map(([, values]) => values);
  const partTotals = costs.parts.map(([part]) => part === "retry" ? retry : perCaseValues());
  let reason: string | null = null;

  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const v = variants.codes[row];
    const c = cases.codes[v];
    const isFailure = isExcluded(frame.status[row]);
    const isAssumed = costs.gap[row] !== 0 && isFailure && !Number.isNaN(standIn);
    const dollars = isAssumed ? Math.max(standIn, costs.known[row]) : costs.known[row];
    cost[c] += weights[v] * dollars;
    if (isAssumed) assumed[c]++;
    else if (costs.gap[row] !== 0) {
      unpriced[c]++;
      reason ??= costs.reasons[costs.gap[row]];
    }

    if (isAssumed || frame.lastAttempt[row] !== row) retry[c] += weights[v] * dollars;
    else {
      for (let p = 0; p < partValues.length; p++) {
        partTotals[p][c] += weights[v] * (partValues[p][row] || 0);
      }
    }
    if (scored.accepted[row] === 1) {
      accepted[c] += weights[v];
      if (recovered && recovered[row] !== YES) firstPass[c] += weights[v];
    }
    if (minutes && !(isFailure && Number.isNaN(minutes[row]))) {
      reviewMinutes[c] += weights[v] * minutes[row];
    }
  }
  const parts = new Map(costs.parts.map(([part], p) => [part, partTotals[p]])).set("retry", retry);
  return {
    rows,
    cost,
    accepted,
    firstPass,
    reviewMinutes: minutes && reviewMinutes,
    unpriced,
    assumed,
    parts,
    reason,
  };
}

/** The rows that count, and the weight in its case of one trial of each variant. */
function weighRows(
  scored: Scored,
  { system, pairedWith = system }: CaseCostOptions,
): { rows: Int32Array; weights: Float64Array } {
  const { variants, cases } = scored.layout;
  const [own, other] = [tallyOf(scored, system).attempted, tallyOf(scored, pairedWith).attempted];
  const counts = new Int32Array(variants.count);
  let isAllPaired = true;
  for (let v = 0; v < counts.length; v++) {
    if (own[v] > 0 && other[v] > 0) counts[v] = 1;
    else if (own[v] > 0) isAllPaired = false;
  }
  const variantsOfCase = perCase(counts, scored);
  const weights = new Float64Array(variants.count);
  for (let v = 0; v < counts.length; v++) {
    if (counts[v]) weights[v] = 1 / (own[v] * variantsOfCase[cases.codes[v]]);
  }
  const rows = rowsOf(scored, system);
  return { rows: isAllPaired ? rows : rows.filter((row) => counts[variants.codes[row]]), weights };
}

/** Of the calls that went through; NaN if none has a price. */
function meanPricedCost(rows: Int32Array, { frame }: Scored, costs: RowCosts): number {
  let [total, priced] = [0, 0];
  for (let i = 0; i < rows.length; i++) {
    if (costs.gap[rows[i]] !== 0 || isExcluded(frame.status[rows[i]])) continue;
    total += costs.known[rows[i]];
    priced++;
  }
  return total / priced;
}
