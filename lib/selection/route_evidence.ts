import { listOf, ParityError, quote } from "../core/error.ts";
import { mean, sum } from "../stats/descriptive.ts";
import { caseCostsOf } from "../trials/case_costs.ts";
import { pairArms } from "../trials/pairs.ts";
import { caseQuality, perCase, tallyOf } from "../trials/tally.ts";
import type { Field } from "./field.ts";

/** What answering gives, per case. Quality is a difference from the incumbent's. */
export interface Answers {
  /** NaN where no trial was scored. */
  difference: Float64Array;
  /** With excluded and missing trials at the bottom. */
  worstDifference: Float64Array;
  /** Dollars per trial. */
  cost: Float64Array;
  /** The share accepted; NaN if acceptance is unknown. */
  accepted: Float64Array;
}

/** The systems that a router can use, the incumbent first. */
export interface RouteEvidence {
  systems: string[];
  answers: Answers[];
  /** The incumbent's; NaN for a case that it has no score on, which routing leaves out. */
  quality: Float64Array;
  warnings: string[];
}

/** Each priced system's answers. One with an unknown cost is left out: it is never the cheaper. */
export function routeEvidence({ scored, perRow, settings }: Field): RouteEvidence {
  const { incumbent, candidates } = settings;
  const quality = caseQuality(scored, incumbent);
  const base = tallyOf(scored, incumbent).attempted;
  const same = quality.map((value) => value - value);
  const evidence: RouteEvidence = { systems: [], answers: [], quality, warnings: [] };
  for (const system of [incumbent, ...candidates]) {
    const arm = system === incumbent ? "incumbent" : "candidate";
    const { cost, accepted, unpriced, reason } = caseCostsOf(scored, perRow, {
      system,
      arm,
      pairedWith: incumbent,
    });
    if (sum(unpriced) > 0) {
      const unknown = `The cost of ${quote(system)} is unknown (${reason})`;
      if (arm === "incumbent") {
        throw new ParityError(`${unknown}, and routing needs it. ${WAY_OUT}`);
      }
      evidence.warnings.push(`${unknown}, so no request is routed to it.`);
      continue;
    }
    const tally = tallyOf(scored, system);
    const attempted = perCase(tally.attempted.map((n, v) => n && base[v]), scored);
    const usual = mean(cost.filter((_, c) => attempted[c] > 0));
    const { difference, worstDifference } = arm === "incumbent"
      ? { difference: same, worstDifference: same }
      : pairArms(scored, { incumbent, candidate: system });
    evidence.systems.push(system);
    evidence.answers.push({
      difference,
      worstDifference: worstDifference.map((value, c) => Number.isNaN(value) ? -quality[c] : value),
      cost: cost.map((dollars, c) => attempted[c] > 0 ? dollars : usual),
      accepted: tally.isAcceptanceKnown ? accepted : accepted.fill(NaN),
    });
  }
  if (evidence.systems.length > 1) return evidence;
  throw new ParityError(
    `No candidate has a known cost (${listOf(candidates)}), so there is nothing to mix. ${WAY_OUT}`,
  );
}

/** The share of a case that a system answers. */
export type Shares = (system: number, c: number) => number;

/** The mean over a mix's draws of a value that each system has per case. Other cases hold 0. */
export function mixedValues(
  bySystem: readonly Float64Array[],
  cases: Int32Array,
  shareOf: Shares,
): Float64Array {
  const mixed = new Float64Array(bySystem[0].length);
  bySystem.forEach((values, s) => {
    for (let i = 0; i < cases.length; i++) {
      const share = shareOf(s, cases[i]);
      if (share !== 0) mixed[cases[i]] += share * values[cases[i]];
    }
  });
  return mixed;
}

/** What a mix gives on these cases. */
export function mixedAnswers(
  { answers }: RouteEvidence,
  cases: Int32Array,
  shareOf: Shares,
): Answers {
  const mixed = (key: keyof Answers): Float64Array =>
    mixedValues(answers.map((own) => own[key]), cases, shareOf);
  const [difference, worst] = [mixed("difference"), mixed("worstDifference")];
  const hasGaps = cases.some((c) => difference[c] !== worst[c]);
  return {
    difference,
    worstDifference: hasGaps ? worst : difference,
    cost: mixed("cost"),
    accepted: mixed("accepted"),
  };
}

const WAY_OUT = "Give the trials a cost_usd column, or price them with --prices or " +
  "--per-call SYSTEM=DOLLARS.";
