import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { readText, statIfExists, withFile } from "../../io/files.ts";
import type { HumanLabel } from "../../judges/labels/labels.ts";
import { REVIEW_SCHEMA } from "../../judges/review/with_reviews.ts";
import { isSameName } from "../../table/cells.ts";
import { textAt } from "../../table/frame.ts";
import { requireFilled } from "../../trials/check/trial_frame.ts";
import { readFrame } from "../read_file.ts";
import { readLabelLog } from "./label_log.ts";

/** Whether a path names the labels of `parity review`, and not a queue. */
export function isLabelLog(path: string): boolean {
  return path.toLowerCase().endsWith(".jsonl");
}

/**
 * The labels in the files that `parity review` wrote, or in queues that people filled in. A queue's
 * labels are those of its `reviewer` column, else of `reviewer`, else of its path.
 */
export async function readLabels(
  paths: string | readonly string[],
  reviewer?: string,
): Promise<HumanLabel[]> {
  const labels: HumanLabel[][] = [];
  for (const path of [paths].flat()) {
    await withFile(path, () => Deno.stat(path));
    labels.push(isLabelLog(path) ? await readLabelLog(path) : await queueLabels(path, reviewer));
  }
  return labels.flat();
}

async function queueLabels(path: string, given?: string): Promise<HumanLabel[]> {
  const only = [...REVIEW_SCHEMA.required, "reviewer", "reason", "appeal"];
  const { frame } = await readFrame([path], REVIEW_SCHEMA, { only });
  const ids = requireFilled(frame, "review_id");
  return Array.from({ length: frame.length }, (_, row): HumanLabel => {
    const reviewer = textAt(frame, "reviewer", row) ?? given ?? path;
    if (given !== undefined && !isSameName(reviewer, given)) {
      throw new ParityError(
        "conflicting_values",
        `${frame.where(row)}: the reviewer is ${quote(reviewer)}, and ${option("reviewer")} says ${
          quote(given)
        }. Correct one.`,
      );
    }
    const appeal = !/^(no|n|false|0)$/i.test(textAt(frame, "appeal", row) ?? "no") || undefined;
    const human = textAt(frame, "human", row) ?? (appeal ? "abstain" : null);
    return {
      review_id: `${ids.at(row)}`,
      reviewer,
      human,
      reason: textAt(frame, "reason", row) ?? undefined,
      appeal,
    };
  }).filter(({ human }) => human !== null);
}

/** Refuses to write a queue over a file that says anything else. */
export async function requireNoWork(path: string, content: string): Promise<void> {
  if (!(await statIfExists(path))?.size || await readText(path) === content) return;
  throw new ParityError(
    "file_exists",
    `${path} exists and may hold people's work, so it is left as it is. Choose another name.`,
    { name: path },
  );
}
