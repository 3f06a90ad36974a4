import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { hashText } from "../../core/random.ts";
import { largest, mean } from "../../stats/descriptive.ts";
import { type Arm, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { costPerCase } from "../../trials/cost/case_costs.ts";
import { firstItems } from "../../table/codes.ts";
import { labelColumn } from "../../table/frame.ts";
import { againstTheClaim, type Pairs } from "../../trials/pairing/pairs.ts";
import type { RowCosts } from "../../trials/cost/row_costs.ts";
import { caseId, type Scored, systemRows } from "../../trials/scoring/scored.ts";
import { hasAnswer } from "../../trials/schema/status.ts";
import { caseQuality, perCase, tallySystem } from "../../trials/scoring/tally.ts";
import { parseTime } from "../../table/times.ts";

/** One request in both arms or, on a live split, a few neighbouring ones. NaN is unknown. */
export interface Units {
  /** In quality: as scored, and with untrusted trials against the claim. */
  difference: Float64Array;
  worstDifference: Float64Array;
  /** As scored, but with the candidate's failed calls at the bottom: an outage is a break too. */
  withFailedCalls: Float64Array;
  /** Dollars per task; `ABSENT` for an arm that has no trial. */
  cost: ByArm<Float64Array>;
  /** The dollars of the candidate's costliest trial. */
  costliest: Float64Array;
}

/** Some of a log's requests, in the order in which they started, in three ways. */
export interface RowTraffic {
  all: Units;
  /** The first request of each family. Only these are independent, and only they give bounds. */
  independent: Units;
  /** Without the bursts of one family, which would look like a break. */
  spaced: Units;
}

/** A production log, ready to give the traffic of any set of its cases. */
export interface ProductionLog {
  isTimed: boolean;
  trafficOf(cases: readonly number[]): RowTraffic;
}

/** The cost of a unit in an arm that did not attempt it. */
export const ABSENT = -1;

/** A family counts for the change detector at most once in this many requests. */
const FAMILY_SPACING = 50;

/** Refuses a log that is not of the kind that the user says, and returns that kind. */
export function requireTrafficKind(
  scored: Scored,
  systems: ByArm<string>,
  live: boolean,
): "shadow" | "split" {
  const attempted = byArm((arm) => perCase(tallySystem(scored, systems[arm]).attempted, scored));
  const isShadow = attempted.incumbent.some((count, c) => count > 0 && attempted.candidate[c] > 0);
  const problem = !live && !isShadow
    ? "No request was answered by both systems. If this is a randomised split of live " +
      `traffic, say ${option("live")}.`
    : live && isShadow
    ? "Some requests were answered by both systems, so this is shadow traffic: drop " +
      `${option("live")}.`
    : live && (labelColumn(scored.frame, "timestamp")?.count ?? 1) === 1
    ? "A live split pairs the arms' requests by start time, so it needs a timestamp column."
    : undefined;
  if (problem) throw new ParityError("not_pairable", problem);
  return live ? "split" : "shadow";
}

/** On shadow traffic both arms answer each request. On a live split each request goes to one. */
export function productionLog(
  pairs: Pairs,
  perRow: RowCosts,
  kind: "shadow" | "split",
): ProductionLog {
  const { scored, systems } = pairs;
  const starts = startTimes(pairs);
  const costs = byArm((arm) => costPerCase(scored, perRow, { system: systems[arm], arm }));
  const cost = byArm((arm) =>
    costs[arm].cost.map((dollars, c) => {
      // An unexplained 0 may stand for any cost, as a missing trial may.
      const isAbsent = pairs[arm].attempted[c] === 0 || costs[arm].bareZeros[c] > 0;
      return costs[arm].unpriced[c] > 0 ? NaN : isAbsent ? ABSENT : dollars;
    })
  );
  const hasFailed = failedCalls(pairs);
  const answered = byArm((arm) => caseQuality(scored, systems[arm]));
  const unitsOf = (order: readonly number[]): Units => {
    const blocks = kind === "split" ? inBlocks(pairs, order) : undefined;
    const of = (arm: Arm, values: Float64Array, ifNone = NaN): Float64Array => {
      const units = new Float64Array((blocks ?? order).length);
      return blocks
        ? units.map((_, i) => blockMean(values, blocks[i][arm], ifNone))
        : units.map((_, i) => values[order[i]]);
    };
    const minus = (candidate: Float64Array, incumbent: Float64Array): Float64Array =>
      candidate.map((value, i) => value - incumbent[i]);
    const difference = minus(
      of("candidate", pairs.candidate.quality),
      of("incumbent", pairs.incumbent.quality),
    );
    const afterFailures = minus(
      of("candidate", answered.candidate.map((value, c) => hasFailed[c] ? 0 : value)),
      of("incumbent", answered.incumbent),
    );
    const { costliest } = costs.candidate;
    return {
      difference,
      worstDifference: minus(
        of("candidate", pairs.candidate.worstQuality),
        of("incumbent", pairs.incumbent.worstQuality, againstTheClaim("incumbent", 0, 0, 1)),
      ),
      withFailedCalls: afterFailures,
      cost: byArm((arm) =>
        blocks
          ? Float64Array.from(blocks, (block) => blockCost(cost[arm], block[arm]))
          : of(arm, cost[arm])
      ),
      costliest: blocks
        ? Float64Array.from(blocks, (block) => largest(block.candidate.map((c) => costliest[c])))
        : of("candidate", costliest),
    };
  };
  return {
    isTimed: starts !== undefined,
    trafficOf(cases) {
      const order = inStartOrder(scored, cases, starts);
      const all = unitsOf(order);
      const every = (spacing: number): Units => {
        const kept = spacedByFamily(scored, order, spacing);
        return kept.length === order.length ? all : unitsOf(kept);
      };
      return { all, independent: every(Infinity), spaced: every(FAMILY_SPACING) };
    },
  };
}

/** When each case of the layout started in either arm; `undefined` without timestamps. */
function startTimes({ scored, systems }: Pairs): Float64Array | undefined {
  const { frame, layout: { variants, cases } } = scored;
  const stamps = labelColumn(frame, "timestamp");
  if (!stamps || stamps.count === 1) return undefined;
  const times = stamps.values.map((stamp) => parseTime(`${stamp}`));
  const starts = new Float64Array(cases.count).fill(Infinity);
  for (const system of Object.values(systems)) {
    for (const row of systemRows(scored, system)) {
      const time = times[stamps.codes[row]];
      if (Number.isNaN(time)) {
        throw new ParityError(
          "invalid_cell",
          `${frame.where(row)}: timestamp is ${quote(stamps.at(row) ?? "")}. The ` +
            "production test takes requests by start time: write 2027-01-31T09:30:00Z, or a " +
            "number, on every row.",
        );
      }
      const c = cases.codes[variants.codes[row]];
      starts[c] = Math.min(starts[c], time);
    }
  }
  return starts;
}

/** Ties fall in a seeded shuffle. Without timestamps, the order of the file is all there is. */
function inStartOrder(
  scored: Scored,
  cases: readonly number[],
  starts: Float64Array | undefined,
): number[] {
  if (!starts) {
    const firstRows = firstItems(scored.frame.cases);
    return cases.toSorted((a, b) => firstRows[a] - firstRows[b]);
  }
  const draw = new Uint32Array(scored.layout.cases.count);
  for (const c of cases) draw[c] = hashText(caseId(scored, c));
  return cases.toSorted((a, b) => starts[a] - starts[b] || draw[a] - draw[b]);
}

/** Keeps a request only if its family was last kept `spacing` requests ago, or never. */
function spacedByFamily(
  { layout: { families } }: Scored,
  order: readonly number[],
  spacing: number,
): number[] {
  const lastKept = new Float64Array(families.count).fill(-Infinity);
  return order.filter((c, i) => {
    const isDue = i - lastKept[families.codes[c]] >= spacing;
    if (isDue) lastKept[families.codes[c]] = i;
    return isDue;
  });
}

/**
 * Cuts a live split into blocks, each ending as soon as it has a request of both arms. So an uneven
 * split loses no request, and a growing log changes no block. Each request of the candidate after
 * the last block is one whose incumbent is missing.
 */
function inBlocks({ candidate }: Pairs, order: readonly number[]): ByArm<number[]>[] {
  const blocks: ByArm<number[]>[] = [];
  let open: ByArm<number[]> = byArm(() => []);
  for (const c of order) {
    open[candidate.attempted[c] > 0 ? "candidate" : "incumbent"].push(c);
    if (open.incumbent.length === 0 || open.candidate.length === 0) continue;
    blocks.push(open);
    open = byArm(() => []);
  }
  return blocks.concat(open.candidate.map((c) => ({ incumbent: [], candidate: [c] })));
}

function blockMean(values: Float64Array, cases: readonly number[], ifNone: number): number {
  return cases.length === 0
    ? ifNone
    : mean(cases.map((c) => values[c]).filter((value) => !Number.isNaN(value)));
}

function blockCost(cost: Float64Array, cases: readonly number[]): number {
  const each = cases.map((c) => cost[c]);
  return each.length === 0 || each.includes(ABSENT) ? ABSENT : mean(each);
}

/** Per case: 1 if the candidate has no score because its calls failed, and not their grading. */
function failedCalls({ scored, systems, candidate }: Pairs): Uint8Array {
  const { frame, layout: { variants, cases } } = scored;
  const hasFailed = new Uint8Array(cases.count);
  for (const row of systemRows(scored, systems.candidate)) {
    const c = cases.codes[variants.codes[row]];
    if (
      candidate.scored[c] === 0 && frame.lastAttempt[row] === row && !hasAnswer(frame.status[row])
    ) hasFailed[c] = 1;
  }
  return hasFailed;
}
