import { ParityError } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import { VERDICT_SCHEMA } from "../judges/verdicts/schema.ts";
import { finishVerdicts, type VerdictsFromOptions } from "../judges/verdicts/verdicts_from.ts";
import { joinReviews, REVIEW_SCHEMA } from "../judges/review/with_reviews.ts";
import type { Frame } from "../table/frame.ts";
import type { Table } from "../table/table.ts";
import { readFrame } from "./read_file.ts";
import { readCases } from "./read_trials.ts";

/** Options for `readVerdicts`. */
export interface ReadVerdictsOptions extends Pick<VerdictsFromOptions, "column"> {
  /** A case table, or its file, to join on. */
  cases?: string | Table;
  /** Review queues that people have filled in. */
  reviews?: string | readonly string[];
}

/**
 * Reads and checks verdicts from one file or several.
 *
 * ```ts
 * import { readVerdicts } from "@parity-kit/parity";
 *
 * const verdicts = await readVerdicts("data/judges/verdicts.csv");
 * console.log(verdicts.numRows());
 * ```
 */
export async function readVerdicts(
  paths: string | readonly string[],
  options: ReadVerdictsOptions = {},
): Promise<Table> {
  const { column } = checkOptions("readVerdicts", options, ["column", "cases", "reviews"]);
  const files = [paths].flat();
  const reviews = [options.reviews ?? []].flat();
  if (files.length === 0) {
    throw new ParityError("missing_option", "Give at least one file of verdicts.");
  }
  const { frame, warnings } = await readFrame(files, VERDICT_SCHEMA, { column });
  const cases = typeof options.cases === "string"
    ? await readCases(options.cases, { column })
    : options.cases;
  const verdicts = finishVerdicts(frame, warnings, { column, cases });
  return reviews.length === 0 ? verdicts : joinReviews(verdicts, await readReviews(reviews));
}

/** The ids and labels of review queues. */
async function readReviews(paths: readonly string[]): Promise<Frame> {
  return (await readFrame(paths, REVIEW_SCHEMA, { only: REVIEW_SCHEMA.required })).frame;
}
