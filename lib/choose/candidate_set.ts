import {
  type Differences,
  type ParityResult,
  type ParityTest,
  testParity,
} from "../analysis/compare/non_inferiority.ts";
import {
  pairingRules,
  type PairOptions,
  type ScoreSettings,
  scoreSettings,
} from "../analysis/settings.ts";
import { listOf, ParityError, quote } from "../core/error.ts";
import { count } from "../core/format.ts";
import { option } from "../core/notice.ts";
import { optionNames } from "../core/options.ts";
import { byText } from "../core/order.ts";
import { JUDGED_MARGIN, VERDICT_SCALE } from "../judges/verdicts/schema.ts";
import type { Table } from "../table/table.ts";
import { costPerRow, type CostRules, type RowCosts } from "../trials/cost/row_costs.ts";
import { requireSystem } from "../trials/pairing/arms.ts";
import { pairArms, type Pairs } from "../trials/pairing/pairs.ts";
import { isJudged } from "../trials/pairing/scoring_flaw.ts";
import type { Group } from "../trials/scoring/groups.ts";
import { requireMargin } from "../trials/scoring/scale.ts";
import { type Scored, type ScoreOptions, scoreTrials } from "../trials/scoring/scored.ts";

/** Options for every choice among candidates. */
export interface CandidateSetOptions
  extends ScoreOptions, CandidateOptions, CostRules, Pick<PairOptions, "fallback"> {
  /** The chance of any wrong call, which the candidates or objectives share. Default: 0.05. */
  alpha?: number;
}

export const CANDIDATE_SET_OPTIONS: readonly string[] = optionNames<CandidateSetOptions>()(
  "incumbent",
  "candidates",
  "alpha",
  "fallback",
  "by",
  "range",
  "lowerIsBetter",
  "acceptAt",
  "reviewRate",
  "gradingInProduction",
  "costCap",
);

/** What such a choice records. */
export interface CandidateSetSettings extends ScoreSettings {
  incumbent: string;
  candidates: string[];
  reviewRate: number | null;
  /** The scores are side-by-side verdicts, which cannot show non-inferiority. */
  asJudged: boolean;
}

/** The incumbent and its candidates, scored and priced. */
export interface CandidateSet {
  scored: Scored;
  perRow: RowCosts;
  settings: CandidateSetSettings;
  pairWith(candidate: string): Pairs;
}

/** What verdicts show where scores would show `non_inferior`. */
export type ChoiceResult = ParityResult | "within_margin_as_judged";

/** A test against the margin, from scores or from verdicts. */
export interface ChoiceTest extends Omit<ParityTest, "result"> {
  result: ChoiceResult;
}

/** The first step of `rank` and `route`. Holdout rows are left out. */
export function loadCandidates(trials: Table, options: CandidateSetOptions): CandidateSet {
  const scored = scoreTrials(trials, options);
  const settings = {
    ...findCandidates(scored, options),
    ...scoreSettings(scored, options),
    reviewRate: options.reviewRate ?? null,
    asJudged: isJudged(trials),
  };
  const pairWith = (candidate: string): Pairs =>
    pairArms(scored, { incumbent: settings.incumbent, candidate }, pairingRules(options));
  return { scored, perRow: costPerRow(scored.frame, options), settings, pairWith };
}

/** The margin in score units, or its default. */
export function resolveMargin(margin: number | undefined, settings: CandidateSetSettings): number {
  return settings.asJudged
    ? requireMargin(margin ?? JUDGED_MARGIN, VERDICT_SCALE)
    : requireMargin(margin, settings);
}

/** `testParity`, except that verdicts are never non-inferior. */
export function testChoice(
  differences: Differences,
  group: Group,
  settings: CandidateSetSettings & { margin: number },
): ChoiceTest {
  if (!settings.asJudged) return testParity(differences, group, settings).test;
  // The incumbent's verdict is always 0, so a difference reaches only half of the scores' range.
  const inVerdicts = (values: ArrayLike<number>): Float64Array =>
    Float64Array.from(values).map((value) => 2 * value);
  const { test } = testParity(
    {
      difference: inVerdicts(differences.difference),
      // A gap in the incumbent's arm is no better verdict: it scores 0 on every case.
      worstDifference: inVerdicts(differences.worstDifference).map((value) => Math.max(-1, value)),
    },
    group,
    { ...settings, ...VERDICT_SCALE, asJudged: false },
  );
  return test.result === "non_inferior" ? { ...test, result: "within_margin_as_judged" } : test;
}

/** Whether the bounds clear the margin, on scores or as judged. */
export function isWithinMargin(result: ChoiceResult | undefined): boolean {
  return result === "non_inferior" || result === "within_margin_as_judged";
}

/** Which systems to choose among. */
export interface CandidateOptions {
  /** The system in use. Default: the one named `incumbent`, or that of the first of two files. */
  incumbent?: string;
  /** Default: every other system. */
  candidates?: readonly string[];
}

/** The system in use: as named, or as its own name or the order of two files says. */
export function findIncumbent({ systems, frame }: Scored, name?: string): string {
  name ??= systems.includes("incumbent") ? "incumbent" : frame.facts.systemsByInput?.[0];
  if (name !== undefined || systems.length === 1) {
    return requireSystem(systems, name ?? systems[0], option("incumbent"));
  }
  throw new ParityError(
    "missing_option",
    `Say which system is in use with ${option("incumbent", "NAME")}. ` +
      `The trials have ${count(systems.length, "system")}: ${listOf(systems)}.`,
  );
}

/** The incumbent, and the candidates in order of name. */
export function findCandidates(
  scored: Scored,
  options: CandidateOptions,
): { incumbent: string; candidates: string[] } {
  const { systems } = scored;
  const incumbent = findIncumbent(scored, options.incumbent);
  const named = options.candidates?.map((name) =>
    requireSystem(systems, name, option("candidate"))
  );
  const candidates = [...new Set(named ?? systems)].filter((system) => system !== incumbent);
  if (candidates.length > 0) return { incumbent, candidates: candidates.sort(byText) };
  throw new ParityError(
    "not_pairable",
    `There is no candidate beside ${quote(incumbent)}. Add the results of at least one ` +
      "other system.",
    { incumbent },
  );
}
