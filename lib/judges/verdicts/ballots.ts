import { bucket, type Codes, combine, firstItems } from "../../table/codes.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { panelVerdict, steadyVerdict } from "../panel/panel.ts";
import { A_FIRST, B_FIRST } from "./schema.ts";
import { isVote, NOT_ASKED, UNGRADED, UNSTABLE } from "./votes.ts";

/** What each judge said of each item that it was asked about: one entry per item and judge. */
export interface Ballots {
  item: Int32Array;
  /** A place in the list of judges. */
  judge: Int32Array;
  /** The vote with the incumbent's answer shown first, and with the candidate's. */
  incumbentFirst: Int8Array;
  candidateFirst: Int8Array;
  /** The vote over all orders: `UNSTABLE` if it changed, `UNGRADED` if an order has none. */
  vote: Int8Array;
}

/** Reduces rows to ballots. Repeats in one order are settled by their majority. */
export function collectBallots(
  frame: Frame,
  rows: { items: Codes; judges: Codes; votes: Int8Array; signs: Int8Array },
): Ballots {
  const { votes, signs } = rows;
  const cells = combine(rows.items, rows.judges);
  const { items: members, starts } = bucket(cells);
  const first = firstItems(cells);
  const order = labelColumn(frame, "order")?.codes;
  const ballots: Ballots = {
    item: first.map((row) => rows.items.codes[row]),
    judge: first.map((row) => rows.judges.codes[row]),
    incumbentFirst: new Int8Array(cells.count).fill(NOT_ASKED),
    candidateFirst: new Int8Array(cells.count).fill(NOT_ASKED),
    vote: new Int8Array(cells.count),
  };

  for (let cell = 0; cell < cells.count; cell++) {
    // With no order given, a pair that one judge got both ways round was shown as it is listed.
    let isListedBothWays = false;
    for (let at = starts[cell] + 1; at < starts[cell + 1]; at++) {
      isListedBothWays ||= signs[members[at]] !== signs[first[cell]];
    }
    const byOrder: number[][] = [[], [], []];
    for (let at = starts[cell]; at < starts[cell + 1]; at++) {
      const row = members[at];
      const listed = order?.[row] || (isListedBothWays ? A_FIRST : 0);
      byOrder[listed && signs[row] < 0 ? A_FIRST + B_FIRST - listed : listed].push(votes[row]);
    }
    const settled = byOrder.map(settleRepeats);
    ballots.incumbentFirst[cell] = settled[A_FIRST];
    ballots.candidateFirst[cell] = settled[B_FIRST];
    const asked = settled.filter((vote) => vote !== NOT_ASKED);
    ballots.vote[cell] = asked.includes(UNGRADED) ? UNGRADED : steadyVerdict(asked) ?? UNSTABLE;
  }
  return ballots;
}

function settleRepeats(repeats: number[]): number {
  if (repeats.length < 2) return repeats[0] ?? NOT_ASKED;
  const given = repeats.filter(isVote);
  return given.length === 0 ? UNGRADED : panelVerdict(given) ?? UNSTABLE;
}
