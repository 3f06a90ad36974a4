import { ParityError } from "../../core/error.ts";
import { count, integer } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { knownValues, largest } from "../../stats/descriptive.ts";
import { requireAlpha } from "../../stats/distributions.ts";
import { smallestInteger } from "../../stats/search.ts";
import type { Range } from "../../table/cells.ts";
import type { Table } from "../../table/table.ts";
import { LEVEL_SAMPLE } from "../../trials/answers.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { type Arm, type ByArm, requireArms } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { scoreTrials } from "../../trials/scoring/scored.ts";
import { exploringDesign, type LabelPlan, planLabels } from "./label_plan.ts";
import { labelledTrials, type LabelOf, missingLabels } from "./labelled_trials.ts";
import { type HumanLabel, type ReviewQuestion, settledLabel, standingLabels } from "./labels.ts";

/** Options for `withLabels`. */
export interface LabelOptions extends Partial<ByArm<string>> {
  /** The chance that a sampled level lies beyond each of its bounds. Default: 0.05. */
  alpha?: number;
  /** Each value of this column has a sample of its own. Default: `bank`. */
  by?: string;
}

/** The two systems of trials under development, whose scores, if they have any, are not read. */
export function armsToLabel(
  trials: Table,
  named: Pick<LabelOptions, Arm | "by">,
): Pick<Pairs, "scored" | "systems"> {
  // Pooling needs no sample of its own.
  const by = named.by === "none" ? undefined : named.by;
  const scored = scoreTrials(trials, { range: anyRange(trials), by });
  return { scored, systems: requireArms(scored, named) };
}

/** A function from an item to what its reviewers come to. */
export function labelLookup(labels: readonly HumanLabel[]): LabelOf {
  const standing = standingLabels(labels);
  return (id) => standing.has(id) ? settledLabel(standing.get(id)!) : undefined;
}

/**
 * Two systems' trials with people's labels as their scores. Every case whose answers differ must
 * have its labels: scoring only some, such as the losses, would favour one system.
 */
export function withLabels(
  trials: Table,
  labels: readonly HumanLabel[],
  options: LabelOptions = {},
): Table {
  const arms = armsToLabel(trials, options);
  const labelOf = labelLookup(labels);
  const planned = (question: ReviewQuestion, sample: number): LabelPlan =>
    planLabels(arms, exploringDesign(question, sample));
  const lacks = (plan: LabelPlan): number => missingLabels(plan.cases, labelOf).length;

  const isPreferred = planned("preference", 0).cases
    .some(({ asks }) => asks.some(({ id }) => labelOf(id) !== undefined));
  const isWhole = (question: ReviewQuestion): boolean =>
    lacks(planned(question, LEVEL_SAMPLE)) === 0;
  const question = isWhole("accept")
    ? isPreferred && isWhole("preference") ? "preference" : "accept"
    : isPreferred || isWhole("preference")
    ? "preference"
    : "accept";
  const least = planned(question, LEVEL_SAMPLE);
  if (lacks(least) > 0) {
    throw new ParityError(
      "needs_labels",
      `These answers still need ${count(lacks(least), "label")}, and until they have them the ` +
        "labels would favour one system. Give the same results to parity review" +
        (options.by && options.by !== "none" ? `, with ${option("by", options.by)}.` : "."),
      { labels: lacks(least) },
    );
  }
  // Samples extend one another, so the largest that is wholly labelled is the one that was asked for.
  const tooLarge = (sample: number): boolean =>
    sample > least.cases.length || lacks(planned(question, sample)) > 0;
  const plan = planned(question, smallestInteger(tooLarge, LEVEL_SAMPLE + 1) - 1);
  const labelled = labelledTrials(plan, labelOf, requireAlpha(options.alpha)).trials;
  return withNotice(labelled, labelNotice(plan));
}

function anyRange(trials: Table): Range | undefined {
  const scores = knownValues(toTrialFrame(trials).scores);
  const recorded = toTrialFrame(trials).facts.range;
  return recorded ??
    [Math.min(0, -largest(scores.map((score) => -score))), Math.max(1, largest(scores))];
}

function withNotice(trials: Table, told: Notice): Table {
  const frame = toTrialFrame(trials);
  return toTrialTable(frame, { ...frame.facts, warnings: [...frame.facts.warnings, told] });
}

function labelNotice({ question, cases }: LabelPlan): Notice {
  const identical = cases.filter(({ isIdentical }) => isIdentical).length;
  const imputed = cases.filter(({ hasLevel, answers }) => !hasLevel && answers.length > 0).length;
  const text = [
    question === "preference"
      ? "Scores are people's preferences: 1 for the better answer, and 0.5 for a tie."
      : "Scores are people's labels.",
    `On ${integer(identical)} of ${count(cases.length, "case")} both systems gave the same answer.`,
    imputed > 0 &&
    `Whether ${count(imputed, "case")} would be accepted comes from a random sample. That moves ` +
      "the levels, and not the difference.",
  ].filter(Boolean).join(" ");
  return notice("scored_by_labels", text, { identical, imputed });
}
