import type { Arm, ByArm } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import { meanPerCase } from "../../trials/scoring/tally.ts";

/** What a pattern is about. */
export type PatternType = "check" | "event" | "status" | "tool" | "length" | "slice" | "answer";

/** Something that the losses may share, before the number looked at is allowed for. */
export interface Pattern {
  type: PatternType;
  /** The check, event, status, tool or column. For a length, `shorter` or `longer`. */
  name: string;
  /** A slice's value. For a tool, `more` or `less`. */
  value?: string;
  /** Which short answer turned into which. That is private text. `from` is `null` for any. */
  answers?: { from: string | null; to: string };
  /** Each system's share of trials with it or, for a slice or a length, its mean quality there. */
  levels?: ByArm<number>;

  /** Whether the case with this number has it. */
  has(c: number): boolean;
  /** The one-sided chance of so much of it by luck. */
  chance: number;
}

/** The patterns of one sort, and how many were looked at, those that never occurred included. */
export interface Search {
  patterns: Pattern[];
  looked: number;
}

/** Per case, the mean of a per-row value over a system's last attempts. NaN is left out. */
export function meanOfRows(
  { scored, systems }: Pairs,
  arm: Arm,
  valueOf: (row: number) => number,
): Float64Array {
  const { frame, layout: { variants } } = scored;
  const totals = new Float64Array(variants.count);
  const counts = new Int32Array(variants.count);
  const rows = systemRows(scored, systems[arm]);
  for (let i = 0; i < rows.length; i++) {
    const value = frame.lastAttempt[rows[i]] === rows[i] ? valueOf(rows[i]) : NaN;
    if (Number.isNaN(value)) continue;
    totals[variants.codes[rows[i]]] += value;
    counts[variants.codes[rows[i]]]++;
  }
  return meanPerCase(scored, (v) => totals[v] / counts[v]);
}
