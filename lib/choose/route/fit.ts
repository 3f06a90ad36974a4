import { brokenChecks } from "../../analysis/compare/broken_checks.ts";
import { decidingRows } from "../../analysis/compare/overall_result.ts";
import { sum } from "../../stats/descriptive.ts";
import { shrunkMeans } from "../../stats/shrinkage.ts";
import { familyMeans, type Group, groupCases } from "../../trials/scoring/groups.ts";
import type { CandidateSet } from "../candidate_set.ts";
import type { RouteEvidence } from "./answers.ts";
import { bestMix, expected, type Mix, type MixEstimates, singleMix } from "./best_mix.ts";
import { FOLDS, type RouteGroups, type Split } from "./groups.ts";

/** What was learnt from the fitting families. Nothing here has seen a test case's outcome. */
export interface Fit {
  evidence: RouteEvidence;
  /** The same fit without each fold of the fitting families in turn, and each case's fold. */
  inner(): { fits: Fit[]; foldOf: Int32Array };
  /** Shrunk estimates for the groups that the fitting cases have, in the order of `groups`. */
  estimates: MixEstimates;
  groups: { code: number; cases: number }[];
  /** Each case's place in `groups`; -1 if its group was never seen. */
  placeOf: Int32Array;
  /** The fitting cases of each row that must stay within a margin. */
  deciding: Group[];
  /** The other rows; and all rows together, if there are several. */
  others: Group[];
  pooled: Group[];
  /** The dollars per call of the cheapest mix, and of the incumbent. */
  cheapest: number;
  incumbentCost: number;
}

const CLEAR_OF_A_BREAK = 0.25;

/** Estimates each system's quality and cost in each group, from the cases where `side` is 0. */
export function fitGroups(
  candidateSet: CandidateSet,
  data: Split & { evidence: RouteEvidence; groups: RouteGroups },
): Fit {
  const { evidence, groups, side, foldOf } = data;
  const { layout } = candidateSet.scored;
  const fitting = (codes: Int32Array): Int32Array => codes.map((code, c) => side[c] ? -1 : code);
  const seen = groupCases(
    fitting(groups.codes),
    groups.values.map((_, code) => `${code}`),
    layout.families,
  );
  const places = new Map(seen.map(({ name }, place) => [Number(name), place]));
  const placeOf = groups.codes.map((code) => places.get(code) ?? -1);
  const fitCases = seen.reduce((total, group) => total + group.cases.length, 0);
  const shrunk = (perCase: Float64Array): Float64Array =>
    shrunkMeans(seen.map((group) => familyMeans(perCase, group)));
  const estimates = {
    traffic: seen.map((group) => group.cases.length / fitCases),
    quality: evidence.answers.map(({ worstDifference }) => shrunk(worstDifference)),
    cost: evidence.answers.map(({ cost }) => shrunk(cost)),
    barred: evidence.systems.map((system) => {
      const barred = new Uint8Array(seen.length);
      for (const { cases } of checksAgainst(candidateSet, system, (c) => side[c] === 0)) {
        const lost = new Float64Array(side.length);
        for (const c of cases) lost[c] = 1;
        // A group with no loss may only have been lucky: its shrunk rate must be far below the usual.
        const usual = sum(lost) / fitCases;
        shrunk(lost).forEach((rate, g) => barred[g] ||= Number(rate >= usual * CLEAR_OF_A_BREAK));
        for (const c of cases) barred[placeOf[c]] = 1;
      }
      return barred;
    }),
  };
  const banks = groupCases(fitting(layout.groups), layout.groupNames, layout.families);
  const deciding = decidingRows(banks.map(({ name }) => name), layout.by);
  const without = (_: unknown, fold: number): Fit =>
    fitGroups(candidateSet, { ...data, side: side.map((own, c) => foldOf[c] === fold ? 1 : own) });
  let fits: Fit[] | undefined;
  return {
    evidence,
    inner: () => ({ fits: fits ??= Array.from({ length: FOLDS }, without), foldOf }),
    estimates,
    groups: seen.map((group) => ({ code: Number(group.name), cases: group.cases.length })),
    placeOf,
    deciding: banks.filter(({ name }) => deciding.includes(name)),
    others: banks.filter(({ name }) => !deciding.includes(name)),
    pooled: banks.length > 1
      ? groupCases(side.map((own) => own ? -1 : 0), ["all"], layout.families)
      : [],
    cheapest: expected(estimates, bestMix(estimates, 0), "cost"),
    incumbentCost: expected(estimates, singleMix(estimates, 0), "cost"),
  };
}

/** The incumbent's checks that a system breaks, or leaves unmeasured, on some of the cases. */
export function checksAgainst(
  { scored, settings: { incumbent, alpha } }: CandidateSet,
  candidate: string,
  only: (c: number) => boolean,
): ReturnType<typeof brokenChecks> {
  if (candidate === incumbent) return [];
  return brokenChecks(scored, { incumbent, candidate }, { alpha, only })
    .filter(({ row }) => row.result !== "noise");
}

/** The share of a case that a mix gives a system. A group never seen stays with the incumbent. */
export function mixShares({ placeOf }: Fit, mix: Mix): (system: number, c: number) => number {
  return (s, c) => placeOf[c] < 0 ? Number(s === 0) : mix[s][placeOf[c]];
}

/**
 * Budgets per call, in equal ratios where they can be, from that of the cheapest mix to the
 * incumbent's.
 */
export function budgetSteps({ cheapest, incumbentCost }: Fit, steps: number): number[] {
  return Array.from(
    { length: steps + 1 },
    (_, i) =>
      cheapest > 0
        ? cheapest * (incumbentCost / cheapest) ** (i / steps)
        : incumbentCost * i / steps,
  );
}
