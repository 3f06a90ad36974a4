/** What reviewers are asked, whatever it comes from. */

import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { byText } from "../../core/order.ts";
import { hashText } from "../../core/random.ts";
import type { Ask, LabelPlan } from "../../judges/labels/label_plan.ts";
import type { LabelOf } from "../../judges/labels/labelled_trials.ts";
import { blinder } from "../../judges/review/review_queue.ts";
import { labelColumn, textAt } from "../../table/frame.ts";
import { answerTexts } from "../../trials/answers.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import { openingText } from "../../views/answers/turns.ts";

/** What a reviewer reads. It names no system, score or judge. */
export interface ShownItem {
  caseId: string;
  input: string | null;
  expected: string | null;
  /** What an answer must meet, where a rubric or a seeded finding says. */
  criteria: string | null;
  /** One or two, in shuffled order. */
  answers: string[];
}

/** One label to ask for. */
export interface ReviewItem extends Pick<Ask, "id" | "question" | "focus"> {
  /** The case's own id, for the record. */
  caseId: string;
  /** The same for the items that show the same answers. */
  screen: string;
  shown(): ShownItem;
}

/** A set of items, and where their labels go. */
export interface ReviewTask {
  /** In the order of asking, which says nothing of why an item is there. */
  items: ReviewItem[];
  labelsPath: string;
  /** All the cases that the items were picked from. */
  cases: number;
  /** The command that uses the labels, as its arguments. */
  next: string[];
  /** Who hears of appeals. */
  owner?: string | null;
  stage?: { number: number; of: number };
  /** By item: the results' own pass or fail, as a label. */
  grades?: ReadonlyMap<string, string>;
  /** An abstention from before this date is asked again. */
  reopenedAt?: string;
  /** Whether what it was made from has changed. */
  isStale?(): Promise<boolean>;
  /** Runs before a reviewer is shown an answer, or has a label taken. */
  admit?(reviewer: string): Promise<void>;
  /** Runs once these items' labels have changed, and are on disk. */
  onLabels?(ids: readonly string[], labelOf: LabelOf): Promise<void>;
}

/** The items of planned labels, each once, in a fixed random order. */
export function plannedItems(
  { scored: { frame }, systems }: Pick<LabelPlan, "scored" | "systems">,
  asks: readonly Ask[],
): ReviewItem[] {
  const models = labelColumn(frame, "model_used")?.values.filter((model) => model !== null) ?? [];
  const blind = blinder([systems.incumbent, systems.candidate, ...models.map(String)]);
  const answerAt = answerTexts(frame);
  const items = asks.map(({ id, question, rows, focus }): ReviewItem => {
    const caseId = `${frame.cases.at(rows[0])}`;
    const given = (name: string): string | null =>
      rows.map((row) => textAt(frame, name, row)).find(Boolean) ?? null;
    return {
      id,
      question,
      focus,
      caseId,
      screen: `${hashText(caseId, 7).toString(16).padStart(8, "0")} ${rows}`,
      shown() {
        const input = given("input");
        // A logged conversation holds production's answers, and each transcript has its own turns.
        const isRetold = parseTranscript(input ?? "") && given("transcript") !== null;
        return {
          caseId: blind.id(caseId),
          input: isRetold ? openingText(input!) : input,
          expected: given("expected"),
          criteria: given("finding") && `It must report this: ${given("finding")}`,
          answers: rows.map((row) => blind.text(answerAt(row))),
        };
      },
    };
  });
  return items.sort((a, b) => byText(a.screen, b.screen));
}

/** The items of a review queue's rows. A row that lacks its answers cannot be labelled on a page. */
export function queuedItems(
  rows: readonly Record<string, string | null | undefined>[],
): ReviewItem[] {
  return rows.map((row): ReviewItem => {
    const isSingle = !("answer_1" in row || "answer_2" in row);
    const answers = isSingle ? [row.transcript || row.answer] : [row.answer_1, row.answer_2];
    if (answers.every((answer) => !answer)) {
      throw new ParityError(
        "missing_column",
        `The queue has no answer to show for case ${quote(row.case_id)}. Give the trials that ` +
          `were judged, or write the queue with ${option("evidence")}.`,
        { name: "answer" },
      );
    }
    const caseId = row.case_id ?? "";
    return {
      id: row.review_id!,
      question: isSingle ? "accept" : "preference",
      focus: 0,
      caseId,
      screen: row.review_id!,
      shown: () => ({
        caseId,
        input: row.input || null,
        expected: row.expected || null,
        criteria: row.accept_if || null,
        answers: answers.map((answer) => answer ?? ""),
      }),
    };
  });
}

/** An item as a row of a queue, which `queuedItems` reads back. */
export function queueRow(
  { id, question, focus, shown }: ReviewItem,
): Record<string, string | null> {
  const { caseId, input, expected, criteria, answers } = shown();
  return {
    review_id: id,
    case_id: caseId,
    input,
    ...expected && { expected },
    ...criteria && { accept_if: criteria },
    ...question === "accept"
      ? { answer: answers[focus] }
      : { answer_1: answers[0], answer_2: answers[1] },
  };
}
