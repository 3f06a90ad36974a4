import { analyse, type AnalyseOptions } from "../../analysis/analyse.ts";
import { ANALYSIS_OPTIONS, pairTrials } from "../../analysis/settings.ts";
import { CANDIDATE_SET_OPTIONS } from "../../choose/candidate_set.ts";
import type { RequestLog } from "../../choose/prompt_cache/request_log.ts";
import { rank, type RankOptions } from "../../choose/rank/rank.ts";
import { ParityError, quote } from "../../core/error.ts";
import { checkOptions } from "../../core/options.ts";
import { loadPrices } from "../../formats/prices.ts";
import { readRequests } from "../../formats/read_requests.ts";
import { READ_OPTIONS, type ReadOptions, readTrials } from "../../formats/read_trials.ts";
import { readVerdicts, type ReadVerdictsOptions } from "../../formats/read_verdicts.ts";
import {
  analyseVerdicts,
  VERDICT_OPTIONS,
  type VerdictOptions,
} from "../../judges/analyse_verdicts.ts";
import type { Prices } from "../../models/price.ts";
import type { Table } from "../../table/table.ts";
import { priceTrials } from "../../trials/cost/price_trials.ts";
import { studyInputs } from "./study_inputs.ts";

type Paths = string | readonly string[];

/** The files of a notebook. Give one of the first four. */
export interface NotebookFiles {
  /** Trials of two systems, as `readTrials` takes them. */
  trials?: Paths;
  /** Trials of an incumbent and any number of candidates. */
  candidates?: Paths;
  /** Judges' verdicts. */
  verdicts?: Paths;
  /** A study's folder. Its contract gives the `trials` and the options. */
  study?: string;
  /** With `verdicts`: review queues that people have filled in. */
  reviews?: Paths;
  /** A grader's verdicts on single answers, beside people's. */
  grader?: Paths;
  /** The user's own prices. They price the trials' tokens. */
  prices?: string;
  /** A log of requests. */
  requests?: Paths;
}

/** The options for reading the files and for analysing them, in one object. */
export type NotebookOptions = ReadOptions & AnalyseOptions & RankOptions & VerdictOptions;

/** What was read, under the names of its files. */
export interface NotebookData {
  trials: Table;
  candidates: Table;
  verdicts: Table;
  /** The study's folder. */
  study: string;
  /** The verdicts, with the reviews' labels. */
  reviews: Table;
  grader: Table;
  /** The built-in prices, after any of the user's own. */
  prices: Prices;
  requests: RequestLog;
  /** The options for the analyses. */
  options: NotebookOptions;
}

/** Some of the data, and the files that each part of it comes from. */
export interface Inputs {
  data: Partial<NotebookData>;
  sources: Partial<Record<keyof NotebookData, Paths>>;
}

const MAIN_FILES = ["trials", "candidates", "verdicts", "study"] as const;
const FILES = [...MAIN_FILES, "reviews", "grader", "prices", "requests"];

/**
 * Reads a notebook's files, and runs their main analysis once. So a wrong option is one error
 * here, and not one in every later cell.
 */
export async function readInputs(files: NotebookFiles, options: NotebookOptions): Promise<Inputs> {
  requirePaths(files);
  const needsPrices = files.prices || files.candidates || files.requests;
  const prices = needsPrices ? await loadPrices({ priceFile: files.prices }) : undefined;
  const main = await readMain(files, options, files.prices ? prices : undefined);
  return {
    data: {
      ...main.data,
      prices,
      grader: files.grader ? await readVerdicts(files.grader) : undefined,
      requests: files.requests ? await readRequests(files.requests) : undefined,
    },
    sources: { ...files, ...main.sources },
  };
}

function requirePaths(files: NotebookFiles): void {
  checkOptions("read", files, FILES);
  for (const [name, paths] of Object.entries(files)) {
    if ([paths ?? []].flat().every((path) => typeof path === "string")) continue;
    const text = `${name} is a path or a list of paths, but got ${quote(paths)}.`;
    throw new ParityError("wrong_argument", text, { name });
  }
  if (MAIN_FILES.filter((name) => files[name]).length === 1) return;
  throw new ParityError(
    "wrong_argument",
    `Name exactly one of ${MAIN_FILES.join(", ")}, as in { trials: "results.csv" }.`,
  );
}

async function readMain(
  files: NotebookFiles,
  given: NotebookOptions,
  prices: Prices | undefined,
): Promise<Inputs> {
  if (files.study) {
    checkOptions("read of a study", given, ["by", "evidence"]);
    const { trials, options, paths } = await studyInputs(files.study);
    return {
      data: { study: files.study, ...checkedPair(trials, { ...options, ...given }) },
      sources: { trials: paths.development, study: paths.contract },
    };
  }
  if (files.verdicts) {
    const { reading, options } = sortOptions(given, ["column", "cases"], VERDICT_OPTIONS);
    const read = (more: ReadVerdictsOptions): Promise<Table> =>
      readVerdicts(files.verdicts!, { ...reading, ...more });
    const verdicts = await read({});
    analyseVerdicts(verdicts, options);
    const reviews = files.reviews ? await read({ reviews: files.reviews }) : undefined;
    return {
      data: { verdicts, reviews, options },
      sources: { reviews: [files.verdicts, files.reviews ?? []].flat() },
    };
  }
  const analysis = files.trials ? ANALYSIS_OPTIONS : [...CANDIDATE_SET_OPTIONS, "margin"];
  const { reading, options } = sortOptions(given, READ_OPTIONS, analysis);
  const read = await readTrials(files.trials || files.candidates!, reading);
  const trials = prices ? priceTrials(read, prices) : read;
  if (files.trials) return { data: checkedPair(trials, options), sources: {} };
  const { incumbent } = rank(trials, options).settings;
  return { data: { candidates: trials, options: { ...options, incumbent } }, sources: {} };
}

/** The trials, with options that name both systems. */
function checkedPair(trials: Table, options: NotebookOptions): Partial<NotebookData> {
  const { incumbent, candidate } = pairTrials(trials, options).settings;
  analyse(trials, options);
  return { trials, options: { ...options, incumbent, candidate } };
}

/** Options that both lists name, such as `range`, go to both. */
function sortOptions(
  given: NotebookOptions,
  reading: readonly string[],
  analysis: readonly string[],
): Record<"reading" | "options", NotebookOptions> {
  checkOptions("read", given, [...reading, ...analysis]);
  const pick = (names: readonly string[]): NotebookOptions =>
    Object.fromEntries(Object.entries(given).filter(([name]) => names.includes(name)));
  return { reading: pick(reading), options: pick(analysis) };
}
