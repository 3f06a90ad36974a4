import { basename } from "node:path";
import { ParityError } from "../../core/error.ts";
import { readText, statIfExists, withFile } from "../../io/files.ts";
import type { HumanLabel } from "../../judges/labels/labels.ts";
import { REVIEW_SCHEMA } from "../../judges/review/with_reviews.ts";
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
 * labels are those of its `reviewer` column, else of `by`, else of the file itself.
 */
export async function readLabels(
  paths: string | readonly string[],
  by?: string,
): Promise<HumanLabel[]> {
  const labels: HumanLabel[][] = [];
  for (const path of [paths].flat()) {
    await withFile(path, () => Deno.stat(path));
    labels.push(isLabelLog(path) ? await readLabelLog(path) : await queueLabels(path, by));
  }
  return labels.flat();
}

async function queueLabels(path: string, by = basename(path)): Promise<HumanLabel[]> {
  const only = [...REVIEW_SCHEMA.required, "reviewer", "reason", "appeal"];
  const { frame } = await readFrame([path], REVIEW_SCHEMA, { only });
  const ids = requireFilled(frame, "review_id");
  return Array.from({ length: frame.length }, (_, row): HumanLabel => ({
    review_id: `${ids.at(row)}`,
    reviewer: textAt(frame, "reviewer", row) ?? by,
    human: textAt(frame, "human", row),
    reason: textAt(frame, "reason", row) ?? undefined,
    appeal: !/^(no|n|false|0)$/i.test(textAt(frame, "appeal", row) ?? "no") || undefined,
  })).filter(({ human }) => human !== null);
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
