import { unseenCostShare } from "../../analysis/cost/spend_ratio.ts";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { mean, sum } from "../../stats/descriptive.ts";
import { costPerCase } from "../../trials/cost/case_costs.ts";
import { otherModelWarnings } from "../../trials/pairing/other_models.ts";
import { caseQuality, perCase, tallySystem } from "../../trials/scoring/tally.ts";
import type { CandidateSet } from "../candidate_set.ts";

/** What answering gives, per case. Quality is a difference from the incumbent's. */
export interface Answers {
  /** NaN where no trial was scored. */
  difference: Float64Array;
  /** With untrusted trials against the claim. */
  worstDifference: Float64Array;
  /** Dollars per trial. */
  cost: Float64Array;
  /** The share accepted; NaN if acceptance is unknown. */
  accepted: Float64Array;
  worstAccepted: Float64Array; /** The dollars of the costliest trial. */
  costliest: Float64Array;
  /** The share of the trials due whose cost is not on record. */
  unseen: Float64Array;
}

/** The systems that a router can use, the incumbent first. */
export interface RouteEvidence {
  systems: string[];
  answers: Answers[];
  /** The incumbent's; NaN for a case that it has no score on. */
  quality: Float64Array;
  /** 1 for a case that any of the systems attempted. */
  isTried: Uint8Array;
  warnings: Notice[];
}

/** Each priced system's answers. One with an unknown cost is left out: it is never the cheaper. */
export function routeEvidence({ scored, perRow, settings, pairWith }: CandidateSet): RouteEvidence {
  const { incumbent, candidates } = settings;
  const quality = caseQuality(scored, incumbent);
  const base = tallySystem(scored, incumbent).attempted;
  const same = quality.map((value) => value - value);
  const evidence: RouteEvidence = {
    systems: [],
    answers: [],
    quality,
    isTried: new Uint8Array(quality.length),
    warnings: [],
  };
  for (const system of [incumbent, ...candidates]) {
    const arm = system === incumbent ? "incumbent" : "candidate";
    const pairs = arm === "candidate" ? pairWith(system) : undefined;
    const { cost, accepted, worstAccepted, unpriced, reason, costliest, bareZeros } = costPerCase(
      scored,
      perRow,
      {
        system,
        arm,
        pairedWith: incumbent,
        otherModels: pairs?.otherModels.candidate,
      },
    );
    if (sum(unpriced) > 0) {
      const unknown = `The cost of ${quote(system)} is unknown (${reason})`;
      if (arm === "incumbent") {
        throw new ParityError("unknown_cost", `${unknown}, and routing needs it. ${WAY_OUT}`);
      }
      evidence.warnings.push(notice("unknown_cost", `${unknown}, so no request is routed to it.`));
      continue;
    }
    const tally = tallySystem(scored, system);
    const attempted = perCase(tally.attempted.map((n, v) => n && base[v]), scored);
    const usual = mean(cost.filter((_, c) => attempted[c] > 0));

    if (pairs?.flaw) {
      throw new ParityError("unfit_results", `No mix can be judged: ${pairs.flaw}.`, { system });
    }
    evidence.warnings.push(...pairs ? otherModelWarnings(pairs.otherModels, pairs.systems) : []);
    perCase(tally.attempted, scored).forEach((trials, c) =>
      evidence.isTried[c] ||= Math.sign(trials)
    );
    evidence.systems.push(system);
    evidence.answers.push({
      difference: pairs?.difference ?? same,
      // A case that only some third system attempted is a gap in both arms.
      worstDifference: pairs?.worstDifference.map((value) => Number.isNaN(value) ? -1 : value) ??
        new Float64Array(same.length),
      costliest,
      unseen: cost.map((_, c) =>
        pairs
          ? (attempted[c] > 0
            ? unseenCostShare(pairs, bareZeros, [{ cases: Int32Array.of(c) }])
            : 1)
          : 0
      ),
      cost: cost.map((dollars, c) => attempted[c] > 0 ? dollars : usual),
      accepted: tally.isAcceptanceKnown ? accepted : accepted.fill(NaN),
      worstAccepted: worstAccepted ?? accepted,
    });
  }
  if (evidence.systems.length > 1) return evidence;
  throw new ParityError(
    "unknown_cost",
    `No candidate has a known cost (${listOf(candidates)}), so there is nothing to mix. ${WAY_OUT}`,
  );
}

/** The share of a case that a system answers. */
export type MixShares = (system: number, c: number) => number;

/** The mean over a mix's draws of a value that each system has per case. Other cases hold 0. */
export function mixedValues(
  bySystem: readonly Float64Array[],
  cases: Int32Array,
  shareOf: MixShares,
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
  shareOf: MixShares,
): Answers {
  const mixed = (key: keyof Answers): Float64Array =>
    mixedValues(answers.map((own) => own[key]), cases, shareOf);
  const difference = mixed("difference");
  const worst = mixed("worstDifference");
  const costliest = new Float64Array(difference.length);
  answers.forEach((own, s) => {
    for (const c of cases) {
      if (shareOf(s, c) > 0) costliest[c] = Math.max(costliest[c], own.costliest[c]);
    }
  });
  const hasGaps = cases.some((c) => difference[c] !== worst[c]);
  return {
    difference,
    worstDifference: hasGaps ? worst : difference,
    cost: mixed("cost"),
    accepted: mixed("accepted"),
    worstAccepted: mixed("worstAccepted"),
    unseen: mixed("unseen"),
    costliest,
  };
}

const WAY_OUT = `Give the trials a cost_usd column, or price them with ${option("prices")} or ` +
  `${option("perCall", "SYSTEM=DOLLARS")}.`;
