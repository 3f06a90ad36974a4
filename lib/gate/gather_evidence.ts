import { type Arm, byArm } from "../trials/arms.ts";
import { caseCostsOf } from "../trials/case_costs.ts";
import type { Pairs } from "../trials/pairs.ts";
import { type RowCosts, rowCostsOf } from "../trials/row_costs.ts";
import { placesAmong } from "../trials/codes.ts";
import { toScore, toScoreDifference } from "../trials/scale.ts";
import { caseQuality, perCase } from "../trials/tally.ts";
import { type Contract, eventGates, planFor } from "./contract.ts";
import type { ArmCounts, ArmScores, CaseFacts, Evidence } from "./evidence.ts";
import { adverseCounts, eventCounts, otherModels, rejectedQuality } from "./gather_counts.ts";

/** Paired trials, seen from a list of cases that may or may not each have trials. */
export interface Alignment {
  pairs: Pairs;
  /** For each listed case, its number in the pairs, or -1. */
  places: Int32Array;
  /** What the contract plans for each listed case. */
  plans: { variants: number; trials: number }[];
}

/** Lines the pairs up with the listed cases. */
export function align(contract: Contract, cases: CaseFacts, pairs: Pairs): Alignment {
  // Rows follow banks here, so a case's number in the pairs is the code of its id.
  const { incumbent, candidate, scored: { frame } } = pairs;
  const places = placesAmong<unknown>([null, ...cases.id], frame.cases.values).subarray(1)
    .map((c) => c >= 0 && incumbent.attempted[c] + candidate.attempted[c] > 0 ? c : -1);
  const planOf = new Map([...new Set(cases.bank)].map((bank) => [bank, planFor(contract, bank)]));
  return {
    pairs,
    places,
    plans: cases.bank.map((bank) => planOf.get(bank)!),
  };
}

/**
 * Reduces trials to what the rules read. The list of cases and the contract's plan say what should
 * be there, so a trial that was deleted from the results counts as missing.
 */
export function gatherEvidence(contract: Contract, cases: CaseFacts, aligned: Alignment): Evidence {
  const { pairs, places } = aligned;
  const { frame, scale } = pairs.scored;
  const counts = byArm((arm) => armCounts(aligned, arm));
  const costs = rowCostsOf(frame, contract.scoring.review_rate ?? undefined);
  const rejected = rejectedQuality(pairs);
  const hasGaps = rejected !== undefined ||
    [counts.candidate.excluded, counts.candidate.missing, counts.incumbent.missing]
      .some((gaps) => gaps.some((count) => count > 0));
  const alone = caseQuality(pairs.scored, pairs.systems.incumbent);
  return {
    cases,
    counts,
    blocking: Object.fromEntries(
      eventGates(contract).map(([gate]) => {
        const { events, unknown, unchecked } = eventCounts(pairs, "candidate", gate);
        return [gate, {
          events: listed(events, places),
          unknown: listed(unknown, places),
          unchecked: listed(unchecked, places),
        }];
      }),
    ),
    otherModels: frame.columns.has("model_used")
      ? byArm((arm) => otherModels(pairs, arm, contract.systems[arm].model))
      : null,
    scores: {
      ...byArm((arm) => armScores(aligned, arm, costs)),
      incumbentAlone: measured(places, (c) => toScore(alone[c], scale)),
      worstDifference: hasGaps
        ? worstDifferences(aligned, rejected).map((d) => rounded(toScoreDifference(d, scale)))
        : null,
    },
  };
}

/** A per-case count of the pairs, in the order of the listed cases. */
export function listed(perCase: ArrayLike<number>, places: Int32Array): number[] {
  const values = new Array<number>(places.length);
  for (let i = 0; i < places.length; i++) values[i] = places[i] < 0 ? 0 : perCase[places[i]];
  return values;
}

function measured(
  places: Int32Array,
  valueOf: (c: number) => number,
  ifAbsent: number | null = null,
): (number | null)[] {
  const values = new Array<number | null>(places.length);
  for (let i = 0; i < places.length; i++) {
    values[i] = places[i] < 0 ? ifAbsent : rounded(valueOf(places[i]));
  }
  return values;
}

/** Twelve decimals: enough for any score or price, and short of floating-point dust. */
function rounded(value: number): number | null {
  return Number.isNaN(value) ? null : Math.round(value * 1e12) / 1e12 + 0;
}

function armCounts({ pairs, places, plans }: Alignment, arm: Arm): ArmCounts {
  const attempted = listed(pairs[arm].attempted, places);
  const scored = listed(pairs[arm].scored, places);
  const adverse = adverseCounts(pairs, arm);
  return {
    scored,
    outputFailures: listed(pairs[arm].outputFailures, places),
    excluded: attempted.map((count, i) => count - scored[i]),
    missing: attempted.map((count, i) => Math.max(0, plans[i].variants * plans[i].trials - count)),
    adverseMisses: listed(adverse.misses, places),
    adverseUnknown: listed(adverse.unknown, places),
    adverseUnchecked: listed(adverse.unchecked, places),
  };
}

function armScores({ pairs, places }: Alignment, arm: Arm, perRow: RowCosts): ArmScores {
  const { scored, systems, tallies } = pairs;
  const pairedWith = systems[arm === "incumbent" ? "candidate" : "incumbent"];
  const costs = caseCostsOf(scored, perRow, { system: systems[arm], arm, pairedWith });
  const { isAcceptanceKnown, accepted } = tallies[arm];
  return {
    score: measured(places, (c) => toScore(pairs[arm].quality[c], scored.scale)),
    acceptedTrials: isAcceptanceKnown ? listed(perCase(accepted, scored), places) : null,
    acceptedShare: isAcceptanceKnown
      ? measured(places, (c) => costs.accepted[c], 0) as number[]
      : null,
    cost: perRow.parts.length > 0
      ? measured(places, (c) => costs.unpriced[c] > 0 ? NaN : costs.cost[c], 0)
      : null,
    reviewMinutes: costs.reviewMinutes ? measured(places, (c) => costs.reviewMinutes![c], 0) : null,
  };
}

/**
 * Each case's difference in quality with the candidate's excluded, missing and rejected trials at
 * the bottom, and the incumbent's missing ones at the top: deleting rows can then gain nothing.
 */
function worstDifferences({ pairs, places, plans }: Alignment, rejected?: Float64Array): number[] {
  const { cases } = pairs.scored.layout;
  const { incumbent, candidate } = pairs.tallies;
  const planned = new Int32Array(cases.count);
  places.forEach((c, i) => c >= 0 && (planned[c] = plans[i].trials));
  const total = new Float64Array(cases.count);
  const [seen, counted] = [new Int32Array(cases.count), new Int32Array(cases.count)];
  for (let v = 0; v < cases.codes.length; v++) {
    if (incumbent.attempted[v] + candidate.attempted[v] === 0) continue;
    const c = cases.codes[v];
    const missing = Math.max(0, planned[c] - incumbent.attempted[v]);
    seen[c]++;
    if (incumbent.scored[v] + missing === 0) continue;
    counted[c]++;
    total[c] +=
      (candidate.sum[v] - (rejected?.[v] ?? 0)) / Math.max(planned[c], candidate.attempted[v]) -
      (incumbent.sum[v] + missing) / (incumbent.scored[v] + missing);
  }
  return Array.from(places, (c, i) => {
    if (c < 0) return -1;
    const absent = Math.max(0, plans[i].variants - seen[c]);
    return (total[c] - absent) / (counted[c] + absent);
  });
}
