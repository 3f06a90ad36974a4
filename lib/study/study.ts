import { dirname, isAbsolute, join } from "node:path";
import { ParityError, withSettingsFrom } from "../core/error.ts";
import { LABELS_FILE } from "../formats/labels/label_log.ts";
import { readCases, readTrials } from "../formats/read_trials.ts";
import type { FileOptions } from "../formats/target.ts";
import type { Contract } from "../gate/contract/contract.ts";
import type { DraftContract } from "../gate/contract/draft_contract.ts";
import { notReadyError, type Purpose, requireComplete } from "../gate/contract/require_complete.ts";
import { CONTRACT_SCHEMA } from "../gate/contract/schema.ts";
import {
  type Development,
  developmentArms,
  reduceDevelopment,
} from "../gate/evidence/development.ts";
import type { Facts } from "../gate/evidence/evidence.ts";
import { statIfExists } from "../io/files.ts";
import { readYaml } from "../io/yaml.ts";
import { withLabels } from "../judges/labels/with_labels.ts";
import type { Table } from "../table/table.ts";
import { type CaseFrame, toCaseFrame } from "../trials/check/case_frame.ts";
import { scoreTrials } from "../trials/scoring/scored.ts";
import { withRunCases, withRunTerms } from "./run_terms.ts";

export const CONTRACT_FILE = "contract.yaml";

/** A study's folder, and the contract that says where the rest is. */
export interface Study<Terms extends DraftContract = Contract> {
  folder: string;
  contract: Terms;
}

/** The folder of a study, given that or its contract. */
export async function studyFolder(path: string): Promise<string> {
  const folder = path.endsWith(CONTRACT_FILE) ? dirname(path) : path;
  if (await statIfExists(join(folder, CONTRACT_FILE))) return folder;
  throw new ParityError(
    "not_a_study",
    `${path} is not a study: it has no ${CONTRACT_FILE}. Make one with parity init.`,
    { path },
  );
}

/** A study with its contract as it is written, and nothing from its run file. */
export async function readWritten(path: string): Promise<Study<DraftContract>> {
  const folder = await studyFolder(path);
  return { folder, contract: await readYaml(join(folder, CONTRACT_FILE), CONTRACT_SCHEMA) };
}

/** A study whose contract may still have blanks. Of its run file, it takes only the cases. */
export async function readDraft(path: string): Promise<Study<DraftContract>> {
  const study = await readWritten(path);
  if (!study.contract.run) return study;
  const { contract, conflicts } = await withRunCases(study);
  if (conflicts.length === 0) return { ...study, contract };
  throw notReadyError(join(study.folder, CONTRACT_FILE), conflicts);
}

/** A study whose contract is complete, but for what only the runner can tell `freeze`. */
export async function readStudy(path: string, purpose?: Purpose): Promise<Study> {
  const study = await readWritten(path);
  const file = join(study.folder, CONTRACT_FILE);
  const { contract, conflicts } = study.contract.run
    ? await withRunTerms(study, file)
    : { ...study, conflicts: [] };
  const complete = requireComplete(contract, file, purpose, conflicts);
  return await withDevelopmentLabels({ ...study, contract: complete });
}

/** Where people score a study, the labels that `review` left in its folder are those of development. */
async function withDevelopmentLabels(study: Study): Promise<Study> {
  const { scoring, parity_gate: gate } = study.contract;
  const isUsed = scoring.source && gate.development_results && !gate.development_labels &&
    await statIfExists(pathIn(study, LABELS_FILE));
  if (!isUsed) return study;
  const parity_gate = { ...gate, development_labels: LABELS_FILE };
  return { ...study, contract: { ...study.contract, parity_gate } };
}

/** A path in the contract, which is relative to it. */
export function pathIn({ folder }: { folder: string }, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

/** The path of the study's cases. */
export function casesPath(study: Study<DraftContract>): string {
  const { cases } = study.contract.evidence_custody;
  if (cases !== null) return pathIn(study, cases);
  throw new ParityError(
    "invalid_settings",
    `${join(study.folder, CONTRACT_FILE)}: fill in evidence_custody.cases, the file of cases.`,
  );
}

/** The labels on a study's holdouts. */
export function holdoutLabelsPath({ folder }: { folder: string }): string {
  return join(folder, "holdout-labels.jsonl");
}

/** The study's cases, as a table and as columns. */
export async function readStudyCases(
  study: Study<DraftContract>,
): Promise<{ table: Table; frame: CaseFrame }> {
  const table = await withSettingsFrom(
    "contract",
    () => readCases(casesPath(study), { column: study.contract.scoring.column }),
  );
  return { table, frame: toCaseFrame(table) };
}

/** How the contract says to read trials: no flag can change a result. */
export function readOptions({ scoring }: DraftContract): FileOptions {
  const { range, column, status, scorer, filter, metric, sheet, wide, decimal } = scoring;
  const choices = Object.entries({
    scorer,
    filter,
    metric,
    sheet,
    wide,
    decimal,
    scoreWord: scoring.score_word ?? null,
  }).filter((
    [, choice],
  ) => choice !== null);
  return {
    range,
    lowerIsBetter: scoring.lower_is_better,
    column,
    status,
    ...Object.fromEntries(choices),
    choicesAreOptional: true,
  };
}

/** The development results, if the contract names any. */
export async function readDevelopment(
  study: Study,
  cases: Table,
): Promise<Development | undefined> {
  const { contract } = study;
  const { development_results: results, development_labels: labels } = contract.parity_gate;
  if (!results) return undefined;
  return await withSettingsFrom("contract", async () => {
    const trials = await readDevelopmentTrials(study, cases);
    if (!labels) return reduceDevelopment(contract, trials);
    const { readLabels } = await import("../formats/labels/read_labels.ts");
    const given = await readLabels(pathIn(study, labels));
    const systems = developmentArms(contract, scoreTrials(trials));
    return reduceDevelopment(contract, withLabels(trials, given, systems));
  });
}

/** The trials that the contract names as its development results, as they are in their files. */
export function readDevelopmentTrials(study: Study<DraftContract>, cases: Table): Promise<Table> {
  const { contract } = study;
  const paths = contract.parity_gate.development_results!.map((path) => pathIn(study, path));
  const unscored = Boolean(contract.scoring.source);
  return readTrials(paths, { ...readOptions(contract), cases, unscored });
}

/** The model grader against people's labels, if the contract names a calibration. */
export async function readCalibration(study: Study): Promise<Facts["grader"]> {
  const rubric = study.contract.graders.model_rubric;
  if (!rubric?.calibration) return null;
  const { readVerdicts } = await import("../formats/read_verdicts.ts");
  const { graderAgreement } = await import("../judges/trust/grader_agreement.ts");
  const verdicts = await readVerdicts(pathIn(study, rubric.calibration), {
    reviews: rubric.reviews ? pathIn(study, rubric.reviews) : undefined,
  });
  // Naming the judge makes a calibration of some other model an error.
  const [{ cases, agreed, kappa }] = graderAgreement(verdicts, { judge: rubric.model! });
  return { cases, agreed, kappa };
}
