import { ParityError, quote } from "../core/error.ts";
import { type Arm, type ByArm, byArm } from "./arms.ts";
import { type Group, groupsOf } from "./groups.ts";
import { refuseSharedResponses } from "./responses.ts";
import { caseId, rowsOf, type Scored } from "./scored.ts";
import { meanPerCase, perCase, type Tally, tallyOf } from "./tally.ts";

/** One arm, per case. */
export interface ArmCases {
  /** Trials to variant, variants to case, over the variants that both arms scored; else NaN. */
  quality: Float64Array;
  attempted: Int32Array;
  scored: Int32Array;
  outputFailures: Int32Array;
  /** Trials that the other arm has and this one lacks, up to this arm's own number of repeats. */
  missing: Int32Array;
}

/** Two systems side by side, per case. */
export interface Pairs extends ByArm<ArmCases> {
  scored: Scored;
  systems: ByArm<string>;
  tallies: ByArm<Tally>;
  /** Candidate minus incumbent, in quality; NaN for a case that does not pair. */
  difference: Float64Array;
  /** The same, with the candidate's excluded and missing trials scored at the bottom. */
  worstDifference: Float64Array;
  /** Variants that an arm attempted but that the two did not both score. */
  droppedVariants: Int32Array;
  /** The cases that either arm attempted, by row of the result. */
  groups: Group[];
}

const latest = new WeakMap<Scored, Pairs>();

/** Pairs two systems case by case. Refuses two that have no case in common. */
export function pairArms(scored: Scored, systems: ByArm<string>): Pairs {
  const last = latest.get(scored);
  const isSame = last?.systems.incumbent === systems.incumbent &&
    last.systems.candidate === systems.candidate;
  if (isSame) return last;

  refuseSharedResponses(scored.frame, byArm((arm) => rowsOf(scored, systems[arm])));
  const tallies = byArm((arm) => tallyOf(scored, systems[arm]));
  const { incumbent, candidate } = tallies;
  if (!incumbent.attempted.some((count, v) => count > 0 && candidate.attempted[v] > 0)) {
    throw nothingInCommon(scored, systems, tallies);
  }

  const isPaired = (v: number): boolean => incumbent.scored[v] > 0 && candidate.scored[v] > 0;
  const missing = {
    incumbent: missingTrials(incumbent, candidate),
    candidate: missingTrials(candidate, incumbent),
  };
  const armCases = (arm: Arm): ArmCases => {
    const { sum, scored: count, attempted, outputFailures } = tallies[arm];
    return {
      quality: meanPerCase(scored, (v) => isPaired(v) ? sum[v] / count[v] : NaN),
      attempted: perCase(attempted, scored),
      scored: perCase(count, scored),
      outputFailures: perCase(outputFailures, scored),
      missing: perCase(missing[arm], scored),
    };
  };
  const arms = byArm(armCases);
  const pairs: Pairs = {
    scored,
    systems,
    tallies,
    ...arms,
    ...differences(scored, tallies, missing.candidate),
    groups: attemptedGroups(scored, [arms.incumbent.attempted, arms.candidate.attempted]),
  };
  latest.set(scored, pairs);
  return pairs;
}

/** The rows of a result, each with the cases for which any of these counts is above 0. */
export function attemptedGroups({ layout }: Scored, attempted: readonly Int32Array[]): Group[] {
  const groupOfCase = new Int32Array(layout.groups.length).fill(-1);
  for (const counts of attempted) {
    for (let c = 0; c < counts.length; c++) if (counts[c] > 0) groupOfCase[c] = layout.groups[c];
  }
  return groupsOf(groupOfCase, layout.groupNames, layout.families);
}

function differences(
  scored: Scored,
  { incumbent, candidate }: ByArm<Tally>,
  missing: Int32Array,
): Pick<Pairs, "difference" | "worstDifference" | "droppedVariants"> {
  const against = (v: number, trials: number): number =>
    candidate.sum[v] / trials - incumbent.sum[v] / incumbent.scored[v];
  const dropped = new Int32Array(missing.length);
  let hasGaps = false;
  for (let v = 0; v < missing.length; v++) {
    const isAttempted = incumbent.attempted[v] + candidate.attempted[v] > 0;
    if (isAttempted && (incumbent.scored[v] === 0 || candidate.scored[v] === 0)) dropped[v] = 1;
    if (candidate.scored[v] < candidate.attempted[v] + missing[v]) hasGaps = true;
  }
  const difference = meanPerCase(scored, (v) => against(v, candidate.scored[v]));
  return {
    difference,
    worstDifference: hasGaps
      ? meanPerCase(scored, (v) => against(v, candidate.attempted[v] + missing[v]))
      : difference,
    droppedVariants: perCase(dropped, scored),
  };
}

function missingTrials(own: Tally, other: Tally): Int32Array {
  const missing = new Int32Array(own.attempted.length);
  for (let v = 0; v < missing.length; v++) {
    const lacking = Math.min(own.mostRepeats, other.attempted[v]) - own.attempted[v];
    if (lacking > 0) missing[v] = lacking;
  }
  return missing;
}

function nothingInCommon(scored: Scored, systems: ByArm<string>, tallies: ByArm<Tally>): Error {
  const { layout } = scored;
  const example = (arm: Arm): string => {
    const v = tallies[arm].attempted.findIndex((count) => count > 0);
    return `${quote(systems[arm])} has ids like ${quote(caseId(scored, layout.cases.codes[v]))}`;
  };
  return new ParityError(
    `The two systems have no case in common, so nothing pairs: ${example("incumbent")}, and ` +
      `${example("candidate")}. Both must answer the same case_id` +
      (scored.frame.columns.has("variant") ? " and variant" : "") +
      (layout.by === "bank" || layout.by === "none" ? "." : ` with the same ${layout.by}.`),
  );
}
