import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import type { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { A_FIRST, VERDICT_WORDS } from "./schema.ts";

/**
 * A vote is -1, 0 or +1: the candidate is worse, the same or better, or one answer is rejected,
 * abstained on or accepted. These codes stand where there is no vote.
 */
export const UNGRADED = 2;
export const UNSTABLE = 3;
export const NOT_ASKED = 4;

/** Whether a code is a vote. */
export function isVote(code: number): boolean {
  return code < UNGRADED;
}

/** The vote as a number, and NaN for any other code. */
export function voteOrNaN(code: number): number {
  return isVote(code) ? code : NaN;
}

/** What was judged: two answers side by side, or one answer alone. */
export type Judged = "side_by_side" | "single";

type Style = keyof typeof VERDICT_WORDS;

const MEANINGS = new Map<unknown, { style: Style; vote: number }>(
  Object.entries(VERDICT_WORDS).flatMap(([style, words]) =>
    words.map((word, i) => [word, { style: style as Style, vote: i - 1 }] as const)
  ),
);

/** How a column's first decisive verdict names the winner; `undefined` if it has none. */
export function detectStyle({ codes, values }: Labels): Style | undefined {
  const meanings = values.map((word) => MEANINGS.get(word));
  const code = codes.find((code) => Boolean(meanings[code]?.vote)) ??
    codes.find((code) => code !== 0);
  return code === undefined ? undefined : meanings[code]?.style;
}

/**
 * The votes of a column of verdicts, row by row. `signs` is -1 for a row whose side A is the
 * candidate. Refuses a word that leaves the winner in doubt.
 */
export function parseVotes(
  frame: Frame,
  column: Labels,
  { judged, signs }: { judged: Judged; signs: Int8Array },
): Int8Array {
  const meanings = column.values.map((word) => MEANINGS.get(word));
  const order = labelColumn(frame, "order")?.codes;
  const [sideA, sideB, incumbent, candidate] = ["system_a", "system_b", "incumbent", "candidate"]
    .map((name) => labelColumn(frame, name)?.codes);
  const refuse = (row: number, why: string): ParityError =>
    new ParityError(
      "invalid_cell",
      `${frame.where(row)}: ${column.name} is ${quote(column.at(row))}, but ${why}`,
    );

  const votes = new Int8Array(frame.length).fill(UNGRADED);
  for (let row = 0; row < frame.length; row++) {
    const meaning = meanings[column.codes[row]];
    if (!meaning) continue;
    const { style, vote } = meaning;
    if ((style === "grades") !== (judged === "single")) throw refuse(row, MIXED[judged]);
    if (vote !== 0) {
      if (style === "positions" && !order?.[row]) throw refuse(row, NEEDS_ORDER);
      if (style === "roles" && (sideA?.[row] || sideB?.[row])) throw refuse(row, NEEDS_ROLES);
      if (style === "letters" && (incumbent?.[row] || candidate?.[row])) {
        throw refuse(row, NEEDS_SIDES);
      }
    }
    votes[row] = vote * signs[row] * (style === "positions" && order?.[row] !== A_FIRST ? -1 : 1);
  }
  return votes;
}

const MIXED: Record<Judged, string> = {
  single: "the table's verdicts grade one answer. Write accept, reject or abstain, and keep " +
    "side-by-side verdicts in a file of their own.",
  side_by_side: "the table's verdicts compare two answers. Write it as they are written, and " +
    "keep the grades of single answers in a file of their own.",
};
const NEEDS_ORDER = "no order says which answer was shown first. Add an order of AB or BA.";
const NEEDS_ROLES =
  "system_a and system_b do not say which system that describes. If it describes B, say " +
  `${option("column", "incumbent=system_a")} ${option("column", "candidate=system_b")}.`;
const NEEDS_SIDES =
  "the table does not say which system is A. If it is the incumbent, rename the columns of " +
  `systems with ${option("column", "system_a=incumbent")} ` +
  `${option("column", "system_b=candidate")}.`;
