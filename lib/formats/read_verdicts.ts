import { ParityError } from "../core/error.ts";
import { VERDICT_SCHEMA } from "../judges/verdict_schema.ts";
import { finishVerdicts, type VerdictsFromOptions } from "../judges/verdicts_from.ts";
import type { Table } from "../trials/table.ts";
import { readFrame } from "./read_file.ts";
import { readCases } from "./read_trials.ts";

/** Options for `readVerdicts`. */
export interface ReadVerdictsOptions extends Pick<VerdictsFromOptions, "column"> {
  /** A case table, or its file, to join on. */
  cases?: string | Table;
}

/** Reads and checks verdicts from one file or several, in CSV or JSON Lines. */
export async function readVerdicts(
  paths: string | readonly string[],
  options: ReadVerdictsOptions = {},
): Promise<Table> {
  const { column } = options;
  const files = [paths].flat();
  if (files.length === 0) throw new ParityError("Give at least one file of verdicts.");
  const { frame, warnings } = await readFrame(files, VERDICT_SCHEMA, { column });
  const cases = typeof options.cases === "string"
    ? await readCases(options.cases, { column })
    : options.cases;
  return finishVerdicts(frame, warnings, { column, cases });
}
