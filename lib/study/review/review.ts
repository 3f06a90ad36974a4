import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { readLabels, requireNoWork } from "../../formats/labels/read_labels.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { writeWhole } from "../../io/files.ts";
import {
  LABEL_WORDS,
  labelAgreement,
  labelRecord,
  settledLabel,
  standingLabels,
} from "../../judges/labels/labels.ts";
import type { ReviewResult } from "../../results/study.ts";
import { isSameName } from "../../table/cells.ts";
import { openTask, TASK_OPTIONS, type TaskOptions } from "./open_task.ts";
import { ReviewSession } from "./review_session.ts";
import { queueRow } from "./task.ts";

/** Options for `review`. */
export interface ReviewOptions extends TaskOptions {
  /** Write the items that still need a label to this CSV, for people to fill in. */
  queue?: string;
  /** Take in the labels of these filled-in queues. */
  reviews?: string | readonly string[];
  /** Who filled them in, where they do not say, or who gets the queue. */
  reviewer?: string;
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
  const { queue, reviews, reviewer, ...asked } = checkOptions("review", options, [
    ...TASK_OPTIONS,
    "queue",
    "reviews",
    "reviewer",
  ]);
  const session = new ReviewSession(() => openTask([paths].flat(), asked));
  const replaced = reviews ? await takeIn(session, [reviews].flat(), reviewer) : 0;
  const written = queue === undefined ? null : await writeItems(session, queue, reviewer);
  const text = `${count(replaced, "label")} that the same reviewer had given before now ` +
    `${replaced === 1 ? "has" : "have"} another value. The file of labels keeps both.`;
  const warnings = warned(replaced > 0 ? [notice("labels_replaced", text, { replaced })] : []);
  return { ...await reviewProgress(session), queue: written, ...warnings };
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

/** Returns how many standing labels it changed. */
async function takeIn(session: ReviewSession, paths: string[], given?: string): Promise<number> {
  const labels = await readLabels(paths, given);
  const { task, labels: earlier } = await session.state();
  if (task.admit && labels.some(({ reviewer }) => paths.includes(reviewer))) throw reviewerNeeded();
  const standing = standingLabels(earlier);
  for (const [reviewer, own] of Map.groupBy(labels, ({ reviewer }) => reviewer)) {
    await session.add(reviewer, own, { replaces: true });
  }
  return labels.filter(({ review_id, reviewer, human }) =>
    standing.get(review_id)?.some((old) =>
      isSameName(old.reviewer, reviewer) && old.human !== human
    )
  ).length;
}

function reviewerNeeded(): ParityError {
  return new ParityError(
    "missing_option",
    `The ledger records who sees a holdout's cases, so say who that is with ${
      option("reviewer", "NAME")
    }.`,
  );
}

async function writeItems(
  session: ReviewSession,
  path: string,
  by?: string,
): Promise<string | null> {
  const { task, on } = await session.state();
  const left = task.items.filter((item) => on(item).length === 0);
  if (left.length === 0) return null;
  if (task.admit && by === undefined) throw reviewerNeeded();
  const blanks = { human: null, reason: null, appeal: null, reviewer: by ?? null };
  const content = toCsv(left.map((item) => ({ ...queueRow(item), ...blanks })));
  await requireNoWork(path, content);
  await task.admit?.(by!);
  await writeWhole(path, content);
  return path;
}
