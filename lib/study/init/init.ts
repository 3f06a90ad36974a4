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
import type { InitResult } from "../../results/init.ts";
import { toCaseFrame } from "../../trials/check/case_frame.ts";
import type { Table } from "../../table/table.ts";
import { contractText } from "./contract_template.ts";
import { ledgerPath, openLedger } from "../ledger/file.ts";
import { sampleStudy } from "./sample_study.ts";
import { CONTRACT_FILE } from "../study.ts";
import { studyFromResults } from "./from_results.ts";
import { notebookConfig, STUDY_NOTEBOOK, studyNotebook } from "./notebook.ts";
import type { TraceSettings } from "./traces/from_traces.ts";

/** Options for `initStudy`. The others apply to `from`. */
export interface InitOptions extends CostOptions {
  /** Results that become the development set. Default: a synthetic sample study. */
  from?: Table;
  /** In score units. */
  margin?: number;
}

/** Options for `initStudy` on an agent's production traces. */
export interface TraceInitOptions extends TraceSettings {
  /** Files or folders of traces. */
  traces: string | readonly string[];
  /** Called as the traces are read, with the fraction done. */
  onProgress?: (fraction: number) => void;
}

/**
 * Makes a study's folder, and returns the names of the files in it. It overwrites nothing. With
 * `traces` it samples their conversations as the cases, and returns what it found as well.
 *
 * ```ts
 * import { initStudy, readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * console.log(await initStudy(await Deno.makeTempDir(), { from: trials, incumbent: "large" }));
 * ```
 */
export function initStudy(folder: string, options?: InitOptions): Promise<string[]>;
/** Makes a study from traces. If no conversation can be replayed, it only counts them. */
export function initStudy(folder: string, options: TraceInitOptions): Promise<InitResult>;
export async function initStudy(
  folder: string,
  options: InitOptions | TraceInitOptions = {},
): Promise<string[] | InitResult> {
  if ((options as TraceInitOptions)?.traces !== undefined) {
    return await initFromTraces(folder, options as TraceInitOptions);
  }
  return await initFromResults(folder, options);
}

async function initFromResults(folder: string, options: InitOptions): Promise<string[]> {
  options = checkOptions("initStudy", options, [...ANALYSIS_OPTIONS, "from", "traces"]);
  const start = options.from ? studyFromResults(options.from, options) : sampleStudy();
  const values = { ...start.contract, evalId: basename(resolve(folder)) };
  const files = { [CONTRACT_FILE]: contractText(values), ...start.files, ...commonFiles() };
  const names = [...Object.keys(files), ...options.from ? ["ledger.jsonl"] : []];
  await requireUnused(folder, names);
  await writeFiles(folder, files);
  if (options.from) await recordAsSeen(join(folder, "cases.csv"));
  return names;
}

async function initFromTraces(folder: string, options: TraceInitOptions): Promise<InitResult> {
  const known = ["traces", "sample", "seed", "retainDays", "noRedact", "margin", "onProgress"];
  const { traces, onProgress } = checkOptions("initStudy", options, known);
  // Reading may take minutes, so the usual clash is looked for first.
  await requireUnused(folder, [CONTRACT_FILE]);
  const { readTraces } = await import("../../formats/traces/read_traces.ts");
  const { studyFromTraces } = await import("./traces/from_traces.ts");
  const { result, files: own } = await studyFromTraces(
    folder,
    (visit) => readTraces([traces].flat(), visit, { onProgress }),
    options,
  );
  const files = result.denominators.cases === 0 ? {} : { ...own, ...commonFiles() };
  await requireUnused(folder, Object.keys(files));
  await writeFiles(folder, files);
  return { ...result, files: Object.keys(files) };
}

function commonFiles(): Record<string, string> {
  return {
    [STUDY_NOTEBOOK]: studyNotebook(),
    "contract.schema.json": contractJsonSchema(),
    "deno.json": notebookConfig(),
    ".gitattributes":
      "# Frozen files are hashed byte for byte, so Git must leave their line endings " +
      "alone.\n* -text\n",
    ".gitignore": ".ledger.lock\n*.tmp\n*.pem\nout/\n",
  };
}

async function requireUnused(folder: string, names: readonly string[]): Promise<void> {
  const taken = [];
  for (const name of names) if (await statIfExists(join(folder, name))) taken.push(name);
  if (taken.length === 0) return;
  throw new ParityError(
    "file_exists",
    `${folder} already has ${series(taken)}, so nothing was written. Choose a new folder.`,
    { folder },
  );
}

async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await writeWhole(join(folder, name), content);
  }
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
