import type { FrameBuilder, MappingOptions } from "../table/build/frame_builder.ts";
import type { OnProgress } from "./bytes/content.ts";

/** Choices within a file. Where a file needs one, the message lists what it offers. */
export interface FileOptions extends MappingOptions {
  /** The scorer of an Inspect log. For logs of several tasks, list theirs with commas. */
  scorer?: string;
  /** The filter of an lm-evaluation-harness log, or several with commas. */
  filter?: string;

  /** The sheet of a workbook. */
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
}
