import { ParityError } from "../../core/error.ts";
import { readLabelLog } from "../../formats/labels/label_log.ts";
import { stageCount } from "../../gate/contract/contract.ts";
import { stageAfter } from "../../gate/stages/schedule.ts";
import { statIfExists } from "../../io/files.ts";
import type { Ask, PlannedCase } from "../../judges/labels/label_plan.ts";
import { labelLookup } from "../../judges/labels/with_labels.ts";
import { isSameName } from "../../table/cells.ts";
import { exposureText } from "../admit_run.ts";
import { readFrozenStudy } from "../frozen_study.ts";
import { holdoutPlan } from "../gate/holdout_labels.ts";
import { readHoldout, readHoldoutTrials, runnerResults } from "../gate/holdout_trials.ts";
import { ledgerPath, openLedger, readLedger } from "../ledger/file.ts";
import { entriesWithType, latestLook, studyOpenings } from "../ledger/state.ts";
import { casesPath, holdoutLabelsPath } from "../study.ts";
import { plannedItems, type ReviewTask } from "./task.ts";

/** The labels that a frozen study's next look needs. The ledger records each reviewer. */
export async function holdoutTask(path: string, results: readonly string[]): Promise<ReviewTask> {
  const study = await readFrozenStudy(path);
  const { contract, hash } = study;
  const ledgerFile = await ledgerPath(casesPath(study));
  const files = results.length > 0 ? results : [await runnerResults(study)];
  const versions = async (): Promise<string> =>
    (await Promise.all([ledgerFile, ...files].map(statIfExists)))
      .map((file) => `${file?.size} ${file?.mtime?.getTime()}`).join();
  const madeFrom = await versions();
  const ledger = await readLedger(ledgerFile);

  const opening = studyOpenings(ledger, hash).at(-1);
  if (opening && !opening.repeat) {
    throw new ParityError(
      "holdout_used",
      "The gate has decided this study, so it takes no more labels.",
    );
  }
  const frozen = await readHoldout(study, ledger);
  if (frozen.holdout.exposedCases > 0) {
    throw new ParityError("holdout_used", exposureText(latestLook(ledger, hash) !== undefined));
  }
  if (!contract.scoring.source && !frozen.needReview.includes(true)) {
    throw new ParityError(
      "nothing_to_do",
      "This study's results bring their own scores, and it has no mandatory review. For people to " +
        "score a study, set scoring.source to labels before the freeze.",
    );
  }
  const { trials, ran } = await readHoldoutTrials(files, frozen, { withAnswers: true });
  const stage = stageAfter(frozen.schedule, latestLook(ledger, hash)?.stage ?? 0)!;
  if (stage > ran) {
    throw new ParityError(
      "not_ready",
      `The gate needs stage ${stage} next, and these results end at stage ${ran}. Run it first.`,
      { stage },
    );
  }

  const labelsPath = holdoutLabelsPath(study);
  const labelOf = labelLookup(await readLabelLog(labelsPath));
  const plan = holdoutPlan(frozen, trials);
  const own = plan.cases.filter((one) => one.stage === stage);
  // What the gate has seen is sealed, but for abstentions and for trials that have been filled in.
  const isOpen = ({ id }: Ask, one: PlannedCase): boolean =>
    one.stage === stage
      ? !opening?.repeat?.labels?.[id]
      : one.stage < stage && labelOf(id) === undefined;
  const isStaged = stageCount(contract) > 1;
  const reviewers = new Set<string>();
  return {
    items: plannedItems(
      plan,
      plan.cases.flatMap((one) => one.asks.filter((ask) => isOpen(ask, one))),
    ),
    labelsPath,
    cases: own.length,
    next: ["gate", study.folder, ...results],
    owner: contract.graders.human_review.owner ?? contract.evidence_custody.holdout_custodian,
    stage: { number: stage, of: stageCount(contract) },
    reopenedAt: opening?.date,
    isStale: async () => await versions() !== madeFrom,
    async admit(by) {
      if (reviewers.has(by)) return;
      await using open = await openLedger(ledgerFile);
      const isRecorded = entriesWithType(open.entries, "review").some((entry) =>
        entry.preregistration === hash && entry.stage === stage && isSameName(entry.by, by)
      );
      const event = {
        type: "review",
        by,
        preregistration: hash,
        stage,
        ...isStaged && { ran },
      } as const;
      if (!isRecorded) await open.append(event, new Date().toISOString());
      reviewers.add(by);
    },
  };
}
