import { basename, join, resolve } from "node:path";
import type { CostOptions } from "../../analysis/cost/accepted_task_cost.ts";
import { ANALYSIS_OPTIONS } from "../../analysis/settings.ts";
import { ParityError } from "../../core/error.ts";
import { count, series } from "../../core/format.ts";
import { checkOptions } from "../../core/options.ts";
import { statIfExists, writeWhole } from "../../io/files.ts";
import { readCases } from "../../formats/read_trials.ts";
import { caseRowsIn } from "../../gate/evidence/case_facts.ts";
import { contractJsonSchema } from "../../gate/contract/schema.ts";
import { packFingerprints } from "../../gate/fingerprints.ts";
import { toCaseFrame } from "../../trials/check/case_frame.ts";
import type { Table } from "../../table/table.ts";
import { contractText } from "./contract_template.ts";
import { ledgerPath, openLedger } from "../ledger/file.ts";
import { sampleStudy } from "./sample_study.ts";
import { CONTRACT_FILE } from "../study.ts";
import { studyFromResults } from "./from_results.ts";
import { notebookConfig, STUDY_NOTEBOOK, studyNotebook } from "./notebook.ts";

/** Options for `initStudy`. The others apply to `from`. */
export interface InitOptions extends CostOptions {
  /** Results that become the development set. Default: a synthetic sample study. */
  from?: Table;
  /** In score units. */
  margin?: number;
}

/**
 * Makes a study's folder, and returns the names of the files in it. It overwrites nothing.
 *
 * ```ts
 * import { initStudy, readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * console.log(await initStudy(await Deno.makeTempDir(), { from: trials, incumbent: "large" }));
 * ```
 */
export async function initStudy(folder: string, options: InitOptions = {}): Promise<string[]> {
  options = checkOptions("initStudy", options, [...ANALYSIS_OPTIONS, "from"]);
  const start = options.from ? studyFromResults(options.from, options) : sampleStudy();
  const values = { ...start.contract, evalId: basename(resolve(folder)) };
  const files = {
    [CONTRACT_FILE]: contractText(values),
    ...start.files,
    [STUDY_NOTEBOOK]: studyNotebook(),
    "contract.schema.json": contractJsonSchema(),
    "deno.json": notebookConfig(),
    ".gitattributes":
      "# Frozen files are hashed byte for byte, so Git must leave their line endings " +
      "alone.\n* -text\n",
    ".gitignore": ".ledger.lock\n*.tmp\n*.pem\n",
  };
  const taken = [];
  const names = [...Object.keys(files), ...options.from ? ["ledger.jsonl"] : []];
  for (const name of names) if (await statIfExists(join(folder, name))) taken.push(name);
  if (taken.length > 0) {
    throw new ParityError(
      "file_exists",
      `${folder} already has ${series(taken)}, so nothing was written. Choose a new folder.`,
      { folder },
    );
  }
  for (const [name, content] of Object.entries(files)) {
    await writeWhole(join(folder, name), content);
  }
  if (options.from) await recordAsSeen(join(folder, "cases.csv"));
  return names;
}

/** Whoever has a case's results has seen it, so no edit of the cases file may make it a holdout. */
async function recordAsSeen(casesPath: string): Promise<void> {
  const cases = toCaseFrame(await readCases(casesPath));
  const rows = caseRowsIn(cases, "development");
  await using ledger = await openLedger(await ledgerPath(casesPath));
  await ledger.append({
    type: "expose",
    by: "parity init",
    reason: `the study began from results on ${count(rows.length, "case")}`,
    cases: [],
    fingerprints: packFingerprints(cases, rows, ledger.salt),
  }, new Date().toISOString());
}
