import { basename } from "node:path";
import { notice } from "../core/notice.ts";
import { checkOptions, optionNames } from "../core/options.ts";
import { toCaseTable } from "../trials/check/case_frame.ts";
import { type Frame, labelColumn } from "../table/frame.ts";
import {
  type FrameBuilder,
  MAPPING_OPTIONS,
  type MappingOptions,
} from "../table/build/frame_builder.ts";
import type { Table } from "../table/table.ts";
import { CASE_SCHEMA } from "../trials/schema/trial_schema.ts";
import { finishTrials, trialBuilder, unusedChoice } from "../trials/trials_from.ts";
import { keepMetric } from "../trials/schema/usual_columns.ts";
import { findCopies, type Input, mayBeTwoRuns, resolveInputs, sameResults } from "./inputs.ts";
import { nameSystems, type ReadFile } from "./name_systems.ts";
import { readFrame, readInto } from "./read_file.ts";
import type { SideFile } from "./side_files.ts";
import type { FileOptions } from "./target.ts";
import { nameTwoRuns } from "./two_runs.ts";

/** Options for `readTrials`. */
export interface ReadOptions extends FileOptions {
  /** A case table, or its file, to join on. */
  cases?: string | Table;
  /**
   * Of two runs of several systems, the one to compare with its earlier self. A list names none.
   */
  candidate?: string | readonly string[];
  /** With an incumbent named, two inputs are never taken for two runs of one system. */
  incumbent?: string;
  /** Two runs may be identical, as in a regression check. Default: they are refused as copies. */
  mayBeIdentical?: boolean;
  /** People's labels from `parity review`, which become the scores of the two systems. */
  labels?: string | readonly string[];
  /** With `labels`: the column whose values each have a sample for their level. Default: `bank`. */
  by?: string;
  /** Told how much of the input is read, from 0 to 1, and which file is being read. */
  onProgress?(fraction: number, text: string): void;
}

/** The names of `ReadOptions`. */
export const READ_OPTIONS = [
  ...MAPPING_OPTIONS,
  ...optionNames<Omit<ReadOptions, keyof MappingOptions>>()(
    "cases",
    "candidate",
    "incumbent",
    "mayBeIdentical",
    "labels",
    "by",
    "onProgress",
    "scorer",
    "filter",
    "sheet",
    "choicesAreOptional",
  ),
];

/**
 * Reads and checks trials from files or folders: tables in CSV, TSV, JSON, JSON Lines, Parquet or
 * xlsx, and the results of Inspect, promptfoo and the other tools in docs/tools.md. Write
 * `NAME=FILE` to name a file's system.
 * Of two inputs with one system each, the first is the incumbent; two runs of
 * one system become its before and after.
 *
 * ```ts
 * import { readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * console.log(trials.filter((d: { bank: string }) => d.bank === "edge").numRows());
 * ```
 */
export async function readTrials(
  paths: string | readonly string[],
  options: ReadOptions = {},
): Promise<Table> {
  options = checkOptions("readTrials", options, READ_OPTIONS);
  if (options.labels !== undefined) return await readLabelled(paths, options);
  const builder = trialBuilder(options);
  const casesFile = typeof options.cases === "string" ? options.cases : undefined;
  const inputs = await resolveInputs(paths, casesFile);
  const files = await readFiles(builder, inputs, options);
  const copies = await findCopies(files.map(({ path }) => path));
  if (copies && !(options.mayBeIdentical && mayBeTwoRuns(inputs))) throw sameResults(copies);
  const frame = builder.finish();
  // Only its rows say which columns count blocking events, so those may take a second reading.
  const unread = listedGates(frame).filter((gate) => !builder.reads(gate));
  if (unread.length > 0) {
    return readTrials(paths, { ...options, only: [...options.only!, ...unread] });
  }

  const systemsByInput = nameSystems(frame, files, builder.headers);
  const runs = nameTwoRuns(frame, files, options);
  if (copies && !runs) throw sameResults(copies);
  builder.warnings.push(...runs?.warnings ?? []);
  if (copies) {
    const text = "The two runs are identical. If something was meant to change, run it again.";
    builder.warnings.push(notice("identical_runs", text));
  }
  if (files.filter(({ log }) => log).length > 1) {
    builder.warnings.push(
      ...(await import("./logs/merge_logs.ts")).mergeLogs(frame, files, options),
    );
  }

  const cases = typeof options.cases === "string"
    ? await readCases(options.cases, { column: options.column, only: options.only })
    : options.cases;
  if (files.every(({ log }) => log)) {
    // A harness words a case in its own way, so the case table's text is the one to show.
    const texts = ["input", "expected", "description"];
    for (const name of texts) if (cases?.columnNames().includes(name)) frame.columns.delete(name);
  }
  return finishTrials(applyChoices(runs?.pick(frame) ?? frame, files, options), builder, {
    ...options,
    cases,
    systemsByInput: runs?.names ?? systemsByInput,
  });
}

/**
 * Reads and checks a case table, in any of the table formats.
 *
 * ```ts
 * import { readCases } from "@parity-kit/parity";
 *
 * const cases = await readCases("data/support-triage/cases.csv");
 * console.log(cases.groupby("partition").count().objects());
 * ```
 */
export async function readCases(
  path: string,
  options: Pick<FileOptions, "column" | "only"> = {},
): Promise<Table> {
  const { column, only } = checkOptions("readCases", options, ["column", "only"]);
  const { frame, warnings } = await readFrame([path], CASE_SCHEMA, { column, only });
  return toCaseTable(frame, warnings);
}

async function readLabelled(
  paths: string | readonly string[],
  { labels, ...options }: ReadOptions,
): Promise<Table> {
  const { readLabels } = await import("./labels/read_labels.ts");
  const { withLabels } = await import("../judges/labels/with_labels.ts");
  const { ANSWER_COLUMNS } = await import("../trials/answers.ts");
  const only = options.only && [...options.only, ...ANSWER_COLUMNS];
  const trials = await readTrials(paths, { ...options, only, unscored: true });
  const { incumbent, candidate, by } = options;
  return withLabels(trials, await readLabels(labels!), {
    by,
    incumbent,
    candidate: typeof candidate === "string" ? candidate : undefined,
  });
}

function listedGates(frame: Frame): string[] {
  const cells = labelColumn(frame, "blocking_gates")?.values ?? [];
  return cells.flatMap((cell) => cell === null ? [] : `${cell}`.split(","));
}

async function readFiles(
  builder: FrameBuilder,
  inputs: readonly Input[],
  options: ReadOptions,
): Promise<ReadFile[]> {
  const total = inputs.flatMap(({ files }) => files).length;
  const mayBeWide = total === 1 && inputs[0].system === undefined;
  const files: ReadFile[] = [];
  let done = 0;
  for (const input of inputs) {
    const folder = input.files.length > 1 ? await import("./side_files.ts") : undefined;
    const sides: SideFile[] = [];
    for (const path of input.files) {
      const start = builder.length;
      const text = `Reading ${basename(path)}`;
      const onProgress = (fraction: number): void =>
        options.onProgress?.((done + fraction) / total, text);
      const settings = { options, mayBeWide, onProgress };
      const { log, side } = await folder?.readUnlessSideFile(builder, path, settings) ??
        { log: await readInto(builder, path, settings) };
      onProgress(1);
      done++;
      if (side) sides.push(side);
      else files.push({ path, input, start, end: builder.length, log });
    }
    if (sides.length === 0) continue;
    input.files = files.filter((file) => file.input === input).map(({ path }) => path);
    if (input.files.length === 0) throw folder!.likeliestRefusal(sides);
    builder.warnings.push(folder!.sideFilesWarning(input.path, sides));
  }
  return files;
}

/**
 * Picks the metric of a table that has a row for each, and refuses a choice that no file offers.
 */
function applyChoices(frame: Frame, files: readonly ReadFile[], options: ReadOptions): Frame {
  let chosen = frame;
  for (const name of ["scorer", "filter", "metric"] as const) {
    const choice = options[name];
    if (choice === undefined || files.some(({ log }) => log?.takes.includes(name))) continue;
    const kept = name === "metric" ? keepMetric(frame, choice) : undefined;
    if (!kept && !options.choicesAreOptional) throw unusedChoice(name);
    chosen = kept ?? chosen;
  }
  return chosen;
}
