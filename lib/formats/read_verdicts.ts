import { ParityError } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import { type HumanLabel, settledLabel, SPLIT, standingLabels } from "../judges/labels/labels.ts";
import { joinReviews, REVIEW_SCHEMA, withReviews } from "../judges/review/with_reviews.ts";
import { VERDICT_SCHEMA } from "../judges/verdicts/schema.ts";
import { finishVerdicts, type VerdictsFromOptions } from "../judges/verdicts/verdicts_from.ts";
import type { Frame } from "../table/frame.ts";
import type { Table } from "../table/table.ts";
import { isLabelLog, readLabels } from "./labels/read_labels.ts";
import { readFrame } from "./read_file.ts";
import { readCases } from "./read_trials.ts";

/** Options for `readVerdicts`. */
export interface ReadVerdictsOptions extends Pick<VerdictsFromOptions, "column"> {
  /** A case table, or its file, to join on. */
  cases?: string | Table;
  /** Review queues that people have filled in, or the labels that `parity review` took. */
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
  const { logs = [], queues = [] } = Object.groupBy(
    reviews,
    (path) => isLabelLog(path) ? "logs" : "queues",
  );
  const reviewed = queues.length === 0
    ? verdicts
    : joinReviews(verdicts, await readReviews(queues));
  return logs.length === 0
    ? reviewed
    : withReviews(reviewed, settledReviews(await readLabels(logs)));
}

/** The ids and labels of review queues. */
async function readReviews(paths: readonly string[]): Promise<Frame> {
  return (await readFrame(paths, REVIEW_SCHEMA, { only: REVIEW_SCHEMA.required })).frame;
}

/** Where reviewers split, the item is left unanswered. */
function settledReviews(
  labels: readonly HumanLabel[],
): { review_id: string; human: string | null }[] {
  return Array.from(standingLabels(labels), ([review_id, standing]) => {
    const word = settledLabel(standing);
    return { review_id, human: word === SPLIT ? null : word };
  });
}
