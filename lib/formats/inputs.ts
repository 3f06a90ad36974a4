import { dirname, join, resolve } from "node:path";
import { ParityError } from "../core/error.ts";
import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { byText } from "../core/order.ts";
import { statIfExists, withFile } from "../io/files.ts";
import { textChunks } from "./bytes/text_chunks.ts";
import { runOfResults, samplesName } from "./logs/lm_eval/file_names.ts";

/** A file or folder of trials, and the name that the user gave its system. */
export interface Input {
  path: string;
  system?: string;
  /** The files that it stands for, in the order in which they are read. */
  files: string[];
}

const RESULT_FILE = /\.((csv|tsv|json|jsonl|ndjson)(\.gz)?|eval|parquet|xlsx)$/i;

/** Hidden files, Excel's lock files, and the indexes that Inspect and Spark keep beside results. */
const NOT_RESULTS = /^(\.|~\$|_SUCCESS|(logs|listing|eval-set)\.json$|node_modules$)/;

/** Runs that are saved as a folder, whose one `file` leads its reader to the rest. */
const RUN_FOLDERS = [
  { file: "result.json", start: /"n_total_trials"/ },
  { file: "results.json", start: /"agent_info"/, beside: "simulations" },
];

/** Where DeepEval leaves its last run, which is read if a folder shows no other results. */
const HIDDEN_RUNS = [".latest_test_run.json", join(".deepeval", ".latest_test_run.json")];

/**
 * Reads `FILE`, `FOLDER` and `NAME=` either. A folder may also hold the case table, which `except`
 * names.
 */
export async function resolveInputs(
  paths: string | readonly string[],
  except?: string,
): Promise<Input[]> {
  const inputs: Input[] = [];
  for (const text of [paths].flat()) {
    const equals = text.indexOf("=");
    const isNamed = equals > 0 && !await statIfExists(text);
    const path = isNamed ? text.slice(equals + 1) : text;
    const system = isNamed ? text.slice(0, equals).trim() : undefined;
    inputs.push({ path, system, files: await listResultFiles(path, except) });
  }
  if (inputs.length === 0) {
    throw new ParityError("missing_option", "Give at least one file of trials.");
  }
  return inputs;
}

/**
 * A file itself; the results in a folder; or the samples of an lm-evaluation-harness results file.
 */
export async function listResultFiles(path: string, except?: string): Promise<string[]> {
  if (!(await withFile(path, () => Deno.stat(path))).isDirectory) {
    const run = runOfResults(path);
    const beside = run === undefined ? [] : await listFolder(dirname(path));
    const samples = beside.filter(({ name }) => samplesName(name)?.run === run);
    return samples.length > 0 ? samples.map(({ name }) => join(dirname(path), name)) : [path];
  }
  const files: string[] = [];
  const visited = new Set<string>();
  const visit = async (folder: string): Promise<void> => {
    const real = await withFile(folder, () => Deno.realPath(folder));
    if (visited.has(real)) return;
    visited.add(real);
    const entries = await listFolder(folder);
    const index = await findRunIndex(folder, entries);
    if (index) return void files.push(index);
    const runs = entries.map(({ name }) => samplesName(name)?.run).filter(Boolean);
    for (const { name, isDirectory, isSymlink } of entries) {
      const file = join(folder, name);
      if (NOT_RESULTS.test(name) || (except && resolve(file) === resolve(except))) continue;
      if (isDirectory || (isSymlink && (await statIfExists(file))?.isDirectory)) await visit(file);
      else if (RESULT_FILE.test(name) && !runs.includes(runOfResults(name))) files.push(file);
      if (files.length > LIMITS.files) {
        throw new ParityError(
          "over_limit",
          `${path} holds over ${integer(LIMITS.files)} files, which is the limit.`,
          { path },
        );
      }
    }
  };
  await visit(path);
  if (files.length > 0) return files;
  for (const name of HIDDEN_RUNS) {
    if (await statIfExists(join(path, name))) return [join(path, name)];
  }
  throw new ParityError(
    "no_rows",
    `${path} holds no results: no file in it ends in .csv, .tsv, .json, .jsonl, .eval, ` +
      ".parquet or .xlsx.",
    { path },
  );
}

async function findRunIndex(
  folder: string,
  entries: readonly Deno.DirEntry[],
): Promise<string | undefined> {
  const names = entries.map(({ name }) => name);
  for (const { file, start, beside = file } of RUN_FOLDERS) {
    if (!names.includes(file) || !names.includes(beside)) continue;
    const path = join(folder, file);
    const [head] = await withFile(path, () => Promise.resolve(textChunks(path).take(1).toArray()));
    if (start.test(head)) return path;
  }
}

async function listFolder(folder: string): Promise<Deno.DirEntry[]> {
  const entries = await withFile(folder, () => Array.fromAsync(Deno.readDir(folder)));
  return entries.sort((a, b) => byText(a.name, b.name));
}

/** The first two of these files that have the same content. */
export async function findCopies(paths: readonly string[]): Promise<[string, string] | undefined> {
  const files = await Promise.all(
    paths.map(async (path) => ({ path, info: await withFile(path, () => Deno.stat(path)) })),
  );
  const bySize = Map.groupBy(files.filter(({ info }) => info.isFile), ({ info }) => info.size);
  for (const sameSize of bySize.values()) {
    if (sameSize.length < 2) continue;
    const pathOf = new Map<string, string>();
    for (const { path } of sameSize) {
      const { hashFile } = await import("../io/hash.ts");
      const hash = await hashFile(path);
      if (pathOf.has(hash)) return [pathOf.get(hash)!, path];
      pathOf.set(hash, path);
    }
  }
}

/** The refusal of the same results given twice. */
export function sameResults([first, second]: readonly [string, string]): ParityError {
  return new ParityError(
    "same_results",
    `${first} and ${second} are the same file, or copies of one, and results compared ` +
      "with themselves show nothing. If two systems really scored alike, give each file a " +
      "system column.",
    { path: second },
  );
}

/** Whether copies may be two runs that came out alike: two unnamed files, and no others. */
export function mayBeTwoRuns(inputs: readonly Input[]): boolean {
  return inputs.length === 2 && resolve(inputs[0].files[0]) !== resolve(inputs[1].files[0]) &&
    inputs.every(({ system, files }) => system === undefined && files.length === 1);
}
