import { join, resolve } from "node:path";
import { listOf, ParityError } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { type Contract, planFor, stageCount, systemNames } from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import { statIfExists } from "../../io/files.ts";
import { type Admission, admitRun, type RunRequest } from "../../study/admit_run.ts";
import { type FrozenStudy, holdoutFolder, readFrozenStudy } from "../../study/frozen_study.ts";
import { gate } from "../../study/gate/gate.ts";
import { ledgerPath, readLedger } from "../../study/ledger/file.ts";
import { entriesWithType, freezeLineage } from "../../study/ledger/state.ts";
import { casesPath, pathIn } from "../../study/study.ts";
import { shownId } from "../../table/free_text.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { JOURNAL_FILE } from "../calls/journal.ts";
import { type Grading, loadGrading } from "../grading/grading.ts";
import { loadPanel } from "../judge/panel.ts";
import type { Case } from "../plan/cases.ts";
import { loadPlan, loadSystems, type Plan, replayable } from "../plan/plan.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import type { System } from "../systems/system.ts";
import { inShuffledFamilies, planUnits } from "./grid.ts";
import { harmWatch } from "./harm_watch.ts";
import { type HoldoutWork, requireFitForGate } from "./holdout_fit.ts";
import type { RunOptions, RunScope, RunStage } from "./scope.ts";
import { hashPrompt } from "./snapshot.ts";
import type { Unit } from "./trial.ts";

/** What the freeze has settled, so that no flag may change it. */
const SETTLED = {
  out: option("out"),
  systems: option("systems"),
  trials: option("trials"),
  limit: option("limit"),
} as const;

/** A frozen study's holdout, under its contract. Nothing is recorded until the scope is opened. */
export async function holdoutScope(
  runFile: string | RunFile,
  given: RunOptions,
): Promise<RunScope> {
  const flags = Object.entries(SETTLED).filter(([key]) => Object(given)[key] !== undefined);
  if (flags.length > 0) {
    throw new ParityError(
      "conflicting_options",
      `A holdout runs as it was frozen, so leave out ${listOf(flags.map(([, flag]) => flag))}.`,
    );
  }
  if (typeof runFile !== "string") {
    throw new ParityError(
      "invalid_settings",
      "A holdout needs a run file, which is among the study's frozen files.",
    );
  }
  const study = await readFrozenStudy(given.study!);
  const { contract } = study;
  if (given.stopForHarm && contract.scoring.source) {
    throw new ParityError(
      "conflicting_options",
      `People score this study after its run, so ${
        option("stopForHarm")
      } has nothing to watch. Leave it out.`,
    );
  }
  const names = systemNames(contract);
  const plan = { ...await loadPlan(runFile), incumbent: names.incumbent };
  if (resolve(plan.sources.folder, plan.spec.cases ?? "") !== resolve(casesPath(study))) {
    throw new ParityError(
      "invalid_settings",
      `${runFile} must name the study's cases, ${casesPath(study)}, under cases.`,
      { runFile },
    );
  }
  const systems = await loadSystems(plan, [names.incumbent, names.candidate]);
  const grading = await holdoutGrading(plan, systems, contract);
  const request = {
    systems: describeSystems(systems),
    files: [...plan.sources.used],
    by: given.by,
  };
  const admission = await admitRun(given.study!, { ...request, dryRun: true });
  const work = holdoutWork(plan, {
    ...admission,
    systems,
    holdout: admission.cases,
    stageOfCase: admission.stages?.ofCase,
  });
  const panel = contract.scoring.source === "panel" ? await loadPanel(plan) : undefined;
  const isLabelled = Boolean(contract.scoring.source);
  // Reviewers need the answers, and so do mandatory reviews.
  const evidence = given.evidence || isLabelled ||
    contract.graders.human_review.mandatory_cases.length > 0;
  await requireFitForGate(contract, { systems, grading, ...work });
  const { cases, units } = work;

  const out = holdoutFolder(study);
  const isRepeat = await requireSameRun(study, out, given);
  const max_attempts = contract.retry.max_attempts * (isRepeat ? 2 : 1);
  return {
    plan: {
      ...plan,
      spec: { ...plan.spec, seed: admission.seed, retry: { ...plan.spec.retry, max_attempts } },
    },
    systems,
    grading,
    cases,
    units,
    heldOut: 0,
    options: { ...given, out, evidence, retryFailed: false },
    isRepeat,
    panel,
    isLabelled,
    stages: runStages(study, { admission, request, units }),
    watch: given.stopForHarm ? harmWatch(units, names.candidate, admission) : undefined,
  };
}

function runStages(
  { folder, contract }: FrozenStudy,
  { admission, request, units }: {
    admission: Admission;
    request: RunRequest;
    units: readonly Unit[];
  },
): RunStage[] {
  const open = async (stage?: number): Promise<void> =>
    void await admitRun(folder, { ...request, stage });
  if (!admission.stages) return [{ end: units.length, open }];

  const { ofCase, first } = admission.stages;
  const stageOf = new Map(admission.cases.id.map((id, c) => [id, ofCase[c]]));
  const numbers = [...new Set(ofCase)].filter((number) => number >= first).sort();
  return numbers.map((number) => ({
    end: units.findLastIndex(({ item }) => stageOf.get(shownId(item.id))! <= number) + 1,
    open: () => open(number),
    async look() {
      const outcome = await gate(folder).then(({ outcome }) => outcome, (error) => {
        if (!(error instanceof ParityError)) throw error;
        return error.code === "needs_labels" ? "needs_labels" as const : "refused" as const;
      });
      return { number, of: stageCount(contract), outcome };
    },
  }));
}

/** The run file that a frozen study's contract names. */
export async function studyRunFile(path: string): Promise<string> {
  const study = await readFrozenStudy(path);
  if (study.contract.run) return pathIn(study, study.contract.run);
  throw new ParityError(
    "missing_option",
    `The contract of ${path} names no run file under run, so give one: parity run RUN_FILE ` +
      `${option("study", path)}.`,
  );
}

/** The checks, which may not be graded by the model that the contract says a system is. */
export function holdoutGrading(
  plan: Plan,
  systems: readonly System[],
  contract: Contract,
): Promise<Grading> {
  const names = systemNames(contract);
  const named = ARMS.map((arm) => {
    const system = systems.find(({ name }) => name === names[arm])!;
    return { ...system, spec: { model: contract.systems[arm].model, ...system.spec } };
  });
  return loadGrading(plan, named);
}

/** Systems as a study knows them. */
export function describeSystems(systems: readonly System[]): RunRequest["systems"] {
  return systems.map((system) => (
    { name: system.name, model: system.spec.model, promptHash: hashPrompt(system) }
  ));
}

/** The wordings and trials that the contract plans for a holdout, in the order of running. */
export function holdoutWork(
  plan: Plan,
  study: {
    contract: Contract;
    systems: readonly System[];
    holdout: CaseFacts;
    seed: string;
    stageOfCase?: Uint8Array;
  },
): HoldoutWork {
  const { contract, systems, holdout, seed, stageOfCase } = study;
  const { id: ids, family: families, bank: banks } = holdout;
  const wordings = Map.groupBy(
    plan.allCases.filter(({ isDraft }) => !isDraft),
    ({ id }) => shownId(id),
  );
  const typedIds = ids.map((id) => wordings.get(id)?.[0].id ?? id);
  const plans = new Map(typedIds.map((id, c) => [id, planFor(contract, banks[c])]));
  const admitted = ids.flatMap((id, c): Case[] =>
    (wordings.get(id) ?? []).slice(0, plans.get(typedIds[c])!.variants)
      .map((item) => ({ ...item, family: families[c] }))
  );
  const stageOf = new Map(typedIds.map((id, c) => [id, stageOfCase?.[c] ?? 1]));
  const cases = inShuffledFamilies(replayable(plan, admitted), seed)
    .sort((a, b) => stageOf.get(a.id)! - stageOf.get(b.id)!);
  const units = planUnits(systems, cases, ({ id }) => plans.get(id)!.trials);
  return { holdout, cases, plans, units };
}

/** Refuses a second throw of the dice. Returns whether the gate has allowed its one repeat. */
async function requireSameRun(
  study: FrozenStudy,
  out: string,
  { retryFailed }: RunOptions,
): Promise<boolean> {
  const ledger = await readLedger(await ledgerPath(casesPath(study)));
  const isOurs = (entry: { preregistration?: string }): boolean =>
    freezeLineage(ledger, study.hash).includes(entry.preregistration!);
  const journal = join(out, JOURNAL_FILE);
  if (entriesWithType(ledger, "access").some(isOurs) && !await statIfExists(journal)) {
    throw new ParityError(
      "holdout_used",
      `The ledger shows that this holdout has been run, but ${journal} is gone. Restore it: ` +
        "running the holdout afresh would let someone choose between two results.",
      { journal },
    );
  }
  const isRepeat = entriesWithType(ledger, "open").some((entry) => isOurs(entry) && entry.repeat);
  if (retryFailed && !isRepeat) {
    throw new ParityError(
      "conflicting_options",
      "On a holdout the contract's retry rule holds, so leave out " +
        `${option("retryFailed")}. If too many trials are excluded, the gate allows one ` +
        "repeat, and this command then fills the gaps.",
    );
  }
  return isRepeat;
}
