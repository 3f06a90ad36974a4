/** The labels that a holdout needs, and has. */

import { join } from "node:path";
import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { readLabelLog } from "../../formats/labels/label_log.ts";
import { stageCount } from "../../gate/contract/contract.ts";
import type { Facts } from "../../gate/evidence/evidence.ts";
import type { withLabelEvidence } from "../../gate/evidence/label_evidence.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import { holdoutDesign } from "../../gate/stages/label_design.ts";
import { unopenedError } from "../../gate/unfit_results.ts";
import { statIfExists } from "../../io/files.ts";
import { type LabelPlan, planLabels } from "../../judges/labels/label_plan.ts";
import {
  labelledTrials,
  missingLabels,
  reviewedTrials,
} from "../../judges/labels/labelled_trials.ts";
import { type HumanLabel, labelRecord, standingLabels } from "../../judges/labels/labels.ts";
import { labelLookup } from "../../judges/labels/with_labels.ts";
import { isSameName } from "../../table/cells.ts";
import type { Table } from "../../table/table.ts";
import { type FrozenStudy, holdoutFolder, holdoutSeed } from "../frozen_study.ts";
import { entriesWithType } from "../ledger/state.ts";
import { RUN_OUTPUT } from "../run_terms.ts";
import { holdoutLabelsPath } from "../study.ts";
import {
  type FrozenHoldout,
  holdoutArms,
  type HoldoutTrials,
  orUnopened,
} from "./holdout_trials.ts";

/** What people must label of these trials. */
export function holdoutPlan(frozen: FrozenHoldout, trials: Table): LabelPlan {
  const { study, cases, schedule, needReview } = frozen;
  const design = holdoutDesign(study.contract, cases, {
    schedule,
    needReview,
    seed: holdoutSeed(study),
  });
  return planLabels(holdoutArms(study.contract, trials), design);
}

/** The trials through one stage, with what labels add to them. */
export interface LabelledStage {
  stage: number;
  trials: Table;
  review: Facts["review"];
  /** Only where the labels are the scores. */
  scoring?: Parameters<typeof withLabelEvidence>[1];
  labels?: Map<string, string>;
}

/** The latest stage, from `earliest` on, that has all its labels. */
export async function labelledStage(
  frozen: FrozenHoldout,
  { trials, ran }: HoldoutTrials,
  given: {
    ledger: readonly LedgerEntry[];
    earliest: number;
    verdicts?: string | readonly string[];
  },
): Promise<LabelledStage> {
  const { study, study: { contract } } = frozen;
  const labels = await readLabelLog(holdoutLabelsPath(study));
  requireRecordedReviewers(labels, given.ledger);
  const labelOf = labelLookup(labels);
  const whole = await orUnopened(() => holdoutPlan(frozen, trials));
  const record = ({ cases }: LabelPlan): Facts["review"] => {
    const standing = standingLabels(labels);
    const { reviewers, agreement, appeals } = labelRecord(
      cases.flatMap(({ asks }) => asks.map(({ id }) => standing.get(id) ?? [])),
    );
    return { reviewers: reviewers.length, agreement, appeals: appeals.length };
  };
  if (!contract.scoring.source) {
    const isByPage = missingLabels(whole.cases, labelOf).length === 0;
    const reviewed = reviewedTrials(whole, labelOf);
    return { stage: ran, trials: reviewed, review: isByPage ? record(whole) : undefined };
  }

  const unfinished = whole.cases.find((one) => missingLabels([one], labelOf).length > 0)?.stage;
  const plan = {
    ...whole,
    cases: whole.cases.filter(({ stage }) => stage < (unfinished ?? Infinity)),
  };
  const stage = unfinished === undefined ? ran : plan.cases.at(-1)?.stage ?? 0;
  if (stage < Math.min(given.earliest, ran)) {
    const left = missingLabels(
      whole.cases.filter(({ stage }) => stage === unfinished),
      labelOf,
    ).length;
    const which = stageCount(contract) > 1 ? `Stage ${unfinished}` : "The holdout";
    throw new ParityError(
      "needs_labels",
      `${which} needs ${count(left, "more label")}, so the gate did not look. Have people give ` +
        `them with parity review, on this study and these results.`,
      { labels: left, stage: unfinished },
    );
  }
  const { trials: scored, leastLevels } = labelledTrials(plan, labelOf, contract.parity_gate.alpha);
  const verdicts = contract.scoring.source === "panel"
    ? await orUnopened(() => readPanel(study, plan, given.verdicts))
    : undefined;
  return {
    stage,
    trials: scored,
    review: record(plan),
    labels: new Map(labels.flatMap(({ review_id: id }) => labelOf(id) ? [[id, labelOf(id)!]] : [])),
    scoring: { plan, leastLevels, verdicts },
  };
}

/** A label is known to be blind only if `review` took it. */
function requireRecordedReviewers(
  labels: readonly HumanLabel[],
  ledger: readonly LedgerEntry[],
): void {
  const recorded = entriesWithType(ledger, "review").map(({ by }) => by);
  const others = [...new Set(labels.map(({ reviewer }) => reviewer))]
    .filter((reviewer) => !recorded.some((by) => isSameName(by, reviewer)));
  if (others.length === 0) return;
  throw unopenedError([
    `the ledger has no review by ${
      listOf(others)
    }. Labels count only if parity review took them, ` +
    "on its page or with --reviews",
  ]);
}

/** A panel that judged only some cases, such as the sample, would seem to see no loss on the rest. */
async function readPanel(
  study: FrozenStudy,
  plan: LabelPlan,
  given: string | readonly string[] | undefined,
): Promise<Map<string, number>> {
  const own = join(holdoutFolder(study), RUN_OUTPUT.verdicts);
  if (given === undefined && !await statIfExists(own)) {
    throw new ParityError(
      "missing_option",
      "a panel scores this study: give the gate its verdicts with --verdicts FILE",
    );
  }
  const { readVerdicts } = await import("../../formats/read_verdicts.ts");
  const { caseVerdicts } = await import("../../judges/labels/case_verdicts.ts");
  const verdicts = caseVerdicts(await readVerdicts(given ?? own), plan.systems);
  const differing = plan.cases.filter(({ pairs }) => pairs.some(({ id }) => id));
  const unjudged = differing.filter(({ id }) => !verdicts.has(id)).map(({ id }) => id);
  if (unjudged.length <= study.contract.parity_gate.max_excluded * plan.cases.length) {
    return verdicts;
  }
  throw new ParityError(
    "unfit_results",
    `the panel has no verdict on ${count(unjudged.length, "case")} whose answers differ ` +
      `(${listOf(unjudged, 3)}). It must judge them all`,
  );
}
