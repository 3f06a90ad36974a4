import { ParityError } from "../../core/error.ts";
import { option, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { readLabels, requireNoWork } from "../../formats/labels/read_labels.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { writeWhole } from "../../io/files.ts";
import {
  type HumanLabel,
  LABEL_WORDS,
  labelAgreement,
  labelRecord,
  settledLabel,
} from "../../judges/labels/labels.ts";
import type { ReviewResult } from "../../results/study.ts";
import { openTask, TASK_OPTIONS, type TaskOptions } from "./open_task.ts";
import { ReviewSession } from "./review_session.ts";
import { queueRow } from "./task.ts";

/** Options for `review`. */
export interface ReviewOptions extends TaskOptions {
  /** Write the items that still need a label to this CSV, for people to fill in. */
  queue?: string;
  /** Take in the labels of these filled-in queues. */
  reviews?: string | readonly string[];
  /** Who filled them in, where they have no `reviewer` column, or who gets the queue. */
  by?: string;
}

/**
 * How far people have come with the labels that results, a study or a queue needs: how many are
 * left, how well the reviewers agree, and what they appealed. `reviewServer` is the page on which
 * they label, and a CSV queue holds the same labels in another form.
 *
 * ```ts
 * import { review } from "@parity-kit/parity";
 *
 * const labels = `${await Deno.makeTempDir()}/labels.jsonl`;
 * const { denominators } = await review("data/review/answers.csv", { incumbent: "large", labels });
 * console.log(denominators.left);
 * ```
 */
export async function review(
  paths: string | readonly string[],
  options: ReviewOptions = {},
): Promise<ReviewResult> {
  const { queue, reviews, by, ...asked } = checkOptions("review", options, [
    ...TASK_OPTIONS,
    "queue",
    "reviews",
    "by",
  ]);
  const session = new ReviewSession(() => openTask([paths].flat(), asked));
  if (reviews) await takeIn(session, await readLabels(reviews, by));
  const written = queue === undefined ? null : await writeItems(session, queue, by);
  return { ...await reviewProgress(session), queue: written };
}

/** The state of a session's labels. */
export async function reviewProgress(session: ReviewSession): Promise<ReviewResult> {
  const { task, on } = await session.state();
  const { items, grades } = task;
  const { reviewers, agreement, appeals } = labelRecord(items.map(on));
  const graded = items.filter((item) => grades?.has(item.id) && on(item).length > 0)
    .map((item) => [grades!.get(item.id)!, settledLabel(on(item))])
    .filter(([, word]) => LABEL_WORDS.accept.includes(word));
  return {
    kind: "review",
    settings: { labels: task.labelsPath, stage: task.stage ?? null, owner: task.owner ?? null },
    denominators: {
      cases: task.cases,
      casesToLabel: new Set(items.map(({ caseId }) => caseId)).size,
      needed: items.length,
      left: items.filter((item) => on(item).length === 0).length,
    },
    rows: reviewers,
    agreement,
    appeals,
    grader: labelAgreement(graded),
    queue: null,
    next: task.next,
    ...warned(),
  };
}

async function takeIn(session: ReviewSession, labels: readonly HumanLabel[]): Promise<void> {
  for (const [reviewer, own] of Map.groupBy(labels, ({ reviewer }) => reviewer)) {
    await session.add(reviewer, own, { replaces: true });
  }
}

async function writeItems(
  session: ReviewSession,
  path: string,
  by?: string,
): Promise<string | null> {
  const { task, on } = await session.state();
  const left = task.items.filter((item) => on(item).length === 0);
  if (left.length === 0) return null;
  if (task.admit && by === undefined) {
    throw new ParityError(
      "missing_option",
      `The queue shows holdout cases, so say who gets it with ${
        option("by", "NAME")
      }: the ledger keeps that.`,
    );
  }
  const blanks = { human: null, reason: null, appeal: null, reviewer: by ?? null };
  const content = toCsv(left.map((item) => ({ ...queueRow(item), ...blanks })));
  await requireNoWork(path, content);
  await task.admit?.(by!);
  await writeWhole(path, content);
  return path;
}
