import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice } from "../../core/notice.ts";
import { BadCell, fixedWord, plainNumber } from "../../table/cells.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { FrameBuilder } from "../../table/build/frame_builder.ts";
import type { TableSchema } from "../../table/schema.ts";
import { frameFromObjects, type Table, toFrame } from "../../table/table.ts";
import { requireFilled } from "../../trials/check/trial_frame.ts";
import { checkVerdicts, type Judging, toVerdictTable } from "../verdicts/judging.ts";
import { itemKeys, QUEUE_VERSION, queueSign, reviewId, samplingOrder } from "./review_ids.ts";
import { QUEUE_WORDS } from "./review_queue.ts";
import {
  LABEL_SOURCES,
  RANDOM,
  REVIEW,
  SECOND_REVIEW,
  VERDICT_SCHEMA,
  VERDICT_WORDS,
  verdictWord,
} from "../verdicts/schema.ts";
import { isVote, UNGRADED } from "../verdicts/votes.ts";

const HELP = "Write 1 or 2 for the better answer, or tie; for one answer alone, accept, reject " +
  "or abstain. The queue's sides are shuffled, so A, B, better and worse would be ambiguous.";

/**
 * A review queue as it comes back. Any other column, such as a reviewer's reason, is passed over.
 */
export const REVIEW_SCHEMA: TableSchema = {
  noun: "review",
  required: ["review_id", "human"],
  columns: { review_id: { type: "label" }, human: { type: "label", read: readReview } },
};

/**
 * The verdicts with the labels of a filled-in review queue, given as its rows.
 *
 * ```ts
 * import { aq, readVerdicts, withReviews } from "@parity-kit/parity";
 *
 * const verdicts = await readVerdicts("data/judges/verdicts.csv");
 * const queue = aq.fromCSV(await Deno.readTextFile("data/judges/review.csv"));
 * console.log(withReviews(verdicts, queue.objects()).numRows());
 * ```
 */
export function withReviews(verdicts: Table, reviews: Iterable<object>): Table {
  const builder = new FrameBuilder(REVIEW_SCHEMA, { only: REVIEW_SCHEMA.required });
  return joinReviews(verdicts, frameFromObjects(reviews, builder));
}

/** Writes the reviews into the `human` column, and why each was asked for into `label_source`. */
export function joinReviews(verdicts: Table, reviews: Frame): Table {
  if (reviews.length === 0) return verdicts;
  const { frame, facts } = toFrame(verdicts, VERDICT_SCHEMA);
  const judging = checkVerdicts(frame);
  const { labels, sources } = matchReviews(judging, reviews);

  const old = labelColumn(frame, "human");
  const values = [...new Set([null, ...old?.values ?? [], ...Object.values(VERDICT_WORDS).flat()])];
  const sideA = labelColumn(frame, "system_a");
  const sideB = labelColumn(frame, "system_b");
  const codes = judging.items.codes.map((item, row) => {
    if (!isVote(labels[item])) return values.indexOf(old?.at(row) ?? null);
    const hasSides = sideA?.codes[row] || sideB?.codes[row];
    const style = judging.judged === "single" ? "grades" : hasSides ? "letters" : "roles";
    return values.indexOf(VERDICT_WORDS[style][labels[item] * judging.signs[row] + 1]);
  });
  const sourceCodes = judging.items.codes.map((item) => sources[item]);
  const columns = new Map(frame.columns)
    .set("human", new Labels("human", codes, values))
    .set("label_source", new Labels("label_source", sourceCodes, [null, ...LABEL_SOURCES]));
  const changed =
    labels.filter((label, item) =>
      isVote(label) && isVote(judging.human[item]) && label !== judging.human[item]
    ).length;
  return toVerdictTable({ ...frame, columns }, [
    ...facts.warnings,
    ...changed > 0
      ? [
        notice(
          "labels_replaced",
          `Reviews replace ${count(changed, "human label")} of the verdict table.`,
          { changed },
        ),
      ]
      : [],
  ]);
}

function matchReviews(judging: Judging, reviews: Frame): { labels: Int8Array; sources: Int8Array } {
  const keys = itemKeys(judging);
  const queued = new Map(
    keys.flatMap((key, item) =>
      [false, true].map((isSampled) => [reviewId(key, isSampled), { item, isSampled }] as const)
    ),
  );
  const ids = requireFilled(reviews, "review_id");
  const answers = labelColumn(reviews, "human")!;
  const isSingle = judging.judged === "single";
  const words: readonly unknown[] = isSingle ? VERDICT_WORDS.grades : QUEUE_WORDS;
  const labels = new Int8Array(keys.length).fill(UNGRADED);
  const sources = judging.labelSource.slice();
  const rowOfLabel = new Map<number, number>();
  const sampled = new Set<number>();

  for (let row = 0; row < reviews.length; row++) {
    const refuse = (why: string): ParityError =>
      new ParityError("invalid_cell", `${reviews.where(row)}: ${why}`);
    const id = `${ids.at(row)}`;
    const answer = answers.at(row);
    if (!queued.has(id)) throw refuse(unknownId(id));
    const { item, isSampled } = queued.get(id)!;
    if (isSampled) sampled.add(item);
    if (answer === null || (answer === "abstain" && !isSingle)) continue;
    if (!words.includes(answer)) throw refuse(`human is ${quote(answer)}. ${HELP}`);
    const label = (words.indexOf(answer) - 1) *
      (isSingle ? 1 : queueSign(judging, item, keys[item]));
    if (isVote(labels[item]) && labels[item] !== label) {
      const other = reviews.where(rowOfLabel.get(item)!);
      throw refuse(`these answers have another label in ${other}. Agree on one, and keep that.`);
    }
    labels[item] = label;
    rowOfLabel.set(item, row);
    sources[item] ||= judging.human[item] === UNGRADED ? REVIEW : SECOND_REVIEW;
  }
  for (const item of wholeSample(judging, keys, sampled)) sources[item] = RANDOM;
  return { labels, sources };
}

/**
 * A pair's sample is the start of the sampling order, so it is known even where rows were deleted
 * from the queue or cases were added since: those count as unanswered, and cannot hide a loss.
 */
function wholeSample(judging: Judging, keys: string[], seen: ReadonlySet<number>): number[] {
  const partition = labelColumn(judging.frame, "partition");
  const order = samplingOrder(judging, keys)
    .filter((item) => partition?.at(judging.rowOfItem[item]) !== "holdout");
  const starts = [...Map.groupBy(order, (item) => judging.pairOfItem[item]).values()]
    .flatMap((items) => items.slice(0, items.findLastIndex((item) => seen.has(item)) + 1));
  return [...seen, ...starts];
}

function unknownId(id: string): string {
  return `review_id is ${quote(id)}, ` +
    (/^q\d+-/.test(id) && !id.startsWith(`${QUEUE_VERSION}-`)
      ? "from another version of Parity Kit. Read it with that version."
      : "which matches none of these verdicts. Give the files and columns that the queue was " +
        "made from, and leave its ids as they are.");
}

function readReview(text: string): string {
  const number = plainNumber(fixedWord(text).replace(/^answer_?/, ""));
  if (number === 1 || number === 2) return `${number}`;
  const word = verdictWord(text);
  if (word === "tie" || word === "same") return "tie";
  if (VERDICT_WORDS.grades.some((grade) => grade === word)) return word!;
  throw new BadCell(HELP);
}
