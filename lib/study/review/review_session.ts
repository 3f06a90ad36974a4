import { listOf, ParityError, quote } from "../../core/error.ts";
import { hashText } from "../../core/random.ts";
import { appendLabels, readLabelLog } from "../../formats/labels/label_log.ts";
import { statIfExists } from "../../io/files.ts";
import {
  type HumanLabel,
  LABEL_WORDS,
  settledLabel,
  SPLIT,
  standingLabels,
} from "../../judges/labels/labels.ts";
import { labelLookup } from "../../judges/labels/with_labels.ts";
import { isSameName } from "../../table/cells.ts";
import type { ReviewItem, ReviewTask } from "./task.ts";

/** One item in this many is offered to a second reviewer, to measure agreement. */
const SECOND_OPINION_EVERY = 5;

/** For this long, a screen that one reviewer was shown goes to others only if nothing else is left. */
const HELD_MS = 5 * 60_000;

const LONGEST = { reviewer: 80, reason: 2000 };

/** What one reviewer is shown next. */
export interface ReviewStep {
  task: ReviewTask;
  /** `undefined` when this reviewer has nothing to do. */
  item?: ReviewItem;
  /** The labels that the task needs in all, and that nobody has given yet. */
  needed: number;
  left: number;
  /** Second opinions that this reviewer could give. The decision does not wait for them. */
  optional: number;
  /** This reviewer's labels on the item's screen, by the place of the answer. */
  given: (string | undefined)[];
  /** Their latest label that can be taken back. */
  latest?: HumanLabel;
}

/** A task and its labels as they are on disk, for any number of reviewers, tabs and processes. */
export class ReviewSession {
  readonly #open: () => Promise<ReviewTask>;
  readonly #shownTo = new Map<string, { reviewer: string; at: number }>();
  #task?: ReviewTask;
  #items = new Map<string, ReviewItem>();
  #log: { size?: number; labels: HumanLabel[]; standing: Map<string, HumanLabel[]> } | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(open: () => Promise<ReviewTask>) {
    this.#open = open;
  }

  /** The task, and the labels that stand on its items. */
  async state(): Promise<
    { task: ReviewTask; labels: HumanLabel[]; on(item: ReviewItem): HumanLabel[] }
  > {
    if (!this.#task || await this.#task.isStale?.()) {
      this.#task = await this.#open();
      this.#items = new Map(this.#task.items.map((item) => [item.id, item]));
    }
    const task = this.#task;
    const size = (await statIfExists(task.labelsPath))?.size;
    if (!this.#log || this.#log.size !== size) {
      const labels = await readLabelLog(task.labelsPath);
      this.#log = { size, labels, standing: standingLabels(labels) };
    }
    const { labels, standing } = this.#log;
    const isAskedAgain = ({ human, date = "" }: HumanLabel): boolean =>
      human === "abstain" && date < (task.reopenedAt ?? "");
    return {
      task,
      labels,
      on: ({ id }) => standing.get(id)?.filter((label) => !isAskedAgain(label)) ?? [],
    };
  }

  /** What to show a reviewer: the `wanted` item if it is theirs to label, or else the next. */
  next(reviewer: string, wanted?: string): Promise<ReviewStep> {
    return this.#inTurn(reviewer, async () => {
      const { task, labels, on } = await this.state();
      const isOwn = (label: HumanLabel): boolean => isSameName(label.reviewer, reviewer);
      const unseen = task.items.filter((item) => !on(item).some(isOwn));
      const left = unseen.filter((item) => on(item).length === 0);
      const optional = unseen.filter((item) => wantsAnother(item, on(item)));

      const holder = ({ screen }: ReviewItem): string | undefined => {
        const shown = this.#shownTo.get(screen);
        return shown && Date.now() - shown.at < HELD_MS ? shown.reviewer : undefined;
      };
      const item = unseen.find(({ id }) => id === wanted) ??
        left.find((item) => holder(item) === reviewer) ?? left.find((item) => !holder(item)) ??
        left[0] ?? optional[0];
      if (item) this.#shownTo.set(item.screen, { reviewer, at: Date.now() });

      const given: ReviewStep["given"] = [];
      for (const other of task.items) {
        if (other.screen !== item?.screen || other.question !== "accept") continue;
        given[other.focus] = on(other).find(isOwn)?.human ?? undefined;
      }
      const latest = labels.findLast((label) => {
        const item = this.#items.get(label.review_id);
        return isOwn(label) && item && on(item).includes(label);
      });
      return {
        task,
        item,
        needed: task.items.length,
        left: left.length,
        optional: optional.length,
        given,
        latest,
      };
    });
  }

  /**
   * Puts one reviewer's labels on disk; a label of `null` takes theirs back. Unless it `replaces`,
   * an item that they have labelled keeps its label, since that came from another tab. Returns how
   * many were taken.
   */
  add(
    reviewer: string,
    given: readonly Omit<HumanLabel, "reviewer">[],
    { replaces = false } = {},
  ): Promise<number> {
    return this.#inTurn(reviewer, async () => {
      const { task, on } = await this.state();
      const labels = given.flatMap(({ review_id, human, reason, appeal }): HumanLabel[] => {
        const item = requireFit(this.#items.get(review_id), { review_id, human, reason });
        const own = on(item).find((label) => isSameName(label.reviewer, reviewer));
        const isNew = human === null
          ? own
          : !own || (replaces && (own.human !== human || Boolean(own.appeal) !== Boolean(appeal)));
        if (!isNew) return [];
        return [{
          reviewer,
          review_id,
          case_id: item.caseId,
          human,
          reason: reason?.trim() || undefined,
          appeal: appeal || undefined,
        }];
      });
      if (labels.length === 0) return 0;
      await appendLabels(task.labelsPath, labels, new Date());
      if (task.onLabels) {
        const labelOf = labelLookup((await this.state()).labels);
        await task.onLabels(labels.map(({ review_id }) => review_id), labelOf);
      }
      return labels.length;
    });
  }

  /** Requests are answered one at a time, each after its reviewer is on record. */
  #inTurn<T>(reviewer: string, work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(async () => {
      requireName(reviewer);
      await (await this.state()).task.admit?.(reviewer);
      return await work();
    });
    this.#turn = result.catch(() => {});
    return result;
  }
}

function wantsAnother({ screen }: ReviewItem, standing: readonly HumanLabel[]): boolean {
  if (standing.length === 0) return false;
  return [SPLIT, "abstain"].includes(settledLabel(standing)) ||
    (standing.length === 1 && hashText(screen) % SECOND_OPINION_EVERY === 0);
}

function requireName(reviewer: string): void {
  if (/^[^\p{Cc}]+$/u.test(reviewer.trim()) && reviewer.length <= LONGEST.reviewer) return;
  throw new ParityError(
    "invalid_option",
    `A reviewer needs a name of up to ${LONGEST.reviewer} characters.`,
  );
}

function requireFit(
  item: ReviewItem | undefined,
  { review_id, human, reason = "" }: Omit<HumanLabel, "reviewer">,
): ReviewItem {
  if (!item) {
    throw new ParityError(
      "unknown_case",
      `No label was saved: ${
        quote(review_id)
      } is not among the answers that are open for review. ` +
        "They may have changed, or the gate may have looked at their stage.",
    );
  }
  const words = [...LABEL_WORDS[item.question], "abstain"];
  if (human !== null && !words.includes(human)) {
    throw new ParityError(
      "invalid_cell",
      `No label was saved: case ${quote(item.caseId)} has ${quote(human)}, and takes ${
        listOf(words)
      }.`,
    );
  }
  if (reason.length <= LONGEST.reason) return item;
  throw new ParityError(
    "over_limit",
    `No label was saved: a reason has at most ${LONGEST.reason} characters.`,
  );
}
