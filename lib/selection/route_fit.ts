import { differenceBounds } from "../stats/bounds.ts";
import { mean } from "../stats/descriptive.ts";
import { bisect } from "../stats/search.ts";
import { shrunkMeans } from "../stats/shrinkage.ts";
import { familyMeans, type Group, groupsOf } from "../trials/groups.ts";
import { spanOf } from "../trials/scale.ts";
import { bestMix, expected, type Menu, type Mix, singleMix } from "./best_mix.ts";
import { brokenChecks } from "./broken_checks.ts";
import { decidingRows, type Field } from "./field.ts";
import { mixedAnswers, type RouteEvidence } from "./route_evidence.ts";
import type { RouteGroups } from "./route_groups.ts";

/** What was learnt from the fitting families. Nothing here has seen a test case's outcome. */
export interface Fit {
  evidence: RouteEvidence;
  /** Shrunk estimates for the groups that the fitting cases have, in the order of `groups`. */
  menu: Menu;
  groups: { code: number; cases: number }[];
  /** Each case's place in `groups`; -1 if its group was never seen. */
  placeOf: Int32Array;
  /** The fitting cases of each row that must stay within a margin. */
  deciding: Group[];
  /** The dollars per call of the cheapest mix, and of the incumbent. */
  cheapest: number;
  incumbentCost: number;
}

/** A bound that reaches this much further than expected still passes four times in five. */
const HEADROOM = 1.5;
const BUDGET_STEPS = 12;
const CLEAR_OF_A_BREAK = 0.25;

/** Estimates each system's quality and cost in each group, from the cases where `side` is 0. */
export function fitGroups(
  field: Field,
  { evidence, groups, side }: { evidence: RouteEvidence; groups: RouteGroups; side: Int32Array },
): Fit {
  const { layout } = field.scored;
  const fitting = (codes: Int32Array): Int32Array => codes.map((code, c) => side[c] ? -1 : code);
  const seen = groupsOf(
    fitting(groups.codes),
    groups.values.map((_, code) => `${code}`),
    layout.families,
  );
  const places = new Map(seen.map(({ name }, place) => [Number(name), place]));
  const placeOf = groups.codes.map((code) => places.get(code) ?? -1);
  const fitCases = seen.reduce((total, group) => total + group.cases.length, 0);
  const shrunk = (perCase: Float64Array): Float64Array =>
    shrunkMeans(seen.map((group) => familyMeans(perCase, group)));
  const menu = {
    traffic: seen.map((group) => group.cases.length / fitCases),
    quality: evidence.answers.map(({ worstDifference }) => shrunk(worstDifference)),
    cost: evidence.answers.map(({ cost }) => shrunk(cost)),
    barred: evidence.systems.map((system) => {
      const barred = new Uint8Array(seen.length);
      for (const { cases } of checksAgainst(field, system, (c) => side[c] === 0)) {
        const lost = new Float64Array(side.length);
        for (const c of cases) lost[c] = 1;
        // A group with no loss may only have been lucky: its shrunk rate must be far below the usual.
        const usual = cases.length / fitCases;
        shrunk(lost).forEach((rate, g) => barred[g] ||= Number(rate >= usual * CLEAR_OF_A_BREAK));
        for (const c of cases) barred[placeOf[c]] = 1;
      }
      return barred;
    }),
  };
  const banks = groupsOf(fitting(layout.groups), layout.groupNames, layout.families);
  const deciding = decidingRows(banks.map(({ name }) => name), layout.by);
  return {
    evidence,
    menu,
    groups: seen.map((group) => ({ code: Number(group.name), cases: group.cases.length })),
    placeOf,
    deciding: banks.filter(({ name }) => deciding.includes(name)),
    cheapest: expected(menu, bestMix(menu, 0), "cost"),
    incumbentCost: expected(menu, singleMix(menu, 0), "cost"),
  };
}

/** The incumbent's checks that a system breaks, or leaves unmeasured, on some of the cases. */
export function checksAgainst(
  { scored, settings: { incumbent, alpha } }: Field,
  candidate: string,
  only: (c: number) => boolean,
): ReturnType<typeof brokenChecks> {
  if (candidate === incumbent) return [];
  return brokenChecks(scored, { incumbent, candidate }, { alpha, only })
    .filter(({ row }) => row.result !== "noise");
}

/** The share of a case that a mix gives a system. A group never seen stays with the incumbent. */
export function sharesOf({ placeOf }: Fit, mix: Mix): (system: number, c: number) => number {
  return (s, c) => placeOf[c] < 0 ? Number(s === 0) : mix[s][placeOf[c]];
}

/** Budgets per call, in equal ratios where they can be, from that of the cheapest mix to the incumbent's. */
export function budgetsOf({ cheapest, incumbentCost }: Fit, steps = BUDGET_STEPS): number[] {
  return Array.from(
    { length: steps + 1 },
    (_, i) =>
      cheapest > 0
        ? cheapest * (incumbentCost / cheapest) ** (i / steps)
        : incumbentCost * i / steps,
  );
}

/** How the test families will judge a mix. */
export interface MarginTest {
  margin: number;
  alpha: number;
  testShare: number;
}

/**
 * Whether a mix should be shown within the margin on the test families. Aiming at the margin itself
 * would almost never show it, so the expected loss must leave room for the bound.
 */
export function shouldPass(field: Field, fit: Fit, mix: Mix, test: MarginTest): boolean {
  const { menu, placeOf } = fit;
  const perQuality = spanOf(field.settings);
  const stretch = field.settings.asJudged ? perQuality : 1;
  const hoped = Array.from(
    menu.traffic,
    (_, g) => mix.reduce((total, shares, s) => total + shares[g] * menu.quality[s][g], 0),
  );
  return fit.deciding.every((bank) => {
    const { worstDifference } = mixedAnswers(fit.evidence, bank.cases, sharesOf(fit, mix));
    const families = familyMeans(worstDifference.map((value) => value * stretch), bank);
    const bounds = differenceBounds(families, test.alpha);
    const reach = (bounds.mean - bounds.lower) / stretch *
      Math.sqrt((1 - test.testShare) / test.testShare);
    // Shrinking allows for having picked the luckiest systems; the bank's own mean, for its quirks.
    const shrunk = mean(Float64Array.from(bank.cases, (c) => hoped[placeOf[c]]));
    return Math.min(shrunk, bounds.mean / stretch) - HEADROOM * reach > -test.margin / perQuality;
  });
}

/** The cheapest mix that should be shown within the margin; `null` if there is none. */
export function mixWithinMargin(field: Field, fit: Fit, test: MarginTest): Mix | null {
  const passes = (budget: number): boolean =>
    shouldPass(field, fit, bestMix(fit.menu, budget), test);
  const budgets = budgetsOf(fit);
  const step = budgets.findIndex(passes);
  if (step < 0) return null;
  const [enough, tooLittle] = [budgets[step], budgets[Math.max(0, step - 1)]];
  const mix = bestMix(fit.menu, bisect(passes, enough, tooLittle, (enough - tooLittle) / 20));
  // A split that the search merely left behind is not worth running.
  const whole = mix.map((shares) =>
    shares.map((share) => share > 0.9 ? 1 : share < 0.1 ? 0 : share)
  );
  return shouldPass(field, fit, whole, test) ? whole : mix;
}
