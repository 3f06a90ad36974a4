import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { checkOptions, requireNumber } from "../../core/options.ts";
import { byText } from "../../core/order.ts";
import { type Frame, labelColumn, textAt } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { toTrialFrame } from "../../trials/check/trial_frame.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import { turnsAfter, turnsText } from "../../trials/turns_text.ts";
import { VERDICT_OPTIONS } from "../analyse_verdicts.ts";
import { needsPerson } from "../panel/counts.ts";
import { castPanelVotes, isReviewed, type PanelOptions } from "../panel/votes.ts";
import { findCycles } from "../trust/cycles.ts";
import { type Judging, readJudging } from "../verdicts/judging.ts";
import { RANDOM, VERDICT_WORDS } from "../verdicts/schema.ts";
import { isVote } from "../verdicts/votes.ts";
import { itemKeys, queueSign, reviewId, samplingOrder } from "./review_ids.ts";

/** Options for `reviewQueue`. */
export interface QueueOptions extends PanelOptions {
  /** Add this many more cases picked at random, whose labels correct the judges. Default: 0. */
  sample?: number;
  /** Put the requests and the answers in the queue. Default: false. */
  evidence?: boolean;
  /** The trials that were judged, for answers that the verdict table does not hold. */
  trials?: Table;
}

type Row = Record<string, string | null>;

/** What people should label. Write `rows` with `toCsv`, and read them back with `withReviews`. */
export interface ReviewQueue {
  /** For reviewers: no system, judge or verdict, and no sign of why a row is there. */
  rows: Row[];
  /** Not for reviewers: whose answer is 1 and whose is 2. */
  key: Row[];
  /** Rows that the panel did not settle, and rows of the random sample. A row can be both. */
  unstable: number;
  /** How many of the rows are the random sample. */
  sampled: number;
  /** Rows that lack an answer's text, which someone must fetch by the key. */
  withoutAnswers: number;
}

/** How a reviewer says that answer 1 is better, that they tie, or that answer 2 is better. */
export const QUEUE_WORDS = ["1", "tie", "2"] as const;

/**
 * The blinded queue: every item that needs a person and has not been reviewed, mixed with a random
 * sample. A label that the table already has is filled in. Sides and rows are shuffled, and the
 * same verdicts always give the same queue.
 *
 * ```ts
 * import { readVerdicts, reviewQueue, toCsv } from "@parity-kit/parity";
 *
 * const queue = reviewQueue(await readVerdicts("data/judges/verdicts.csv"), { sample: 20 });
 * console.log(toCsv(queue.rows));
 * ```
 */
export function reviewQueue(verdicts: Table, options: QueueOptions = {}): ReviewQueue {
  checkOptions("reviewQueue", options, [...VERDICT_OPTIONS, "sample", "evidence", "trials"]);
  const judging = readJudging(verdicts, options);
  const { frame, pairs, pairOfItem, rowOfItem, human, labelSource } = judging;
  const size = requireNumber(option("sample"), options.sample ?? 0, { least: 0, whole: true });
  const panel = castPanelVotes(judging, options.panel);
  const inCycles = findCycles(judging, panel.vote, "case").items;
  const keys = itemKeys(judging);
  const isChosen = (item: number): boolean => pairs[pairOfItem[item]].isChosen;

  const unstable = [...keys.keys()].filter((item) =>
    isChosen(item) && needsPerson(panel, inCycles, item) && !isReviewed(judging, item)
  );
  const order = samplingOrder(judging, keys).filter(isChosen);
  const sampled = new Set([
    ...order.filter((item) => labelSource[item] === RANDOM && !isVote(human[item])),
    ...order.filter((item) => labelSource[item] !== RANDOM).slice(0, size),
  ]);

  const isSingle = judging.judged === "single";
  const textOf = options.evidence ? itemTexts(judging, options.trials) : undefined;
  const blind = blinder(pairs.flatMap((pair) => [pair.incumbent, pair.candidate]));
  const entries = [...sampled.union(new Set(unstable))].map((item) => {
    const sign = isSingle ? 1 : queueSign(judging, item, keys[item]);
    const arms = sign > 0
      ? ["incumbent", "candidate"] as const
      : ["candidate", "incumbent"] as const;
    const sides = (prefix: string, of: Record<typeof arms[number], string | null>): Row =>
      isSingle
        ? { [prefix]: of.candidate }
        : { [`${prefix}_1`]: of[arms[0]], [`${prefix}_2`]: of[arms[1]] };
    const ids: Row = { review_id: reviewId(keys[item], sampled.has(item)) };
    for (const name of ["case_id", "variant", "trial"].filter((name) => frame.columns.has(name))) {
      ids[name] = labelColumn(frame, name)!.at(rowOfItem[item])?.toString() ?? null;
    }
    const text = textOf?.(item);
    const answers = text ? sides("answer", text) : {};
    for (const name in answers) answers[name] &&= blind.text(answers[name]!);
    const words = isSingle ? VERDICT_WORDS.grades : QUEUE_WORDS;
    const row: Row = {
      review_id: ids.review_id,
      case_id: blind.id(ids.case_id!),
      ...text && { input: text.input },
      ...answers,
      human: isVote(human[item]) ? words[sign * human[item] + 1] : null,
    };
    const hasAnswers = text !== undefined && !Object.values(answers).includes(null);
    return { row, key: { ...ids, ...sides("system", pairs[pairOfItem[item]]) }, hasAnswers };
  }).sort((a, b) => byText(a.row.review_id!, b.row.review_id!));

  return {
    rows: entries.map(({ row }) => row),
    key: entries.map(({ key }) => key),
    unstable: unstable.length,
    sampled: sampled.size,
    withoutAnswers: entries.filter(({ hasAnswers }) => !hasAnswers).length,
  };
}

/** Hides systems' names in an id and, unless they are plain words such as `small`, in an answer. */
export function blinder(
  systems: readonly string[],
): Record<"id" | "text", (text: string) => string> {
  const names = [...new Set(systems)].filter((name) => name.length > 1).sort((a, b) =>
    b.length - a.length
  );
  const hide = (hidden: string[]) => {
    const choices = hidden.map((name) => RegExp.escape(name)).join("|");
    const pattern = new RegExp(`(?<![a-z0-9])(${choices})(?![a-z0-9])`, "gi");
    return (text: string): string => hidden.length > 0 ? text.replace(pattern, "[system]") : text;
  };
  return { id: hide(names), text: hide(names.filter((name) => /[\d/_-]/.test(name))) };
}

/** What a reviewer reads: the request and each system's answer; `null` where it is not at hand. */
export type ItemText = ByArm<string | null> & { input: string | null };

/** A function from an item to its texts: the verdict table's own, or else those of the trials. */
export function itemTexts(judging: Judging, trials?: Table): (item: number) => ItemText {
  const { frame, items, signs, rowOfItem, pairs, pairOfItem } = judging;
  const own = new Map<number, ItemText>();
  for (let row = 0; row < frame.length; row++) {
    const [input, a, b] = ["input", "output_a", "output_b"].map((name) => textAt(frame, name, row));
    if ((input ?? a ?? b) === null) continue;
    const known = own.get(items.codes[row]);
    own.set(items.codes[row], {
      input: known?.input ?? input,
      incumbent: known?.incumbent ?? (signs[row] > 0 ? a : b),
      candidate: known?.candidate ?? (signs[row] > 0 ? b : a),
    });
  }
  const inTrials = trials ? trialTexts(trials, frame) : () => null;
  return (item) => {
    const row = rowOfItem[item];
    const text = own.get(item);
    const pair = pairs[pairOfItem[item]];
    return {
      input: text?.input ?? inTrials("input", row, pair.candidate),
      incumbent: text?.incumbent ?? inTrials("output", row, pair.incumbent),
      candidate: text?.candidate ?? inTrials("output", row, pair.candidate),
    };
  };
}

/** A trial's output, after the turns that led to it if there were any. */
function answerAt(trials: Frame, row: number): string | null {
  const output = textAt(trials, "output", row);
  const [transcript, given] = ["transcript", "input"]
    .map((name) => parseTranscript(textAt(trials, name, row) ?? "") ?? []);
  const own = turnsAfter(transcript, given);
  if (own.length <= 1 && !own[0]?.tool_calls) return output;
  const showsOutput = output === null || own.at(-1)!.content.trim() === output.trim();
  return turnsText(showsOutput ? own : [...own, { role: "assistant", content: output }]);
}

/** Looks up a system's text for a row of verdicts. Holdout trials are never read. */
function trialTexts(
  trials: Table,
  verdicts: Frame,
): (name: string, row: number, system: string) => string | null {
  const frame = toTrialFrame(trials);
  const names = ["case_id", "variant", "trial"]
    .filter((name) => verdicts.columns.has(name) && frame.columns.has(name));
  const keyOf = (of: Frame, row: number, system: unknown): string =>
    JSON.stringify([system, ...names.map((name) => textAt(of, name, row))]);
  const scored = frame.lastAttempt.filter((last, row) =>
    last === row && textAt(frame, "partition", row) !== "holdout"
  );
  const rowsOf = Map.groupBy(scored, (row) => keyOf(frame, row, frame.systems.at(row)));
  return (name, row, system) => {
    const rows = rowsOf.get(keyOf(verdicts, row, system)) ?? [];
    const texts = new Set(
      rows.map((found) => name === "output" ? answerAt(frame, found) : textAt(frame, name, found)),
    );
    if (texts.size <= 1) return [...texts][0] ?? null;
    throw new ParityError(
      "ambiguous_input",
      `${verdicts.where(row)}: ${quote(system)} has several trials of this case, and nothing ` +
        "says which was judged. Give the verdicts the trials' variant and trial columns.",
      { system },
    );
  };
}
