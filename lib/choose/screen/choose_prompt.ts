import { brokenChecks } from "../../analysis/compare/broken_checks.ts";
import { testParity, TIE } from "../../analysis/compare/non_inferiority.ts";
import { ADVERSE_MISSES, findRegressions } from "../../analysis/compare/regressions.ts";
import { shareAlpha } from "../../stats/bounds/share_alpha.ts";
import { sum } from "../../stats/descriptive.ts";
import type { Table } from "../../table/table.ts";
import { eventColumns, eventCounts } from "../../trials/pairing/events.ts";
import { pairArms } from "../../trials/pairing/pairs.ts";
import { scoreTrials } from "../../trials/scoring/scored.ts";
import { MOST_UNMEASURED } from "./screening.ts";

/** The chance that any proposal of a screening is wrongly called a gain. */
export const PROMPT_ALPHA = 0.05;

/** Something that rules a proposal out, whatever its score. */
export interface Bar {
  cause: "blocking_event" | "broken_check" | "unchecked_event" | "unmeasured_check";
  /** Of the blocking gate or the check. */
  name: string;
  cases: number;
  /** The first few of their ids. */
  examples: string[];
}

/** A proposed prompt beside the unchanged one. */
export interface PromptRow {
  system: string;
  outcome: "winner" | "outscored" | "no_better" | "barred" | "unmeasured";
  /** Proposal minus unchanged, in score. */
  difference: number | null;
  /** Each one-sided, at an alpha that all the proposals share. Gaps count against `lower`. */
  lower: number | null;
  upper: number | null;
  /** The lower bound is above 0. */
  isGainShown: boolean;
  /** Cases that only the proposal passes, and that only the unchanged prompt does. */
  fixed: number;
  lost: number;
  bars: Bar[];
}

/** One candidate's proposals, of which at most one is the winner. */
export interface PromptChoice {
  rows: PromptRow[];
  /** The blocking events of the unchanged prompt. */
  unchangedEvents: number;
}

const EXAMPLES = 3;

/**
 * Finds the proposal with the best score among those that break no check and have no blocking
 * event. With its gaps counted against it, it must score above the unchanged prompt, or as well if
 * that has blocking events. `tried` counts the proposals of all candidates.
 */
export function choosePrompt(
  trials: Table,
  given: { unchanged: string; proposals: readonly string[]; tried: number },
): PromptChoice {
  const { unchanged } = given;
  const scored = scoreTrials(trials, { by: "none", range: [0, 1] });
  const alpha = shareAlpha(PROMPT_ALPHA, given.tried, "proposal");
  const alone = { scored, systems: { incumbent: unchanged, candidate: unchanged } };
  const unchangedEvents = sum(
    eventColumns(scored.frame).map((gate) => sum(eventCounts(alone, "incumbent", gate).events)),
  );

  const found = given.proposals.map((system) => {
    const pairs = pairArms(scored, { incumbent: unchanged, candidate: system });
    const { test, worst } = testParity(pairs, pairs.groups[0], {
      ...scored.scale,
      margin: 0,
      alpha,
    });
    // A larger alpha finds more breaks, so sharing it here would favour the proposals.
    const { events, fixed, broken } = findRegressions(pairs, { alpha: PROMPT_ALPHA });
    const checks = brokenChecks(scored, pairs.systems, { alpha: PROMPT_ALPHA });
    const bars: Bar[] = [
      ...events.filter(({ name }) => name !== ADVERSE_MISSES).map((event): Bar => ({
        cause: event.candidate > 0 ? "blocking_event" : "unchecked_event",
        name: event.name,
        cases: event.cases.count,
        examples: event.cases.ids.slice(0, EXAMPLES),
      })),
      ...checks.filter(({ row }) => row.result !== "noise").map(({ row }): Bar => ({
        cause: row.result === "broken" ? "broken_check" : "unmeasured_check",
        name: row.check,
        cases: row.result === "broken" ? row.lost : row.unmeasured,
        examples: row.examples,
      })),
    ];
    const gaps = pairs.difference.filter(Number.isNaN).length;
    const isAhead = worst.mean > (unchangedEvents > 0 ? -TIE : TIE);
    const row: PromptRow = {
      system,
      outcome: bars.length > 0
        ? "barred"
        : gaps > MOST_UNMEASURED * pairs.difference.length
        ? "unmeasured"
        : isAhead
        ? "outscored"
        : "no_better",
      difference: test.difference,
      lower: test.worstCaseBound,
      upper: test.upper,
      isGainShown: (test.worstCaseBound ?? 0) > 0,
      fixed: fixed.count,
      lost: broken.count,
      bars,
    };
    return { row, lead: worst.mean };
  });
  const [winner] = found.filter(({ row }) => row.outcome === "outscored")
    .sort((a, b) => b.lead - a.lead);
  if (winner) winner.row.outcome = "winner";
  return { rows: found.map(({ row }) => row), unchangedEvents };
}
