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
import { optionNames } from "../core/options.ts";
import { JUDGED_MARGIN, VERDICT_SCALE } from "../judges/verdicts/verdict_scale.ts";
import { isJudged } from "../trials/pairing/as_judged.ts";
import type { Group } from "../trials/scoring/groups.ts";
import { pairArms, type Pairs } from "../trials/pairing/pairs.ts";
import { type CostRules, type RowCosts, rowCostsOf } from "../trials/cost/row_costs.ts";
import { requireMargin } from "../trials/scoring/scale.ts";
import { type Scored, type ScoreOptions, scoreTrials } from "../trials/scoring/scored.ts";
import type { Table } from "../table/table.ts";
import { type CandidateOptions, findCandidates } from "./candidates.ts";

/** Options for every choice among candidates. */
export interface FieldOptions
  extends ScoreOptions, CandidateOptions, CostRules, Pick<PairOptions, "fallback"> {
  /** The chance of any wrong call, which the candidates or objectives share. Default: 0.05. */
  alpha?: number;
}

export const FIELD_OPTIONS: readonly string[] = optionNames<FieldOptions>()(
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
export interface FieldSettings extends ScoreSettings {
  incumbent: string;
  candidates: string[];
  reviewRate: number | null;
  /** The scores are side-by-side verdicts, which cannot show non-inferiority. */
  asJudged: boolean;
}

/** The incumbent and its candidates, scored and priced. */
export interface Field {
  scored: Scored;
  perRow: RowCosts;
  settings: FieldSettings;
  pairWith(candidate: string): Pairs;
}

/** What verdicts show where scores would show `non_inferior`. */
export type ChoiceResult = ParityResult | "within_margin_as_judged";

/** A test against the margin, from scores or from verdicts. */
export interface ChoiceTest extends Omit<ParityTest, "result"> {
  result: ChoiceResult;
}

/** The first step of `rank` and `route`. Holdout rows are left out. */
export function fieldOf(trials: Table, options: FieldOptions): Field {
  const scored = scoreTrials(trials, options);
  const settings = {
    ...findCandidates(scored, options),
    ...scoreSettings(scored, options),
    reviewRate: options.reviewRate ?? null,
    asJudged: isJudged(trials),
  };
  const pairWith = (candidate: string): Pairs =>
    pairArms(scored, { incumbent: settings.incumbent, candidate }, pairingRules(options));
  return { scored, perRow: rowCostsOf(scored.frame, options), settings, pairWith };
}

/** The margin in score units, or its default. */
export function marginOf(margin: number | undefined, settings: FieldSettings): number {
  return settings.asJudged
    ? requireMargin(margin ?? JUDGED_MARGIN, VERDICT_SCALE)
    : requireMargin(margin, settings);
}

/** `testParity`, except that verdicts are never non-inferior. */
export function testChoice(
  differences: Differences,
  group: Group,
  settings: FieldSettings & { margin: number },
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
