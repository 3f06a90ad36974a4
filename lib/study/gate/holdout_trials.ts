/** Reads a frozen holdout's trials: the one place where holdout rows are released. */

import { join } from "node:path";
import { caseList } from "../../analysis/compare/regressions.ts";
import { TOOL_COLUMNS } from "../../analysis/patterns/unchecked_tools.ts";
import { listOf, ParityError } from "../../core/error.ts";
import { count, integer } from "../../core/format.ts";
import { spell } from "../../core/notice.ts";
import { findName } from "../../core/suggest.ts";
import { type ReadOptions, readTrials } from "../../formats/read_trials.ts";
import {
  columnsFor,
  type Contract,
  eventGates,
  scoreOptions,
  stageCount,
  systemNames,
} from "../../gate/contract/contract.ts";
import { casesNeedingReview } from "../../gate/contract/mandatory_reviews.ts";
import { caseRowsIn, readCaseFacts } from "../../gate/evidence/case_facts.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import type { Schedule } from "../../gate/stages/schedule.ts";
import { attritionFaults, undeclaredFacts, unopenedError } from "../../gate/unfit_results.ts";
import { statIfExists } from "../../io/files.ts";
import { pickRows } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { ANSWER_COLUMNS } from "../../trials/answers.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { byArm, requireSystem } from "../../trials/pairing/arms.ts";
import { adverseCounts, eventCounts } from "../../trials/pairing/events.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { caseId, scoreTrials } from "../../trials/scoring/scored.ts";
import { STAGES_FILE, storedSchedule } from "../freeze/stored_stages.ts";
import { freezeEntry, frozenHoldout, type FrozenStudy, holdoutFolder } from "../frozen_study.ts";
import {
  deletedAfterRun,
  type Holdout,
  remainingHoldout,
  wasStoppedForHarm,
} from "../ledger/state.ts";
import { RUN_OUTPUT } from "../run_terms.ts";
import { readOptions, readStudyCases } from "../study.ts";

/** A frozen study's holdout, as its ledger leaves it. */
export interface FrozenHoldout {
  study: FrozenStudy;
  table: Table;
  frame: CaseFrame;
  holdout: Holdout;
  /** Of all stages. */
  cases: CaseFacts;
  schedule: Schedule;
  needReview: boolean[];
  /** The run was stopped for harm, so it has gaps by design. */
  isStopped: boolean;
  /** The cases whose text was deleted after they were run. What they now lack counts against the claim. */
  deleted: Set<string>;
}

/** A holdout's trials, and the last stage that they reach. */
export interface HoldoutTrials {
  trials: Table;
  ran: number;
}

/** Opens the holdout's cases, and refuses a holdout that has lost too many since the freeze. */
export async function readHoldout(
  study: FrozenStudy,
  ledger: readonly LedgerEntry[],
): Promise<FrozenHoldout> {
  const { contract, preregistration } = study;
  const { rules, ...place } = freezeEntry(study, ledger);
  const { table, frame } = await readStudyCases(study);
  const holdout = frozenHoldout(study, frame, ledger);
  const cases = readCaseFacts(frame, holdout.rows, preregistration.joinedFamilies);
  if (cases.id.length < caseRowsIn(frame, "holdout").length) {
    const frozen = remainingHoldout(frame, ledger.slice(0, place.first)).rows;
    const faults = attritionFaults(contract, readCaseFacts(frame, frozen), cases);
    if (faults.length > 0) throw unopenedError(faults);
  }
  return {
    study,
    table,
    frame,
    holdout,
    cases,
    schedule: storedSchedule(preregistration, frame, holdout.rows),
    needReview: casesNeedingReview(contract, frame, holdout.rows),
    isStopped: wasStoppedForHarm(ledger, rules),
    deleted: deletedAfterRun(ledger),
  };
}

/** The results that `run` wrote for this study. */
export async function runnerResults(study: FrozenStudy): Promise<string> {
  const path = join(holdoutFolder(study), RUN_OUTPUT.trials);
  if (await statIfExists(path)) return path;
  throw new ParityError(
    "missing_option",
    `The holdout has no results in ${path}. Run it with parity run --study ${study.folder}, or ` +
      "give the file of its results after the study.",
    { path },
  );
}

/**
 * Reads results as the contract says. Trials of quarantined and exposed cases are dropped; those of
 * any other case, or of part of a stage, are refused.
 */
export function readHoldoutTrials(
  files: readonly string[],
  frozen: FrozenHoldout,
  { withAnswers, onProgress }: { withAnswers: boolean } & Pick<ReadOptions, "onProgress">,
): Promise<HoldoutTrials> {
  const { study: { contract }, table: cases, frame, holdout } = frozen;
  const only = [
    ...columnsFor(contract),
    ...TOOL_COLUMNS,
    ...withAnswers ? [...ANSWER_COLUMNS, "expected", "finding"] : [],
  ];
  return orUnopened(async () => {
    const unscored = Boolean(contract.scoring.source);
    const all = await readTrials(files, {
      ...readOptions(contract),
      cases,
      only,
      onProgress,
      unscored,
    });
    refuseOtherCases(all);
    const undeclared = undeclaredFacts(contract, toTrialFrame(all), frame);
    if (undeclared.length > 0) throw new ParityError("unfit_results", undeclared.join("\n  - "));
    const left = holdout.quarantined.filter(({ afterFreeze }) => afterFreeze);
    refuseHiddenEvents(contract, all, new Set(left.map(({ case_id }) => case_id)));
    const isWhole = frozen.cases.id.length === caseRowsIn(frame, "holdout").length;
    const trials = isWhole ? all : onlyCases(all, new Set(frozen.cases.id));
    return { trials, ran: stageReached(frozen, trials) };
  });
}

/** The contract's two systems among a holdout's trials. */
export function holdoutArms(contract: Contract, trials: Table): Pick<Pairs, "scored" | "systems"> {
  const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
  const names = systemNames(contract);
  const systems = byArm((arm) => requireSystem(scored.systems, names[arm], `systems.${arm}.name`));
  return { scored, systems };
}

/** Does a step that reads no score, and words its refusal as one that leaves the holdout closed. */
export async function orUnopened<T>(step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof ParityError)) throw error;
    throw unopenedError([spell(error, "contract")]);
  }
}

/** Whoever could choose which cases to give could choose the result. */
function stageReached(
  { study, cases, schedule, isStopped, deleted }: FrozenHoldout,
  trials: Table,
): number {
  if (stageCount(study.contract) === 1) return 1;
  const tried = new Set(toTrialFrame(trials).cases);
  const stages = [...Map.groupBy(cases.id, (_, c) => schedule.run[c])].sort(([a], [b]) => a - b);
  const [ran, ofLast] = stages.findLast(([, ids]) => ids.some((id) => tried.has(id)))!;
  for (const [stage, ids] of isStopped ? [] : stages.filter(([stage]) => stage <= ran)) {
    const absent = ids.filter((id) => !tried.has(id) && !deleted.has(id));
    if (absent.length <= study.contract.parity_gate.max_excluded * ids.length) continue;
    const early = listOf(ofLast.filter((id) => tried.has(id)), 3);
    throw new ParityError(
      "unfit_results",
      `the gate takes whole stages from the first on, as ${STAGES_FILE} lists them. The results ` +
        `reach stage ${ran} (${early}), and lack ${integer(absent.length)} of the ` +
        `${count(ids.length, "case")} of stage ${stage} (${listOf(absent, 3)}). Finish that stage`,
    );
  }
  return ran;
}

function refuseOtherCases(trials: Table): void {
  const { cases, caseColumns } = toTrialFrame(trials);
  const partition = caseColumns.get("partition")!;
  const others = cases.values.filter((id, code) => id !== null && partition.at(code) !== "holdout");
  if (others.length === 0) return;
  throw new ParityError(
    "unfit_results",
    `the results have ${count(others.length, "case")} from outside the holdout ` +
      `(${listOf(others, 3)}). Give the holdout's results alone.`,
  );
}

/** Taking a case out must not take a blocking event or an adverse miss of the candidate with it. */
function refuseHiddenEvents(contract: Contract, trials: Table, left: ReadonlySet<string>): void {
  if (left.size === 0) return;
  const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
  const candidate = findName(scored.systems, systemNames(contract).candidate);
  if (candidate === undefined) return;
  const arms = { scored, systems: { incumbent: candidate, candidate } };
  const counted = [
    ...eventGates(contract).map(([gate]) =>
      [gate, eventCounts(arms, "candidate", gate).events] as const
    ),
    ["an adverse miss", adverseCounts(arms, "candidate").misses] as const,
  ];
  for (const [gate, events] of counted) {
    const { ids } = caseList(arms, (c) => events[c] > 0 && left.has(caseId(scored, c)));
    if (ids.length === 0) continue;
    throw new ParityError(
      "unfit_results",
      `the candidate has ${gate} on ${listOf(ids, 3)}, which left the holdout after the freeze. ` +
        "Such an event cannot be set aside: mend its cause, and freeze again",
    );
  }
}

/** The trials of these cases. */
export function onlyCases(trials: Table, ids: ReadonlySet<string>): Table {
  const frame = toTrialFrame(trials);
  const isKept = frame.cases.values.map((id) => ids.has(id as string));
  const rows = frame.cases.codes.map((code, row) => isKept[code] ? row : -1).filter((row) =>
    row >= 0
  );
  return toTrialTable(pickRows(frame, rows), frame.facts);
}
