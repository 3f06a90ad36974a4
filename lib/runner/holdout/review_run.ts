import { join, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { noticeText } from "../../core/notice.ts";
import { byText } from "../../core/order.ts";
import { type Contract, systemNames } from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import { admissionFaults } from "../../study/admit_run.ts";
import type { RunReview } from "../../study/freeze/run_review.ts";
import { nameIn, RUN_OUTPUT, runOutput, withGrader } from "../../study/run_terms.ts";
import { casesPath, pathIn, readWritten, type Study } from "../../study/study.ts";
import { type Arm, ARMS, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import type { PricedAttempt } from "../calls/call.ts";
import { DryRunCaller } from "../calls/dry_run_caller.ts";
import { Journal, JOURNAL_FILE } from "../calls/journal.ts";
import { loadPanel } from "../judge/panel.ts";
import { type Case, explorable, firstWordings } from "../plan/cases.ts";
import { loadPlan, loadSystems, type Plan, replayable } from "../plan/plan.ts";
import { Sources } from "../plan/sources.ts";
import { describeSystems, holdoutGrading, holdoutWork } from "../run/holdout.ts";
import { fitFaults } from "../run/holdout_fit.ts";
import { hashPrompt } from "../run/snapshot.ts";
import { appSystem } from "../systems/app/app_system.ts";
import type { System } from "../systems/system.ts";
import { calibrationFaults } from "./calibration.ts";

/** One system of the study, the files that make it, and what it is known to answer. */
interface LoadedArm {
  system: System;
  files: string[];
  known: PricedAttempt[];
}

/**
 * Loads a study's run file as `run --study` will, fills the contract in from it, and lists all that
 * would be refused then. It calls no system, and needs no key.
 */
export async function reviewRun(study: Study, holdout: CaseFacts): Promise<RunReview> {
  try {
    return await review(study, holdout);
  } catch (error) {
    if (!(error instanceof ParityError)) throw error;
    // A run file that does not load is one fault among those of the design.
    return { contract: study.contract, faults: [noticeText(error)], changed: [], named: [] };
  }
}

async function review(study: Study, holdout: CaseFacts): Promise<RunReview> {
  const { folder, contract: stated } = study;
  const plan = await loadPlan(pathIn(study, stated.run!));
  const names = systemNames(stated);
  await using journal = await Journal.open(join(plan.out, JOURNAL_FILE), { write: false });
  const arms: ByArm<LoadedArm> = {
    incumbent: await loadArm(plan, names.incumbent, journal),
    candidate: await loadArm(plan, names.candidate, journal),
  };
  const systems = ARMS.map((arm) => arms[arm].system);
  const described = { ...stated, systems: byArm((arm) => describeArm(study, arm, arms[arm])) };
  const grading = await holdoutGrading(plan, systems, described);
  // Approved drafts may add rubrics, and with them graders, that the run file does not show.
  const { graders } = (await readWritten(folder)).contract;
  const graded = await withGrader(
    { folder, contract: { ...described, graders } },
    grading.graders.map(({ name }) => name),
  );

  const frozenAlready = [casesPath(study), pathIn(study, stated.run!)].map((path) => resolve(path));
  const shared = [...plan.sources.used].filter((path) => !frozenAlready.includes(path));
  const contract = {
    ...graded.contract,
    frozen_files: withFiles(folder, stated.frozen_files, shared),
  } as Contract;

  const untried = ARMS.filter((arm) => arms[arm].known.length === 0);
  const unloadable = await Promise.all(untried.map((arm) => loadFaults(plan, arms[arm].system)));
  if (contract.scoring.source === "panel") await loadPanel(plan);
  const ownResults = resolve(folder, runOutput(study, RUN_OUTPUT.trials));
  const changed = untried.filter((arm) =>
    stated.parity_gate.development_systems[arm] === null &&
    stated.parity_gate.development_results?.some((path) => resolve(folder, path) === ownResults)
  );
  return {
    contract,
    faults: [
      ...graded.conflicts,
      ...admissionFaults(contract, describeSystems(systems)),
      ...unloadable.flat(),
      ...await fitFaults(contract, {
        systems,
        grading,
        ...holdoutWork(plan, { contract, systems, holdout, seed: "" }),
        known: byArm((arm) => arms[arm].known),
      }),
      ...await calibrationFaults({ folder, contract }, plan, grading),
    ],
    changed,
    named: changed.filter((arm) => stated.systems[arm].model !== null),
  };
}

async function loadArm(plan: Plan, name: string, journal: Journal): Promise<LoadedArm> {
  const sources = new Sources(plan.sources.folder);
  const [system] = await loadSystems({ ...plan, sources }, [name]);
  const cases = system.spec.recorded ? plan.allCases : explorable(plan.allCases);
  const known = await knownAnswers(system, firstWordings(replayable(plan, cases)), journal);
  return { system, files: [...sources.used], known };
}

/** Of all that may stand in a call's way, only this does not depend on keys or permissions. */
async function loadFaults(plan: Plan, system: System): Promise<string[]> {
  if (!system.spec.function) return [];
  const app = await appSystem(system, { ...plan, sources: new Sources(plan.sources.folder) });
  return await app.problems(false);
}

/** What the system, as it is today, has answered: in its records, or in the journal. */
async function knownAnswers(
  system: System,
  cases: readonly Case[],
  journal: Journal,
): Promise<PricedAttempt[]> {
  const known: PricedAttempt[] = [];
  for (const item of cases) {
    const caller = new DryRunCaller(journal, { maxAttempts: 1, chance: "none" });
    const last = (await system.answer(caller, item, 1)).at(-1);
    const isAssumed = caller.spending.values().some(({ calls }) => calls > 0);
    if (last && !last.failure && !isAssumed) known.push(last);
  }
  return known;
}

/** The run file holds each system's settings, so it is part of both fingerprints. */
function describeArm(
  study: Study,
  arm: Arm,
  { system, files, known }: LoadedArm,
): Contract["systems"][Arm] {
  const stated = study.contract.systems[arm];
  const unnamed = system.spec.recorded ? "recorded answers" : "application";
  return {
    ...stated,
    model: stated.model ?? usualModel(known) ?? unnamed,
    prompt_hash: stated.prompt_hash ?? hashPrompt(system) ?? null,
    files: withFiles(study.folder, stated.files, [pathIn(study, study.contract.run!), ...files]),
  };
}

/** The model that most of these answers name. */
function usualModel(answers: readonly PricedAttempt[]): string | undefined {
  const models = answers.flatMap(({ reply }) => reply?.model?.split(" + ") ?? []);
  return [...Map.groupBy(models, (model) => model)]
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || byText(a, b))[0]?.[0];
}

/** The files that a contract lists, and then those of `paths` that it does not. */
function withFiles(folder: string, listed: readonly string[], paths: readonly string[]): string[] {
  const has = new Set(listed.map((name) => nameIn(folder, resolve(folder, name))));
  const added = new Set(paths.map((path) => nameIn(folder, path))).difference(has);
  return [...listed, ...[...added].sort(byText)];
}
