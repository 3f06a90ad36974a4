import { byText } from "../../core/order.ts";
import { hashText } from "../../core/random.ts";
import { labelColumn } from "../../table/frame.ts";
import type { Judging } from "../verdicts/judging.ts";

/** The version of the review queue, which starts each of its ids. */
export const QUEUE_VERSION = "q1";

/**
 * What names an item whatever the order of rows and sides, and whichever system is the incumbent.
 */
export function itemKeys({ frame, cases, pairs, pairOfItem, rowOfItem }: Judging): string[] {
  const within = [labelColumn(frame, "variant"), labelColumn(frame, "trial")];
  return Array.from(rowOfItem, (row, item) =>
    JSON.stringify([
      cases.at(row),
      pairs[pairOfItem[item]].names,
      ...within.map((column) => column?.at(row) ?? null),
    ]));
}

/** An id that tells a reviewer nothing, and tells the kit the item and whether it was sampled. */
export function reviewId(key: string, isSampled: boolean): string {
  const halves = [hashText(`${isSampled}${key}`, 1), hashText(`${key}${isSampled}`, 2)];
  return `${QUEUE_VERSION}-${halves.map((half) => half.toString(16).padStart(8, "0")).join("")}`;
}

/** +1 if the queue shows the candidate's answer second, and -1 if first: a coin toss per item. */
export function queueSign(judging: Judging, item: number, key: string): number {
  return judging.pairs[judging.pairOfItem[item]].sign * (hashText(key, 3) & 1 ? 1 : -1);
}

/**
 * One item of each case of each pair, in a fixed random order. A sample is the start of this list,
 * so a later sample extends an earlier one, and nobody can draw again until they like the result.
 */
export function samplingOrder(judging: Judging, keys: readonly string[]): number[] {
  const { cases, pairs, pairOfItem, rowOfItem } = judging;
  const byCase = Map.groupBy(
    keys.keys(),
    (item) => JSON.stringify([cases.at(rowOfItem[item]), pairs[pairOfItem[item]].names]),
  );
  const lot = (item: number): number => hashText(keys[item], 4);
  return [...byCase]
    .map(([key, items]) => ({
      key,
      place: hashText(key, 5),
      item: items.reduce((best, item) => lot(item) < lot(best) ? item : best),
    }))
    .sort((a, b) => a.place - b.place || byText(a.key, b.key))
    .map(({ item }) => item);
}
