import { ParityError } from "../../lib/core/error.ts";
import { count, integer } from "../../lib/core/format.ts";
import { requireNoWork } from "../../lib/formats/labels/read_labels.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { writeWhole } from "../../lib/io/files.ts";
import { type QueueOptions, reviewQueue } from "../../lib/judges/review/review_queue.ts";
import type { Table } from "../../lib/table/table.ts";
import { sentences } from "../../lib/views/wording.ts";

/** What was written for reviewers; `path` is `null` when nothing needs a person. */
export interface WrittenQueue {
  path: string | null;
  /** Written only when the queue lacks answers. */
  key: string | null;
  rows: number;
  unstable: number;
  sampled: number;
  message: string;
}

/** Writes the review queue, and its key if someone must fetch answers. It overwrites nothing. */
export async function writeQueue(
  path: string,
  verdicts: Table,
  flags: Omit<QueueOptions, "trials"> & { trials?: string[] },
): Promise<WrittenQueue> {
  if (flags.trials && !flags.evidence) {
    throw new ParityError(
      "missing_option",
      "--trials puts private text in the queue. Allow that with --evidence.",
    );
  }
  const trials = flags.trials && await readTrials(flags.trials);
  const { rows, key, unstable, sampled, withoutAnswers } = reviewQueue(verdicts, {
    ...flags,
    trials,
  });
  const counts = { rows: rows.length, unstable, sampled };
  if (rows.length === 0) {
    const message =
      "No case waits for a person, so no queue was written. --sample N adds random ones.";
    return { path: null, key: null, ...counts, message };
  }

  const keyPath = withoutAnswers > 0 ? `${path.replace(/\.csv$/i, "")}.key.csv` : null;
  const files = [[path, toCsv(rows)], ...keyPath ? [[keyPath, toCsv(key)]] : []];
  for (const [name, content] of files) await requireNoWork(name, content);
  for (const [name, content] of files) await writeWhole(name, content);

  const words = "system" in key[0] ? "accept, reject or abstain" : "1, 2 or tie";
  const message = sentences(
    `Wrote ${path}: ${count(rows.length, "case")}, of which ${integer(unstable)} unsettled and ` +
      `${integer(sampled)} picked at random. Have people write ${words} under human, then add ` +
      `--reviews ${path}.` +
      (withoutAnswers > 0 ? "" : ` parity review ${path} shows it on a page.`),
    keyPath &&
      `It lacks the answers for ${count(withoutAnswers, "case")}: add --evidence and --trials ` +
        `FILE, or fetch them by ${keyPath}, which reviewers must not see.`,
  ).join(" ");
  return { path, key: keyPath, ...counts, message };
}
