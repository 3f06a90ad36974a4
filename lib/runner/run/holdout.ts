import { ParityError } from "../../core/error.ts";
import type { RunFile } from "../plan/run_file.ts";
import type { RunOptions, Scope } from "./run.ts";

/** A holdout is opened through a study's custody, which is not part of the kit yet. */
export function holdoutScope(_runFile: string | RunFile, _options: RunOptions): Promise<Scope> {
  throw new ParityError("Running a study's holdout is not available yet.");
}
