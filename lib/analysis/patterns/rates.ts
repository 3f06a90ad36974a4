/** Things that happen in a trial, and in one system's more often: these are paired tests. */

import { byText } from "../../core/order.ts";
import { knownValues, mean, sum } from "../../stats/descriptive.ts";
import { labelColumn } from "../../table/frame.ts";
import { type Arm, ARMS, byArm, otherArm } from "../../trials/pairing/arms.ts";
import { eventColumns, readCount } from "../../trials/pairing/events.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { hasAnswer, isExcluded, isOk, statusName } from "../../trials/schema/status.ts";
import { NO } from "../../trials/schema/trial_schema.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import { parseToolsCalled } from "../../trials/transcript.ts";
import { checkColumns } from "../compare/broken_checks.ts";
import { TIE } from "../compare/non_inferiority.ts";
import { chanceOfAtLeast, chanceOfExcess, phi } from "./chances.ts";
import { meanOfRows, type Pattern } from "./pattern.ts";

/** More different names than this are not tools. */
const MOST_TOOLS = 200;

/** From this correlation on, a check is the score under another name. */
const SAME_AS_SCORE = 0.85;
const FEWEST_FAILURES = 5;
/** Added to each check's failures, so that a few by luck do not set its share. */
const PRIOR_FAILURES = 8;
/** Once its rise is this clear, a check is judged by its share. */
const CLEAR_RISE = 0.02;

/**
 * Checks that fail more often. A worse system fails them all more often, so one of several must
 * also have more than its share of the new failures. One that repeats the score is left out.
 */
export function failingChecks(pairs: Pairs): Pattern[] {
  const { frame, layout: { families } } = pairs.scored;
  const checks = checkColumns(frame).flatMap((column) => {
    const { codes } = labelColumn(frame, column)!;
    const fails = (row: number): number =>
      codes[row] === 0 || isExcluded(frame.status[row]) ? NaN : Number(codes[row] === NO);
    if (repeatsScore(pairs, fails)) return [];
    const rise = risesIn("candidate", pairs, fails);
    const [newlyFailing, mended] = [rise, risesIn("incumbent", pairs, fails)]
      .map(({ has }) => new Set(families.codes.filter((_, c) => has(c))).size);
    const failedBefore = (rise.levels!.incumbent || 0) * pairs.difference.length;
    return { rise, newlyFailing, mended, failedBefore, name: column.slice("check.".length) };
  });
  const allNew = sum(checks.map(({ newlyFailing }) => newlyFailing));
  return checks.map((check) => {
    const { rise, newlyFailing, name } = check;
    const shareOf = (key: "failedBefore" | "mended"): number =>
      (check[key] + PRIOR_FAILURES) / sum(checks.map((each) => each[key] + PRIOR_FAILURES));
    const share = Math.max(1 / checks.length, shareOf("failedBefore"), shareOf("mended"));
    const isAmongOthers = checks.length > 1 && rise.chance <= CLEAR_RISE;
    const chance = isAmongOthers ? chanceOfAtLeast(newlyFailing, allNew, share) : rise.chance;
    return { ...rise, type: "check", name, chance };
  });
}

/** Whether the incumbent fails a check on just about the trials in which it loses score. */
function repeatsScore({ scored, systems }: Pairs, fails: (row: number) => number): boolean {
  const table = [0, 0, 0, 0];
  for (const row of systemRows(scored, systems.incumbent)) {
    if (!Number.isNaN(fails(row))) table[2 * fails(row) + Number(scored.quality[row] < 1)]++;
  }
  return table[3] >= FEWEST_FAILURES && phi(table) >= SAME_AS_SCORE;
}

/** Blocking events that occur more often. */
export function moreEvents(pairs: Pairs, blocking?: readonly string[]): Pattern[] {
  const { frame } = pairs.scored;
  return eventColumns(frame, blocking).map((name) => {
    const column = frame.columns.get(name)!;
    const occurs = (row: number): number => Math.sign(readCount(`${column.at(row)}`));
    return { ...risesIn("candidate", pairs, occurs), type: "event", name };
  });
}

/** Failed calls and bad outputs that occur more often, by status. */
export function moreFailures(pairs: Pairs): Pattern[] {
  const { status } = pairs.scored.frame;
  return [...new Set(status.filter((code) => !isOk(code)))].map((code) => ({
    ...risesIn("candidate", pairs, (row) => Number(status[row] === code)),
    type: "status",
    name: statusName(code),
  }));
}

/** Tools that one system calls in more of its trials than the other does. */
export function toolRates(pairs: Pairs): Pattern[] {
  const column = labelColumn(pairs.scored.frame, "tools_called");
  if (!column) return [];
  const lists = column.values.map((cell) => parseToolsCalled(`${cell ?? ""}`));
  // People leave the cell blank for no tool, unless another row says "none" for that.
  const isBlankUnknown = lists.some((list, code) => code > 0 && list.every(isNone));
  const tools = [...new Set(lists.flat())].filter((name) => !isNone(name)).sort(byText);
  return tools.slice(0, MOST_TOOLS).flatMap((name) => {
    const calls = lists.map((list, code) =>
      code === 0 && isBlankUnknown ? NaN : Number(list.includes(name))
    );
    const { status } = pairs.scored.frame;
    const isCalled = (row: number): number =>
      hasAnswer(status[row]) ? calls[column.codes[row]] : NaN;
    return ARMS.map((arm): Pattern => ({
      ...risesIn(arm, pairs, isCalled),
      type: "tool",
      name,
      value: arm === "candidate" ? "more" : "less",
    }));
  });
}

/**
 * Tests whether something happens more often in this system's trials than in the other's: in all
 * cases, and in those whose score changed, where a cause of losses is not drowned by the rest.
 */
function risesIn(
  arm: Arm,
  pairs: Pairs,
  happens: (row: number) => number,
): Pick<Pattern, "levels" | "has" | "chance"> {
  const rates = byArm((each) => meanOfRows(pairs, each, happens));
  const other = rates[otherArm(arm)];
  const excess = rates[arm].map((rate, c) => rate - other[c]);
  const whereChanged = excess.map((more, c) => Math.abs(pairs.difference[c]) > TIE ? more : 0);
  const chances = [excess, whereChanged].map((of) =>
    chanceOfExcess(of, pairs.scored.layout.families)
  );
  const rises = sum(knownValues(excess)) > 0;
  return {
    levels: byArm((each) => mean(rates[each].filter((_, c) => !Number.isNaN(excess[c])))),
    has: (c) => excess[c] > 0,
    chance: rises ? chances.length * Math.min(...chances) : 1,
  };
}

function isNone(name: string): boolean {
  return name === "none";
}
