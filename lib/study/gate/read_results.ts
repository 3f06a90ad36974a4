import { toolRates } from "../../analysis/patterns/rates.ts";
import { uncheckedTools } from "../../analysis/patterns/unchecked_tools.ts";
import { ParityError } from "../../core/error.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import type { ReadOptions } from "../../formats/read_trials.ts";
import { stageCount } from "../../gate/contract/contract.ts";
import { type StageFacts, withNaN } from "../../gate/evidence/evidence.ts";
import { align, gatherEvidence } from "../../gate/evidence/gather_evidence.ts";
import { withLabelEvidence } from "../../gate/evidence/label_evidence.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import { casesThrough, lookAt, stageFacts } from "../../gate/stages/schedule.ts";
import { refuseUnfitResults, unopenedError } from "../../gate/unfit_results.ts";
import { statIfExists } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import { knownValues, largest, sum } from "../../stats/descriptive.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { uncheckedToolsSentence } from "../../views/patterns/words.ts";
import type { FrozenStudy } from "../frozen_study.ts";
import { latestLook, studyOpenings } from "../ledger/state.ts";
import { evidenceJson } from "../stored.ts";
import { holdoutLabelsPath } from "../study.ts";
import { labelledStage } from "./holdout_labels.ts";
import {
  type FrozenHoldout,
  holdoutArms,
  type HoldoutTrials,
  orUnopened,
  readHoldout,
  readHoldoutTrials,
} from "./holdout_trials.ts";
import { casesAfter, type HoldoutResults } from "./make_receipt.ts";
import { keepsSealedTrials } from "./repeat_seal.ts";

/** The chance of a false warning of a tool. It decides nothing. */
const TOOL_ALPHA = 0.01;

/** Options for reading a holdout's results. */
export interface ResultOptions extends Pick<ReadOptions, "onProgress"> {
  /** The panel's verdicts, where one scores the study. Default: those that `run` wrote. */
  verdicts?: string | readonly string[];
}

/** Reduces the results of the stages so far to evidence, or refuses them with the holdout still closed. */
export async function readResults(
  study: FrozenStudy,
  files: readonly string[],
  { ledger, verdicts, onProgress }: ResultOptions & { ledger: readonly LedgerEntry[] },
): Promise<HoldoutResults> {
  const { contract, hash } = study;
  if (verdicts !== undefined && contract.scoring.source !== "panel") {
    throw new ParityError(
      "conflicting_options",
      `${option("verdicts")} is for a study whose scoring.source is panel, and this one's is not.`,
    );
  }
  const frozen = await readHoldout(study, ledger);
  const { schedule } = frozen;
  const usesLabels = Boolean(contract.scoring.source) ||
    (frozen.needReview.includes(true) && Boolean(await statIfExists(holdoutLabelsPath(study))));
  const read = await readHoldoutTrials(files, frozen, { withAnswers: usesLabels, onProgress });
  const look = latestLook(ledger, hash);
  const labelled = usesLabels
    ? await labelledStage(frozen, read, { ledger, verdicts, earliest: (look?.stage ?? 0) + 1 })
    : undefined;

  const isStaged = stageCount(contract) > 1;
  const stage = lookAt(contract, schedule, labelled?.stage ?? read.ran);
  const { cases, places } = isStaged
    ? casesThrough(frozen.cases, schedule, stage)
    : { cases: frozen.cases, places: undefined };
  const aligned = await orUnopened(() =>
    align(contract, cases, holdoutArms(contract, labelled?.trials ?? read.trials))
  );
  const { pairs } = aligned;
  const gathered = gatherEvidence(contract, cases, aligned);
  const evidence = labelled?.scoring ? withLabelEvidence(gathered, labelled.scoring) : gathered;
  refuseUnfitResults(contract, cases, aligned, {
    needReview: places?.map((c) => frozen.needReview[c]) ?? frozen.needReview,
    isRepeat: studyOpenings(ledger, hash).some((entry) => entry.repeat),
    evidence,
  });
  const json = evidenceJson(evidence);
  const results: HoldoutResults = {
    study,
    cases: frozen.frame,
    holdout: frozen.holdout,
    pairs,
    evidence,
    json,
    hash: sha256(json),
    review: labelled?.review,
    labels: labelled?.labels,
    stages: isStaged
      ? {
        facts: {
          ...stageFacts(contract, frozen.cases, stage),
          ...stage < read.ran && { ahead: stagesAhead(frozen, read, stage) },
        },
        ran: read.ran,
        ids: frozen.cases.id,
        schedule,
      }
      : undefined,
    warnings: resultWarnings(pairs),
  };
  if (look) requireEarlierStagesKept(results, look, frozen.deleted);
  return results;
}

/** What needs no label, in the stages that are run and not yet labelled. An early stop must not pass over it. */
function stagesAhead(
  { study: { contract }, cases: all, schedule }: FrozenHoldout,
  { trials, ran }: HoldoutTrials,
  stage: number,
): StageFacts["ahead"] {
  const { cases, places } = casesThrough(all, schedule, ran);
  const evidence = gatherEvidence(
    contract,
    cases,
    align(contract, cases, holdoutArms(contract, trials)),
  );
  const isAhead = (_: unknown, c: number): boolean => schedule.run[places[c]] > stage;
  const { costliestTrial, candidate } = evidence.scores!;
  return {
    events: Object.fromEntries(
      Object.entries(evidence.blocking).map((
        [gate, { events }],
      ) => [gate, sum(events.filter(isAhead))]),
    ),
    costliest: Math.max(
      0,
      largest(knownValues(withNaN((costliestTrial ?? candidate.cost ?? []).filter(isAhead)))),
    ),
  };
}

/** Whoever could run a stage again after a look could wait for a lucky one. */
function requireEarlierStagesKept(
  results: HoldoutResults,
  look: Extract<LedgerEntry, { type: "look" }>,
  deleted: ReadonlySet<string>,
): void {
  const { study: { contract }, stages } = results;
  if (stages!.facts.number < look.stage) {
    throw unopenedError([
      `the gate has looked at stage ${look.stage}, and these results end before it. Give the ` +
      "results of every stage so far",
    ]);
  }
  if (
    keepsSealedTrials(contract, results, look.seal, casesAfter(results, look.stage).union(deleted))
  ) return;
  throw unopenedError([
    `a trial or label has changed since the gate looked at stage ${look.stage}. Give those ` +
    "results as they were, with the later stages added",
  ]);
}

function resultWarnings(pairs: Pairs): Notice[] {
  const unchecked = uncheckedTools(pairs, toolRates(pairs), TOOL_ALPHA);
  // A reviewer sees every call, so only a check can overlook one.
  const isOverlooked = unchecked.length > 0 && !pairs.scored.frame.columns.has("answer_id");
  return [
    ...pairs.scored.frame.warnings.filter(({ code }) => code !== "untried_cases"),
    ...isOverlooked
      ? [
        notice(
          "unchecked_tools",
          uncheckedToolsSentence(unchecked, "the incumbent", "The candidate"),
        ),
      ]
      : [],
  ];
}
