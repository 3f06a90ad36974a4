import type { FrameBuilder, MappingOptions, Source } from "../table/build/frame_builder.ts";
import type { OnProgress } from "./bytes/content.ts";
import type { Fields } from "./json/lines.ts";

/** Choices within a file. Where a file needs one, the message lists what it offers. */
export interface FileOptions extends MappingOptions {
  /**
   * The scorer, metric or grader, of an Inspect log or another tool's results. For files that
   * differ, list theirs with commas.
   */
  scorer?: string;
  /** The filter of an lm-evaluation-harness log, or several with commas. */
  filter?: string;
  /** The sheet of a workbook, or the list of a JSON file. Several lists are a system each. */
  sheet?: string;
  /** A contract's scorer, filter and metric are for whichever of a study's files offer them. */
  choicesAreOptional?: boolean;
}

/** A file that is being read, and where its rows go. */
export interface Target {
  path: string;
  builder: FrameBuilder;
  options: FileOptions;
  /** Its columns may be taken for systems without the user saying so. */
  mayBeWide: boolean;
  /** Takes a table's rows where its header shows that they are not trials as they stand. */
  divert?: Source["divert"];
  onProgress: OnProgress;
}

/** What it takes to set a harness's log beside other logs. */
export interface LogFacts {
  /** The options that this kind of log has. */
  takes: readonly ("scorer" | "filter" | "metric")[];
  /** The task, where ids are unique only within it. */
  task?: string;
  /** What gave the scores, such as `scorer match`. */
  scoredBy?: string;
  /** The hash of each case's prompt, by its id. */
  prompts?: ReadonlyMap<string, string>;
  /** Set where its ids belong to one run: what to do if two logs have none in common. */
  pairingHelp?: string;
}

/** Takes the objects of one file. */
export interface RowReader {
  add(row: unknown, line?: number): void;
  /** `document` is what stood around the rows, if anything. */
  end(document?: unknown): LogFacts | undefined | Promise<LogFacts | undefined>;
}

/**
 * How to tell and read one harness's JSON. Lists are named by their path, such as
 * `results.results`.
 */
export interface LogReader {
  /** Whether an object with no `case_id` is one of its rows. */
  isRow?(row: Fields): boolean;
  /** Whether a document, or as much of it as comes before its rows, is its log. */
  isDocument?(document: Fields): boolean;
  /** The lists of a document that hold its rows. */
  rowLists?: RegExp;
  /** Long lists that say the same again, and need not be kept in memory. */
  ignoredLists?: RegExp;
  open(target: Target): RowReader;
}
