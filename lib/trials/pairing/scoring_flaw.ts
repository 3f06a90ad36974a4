import type { Table } from "../../table/table.ts";
import type { Range } from "../../table/cells.ts";
import { type Arm, ARMS, type ByArm, byArm } from "./arms.ts";
import { labelColumn } from "../../table/frame.ts";
import { type Scored, systemRows } from "../scoring/scored.ts";
import { isOk } from "../schema/status.ts";

/** From this top of the range on, scores that never pass 1 are suspect. */
const WIDE_RANGE = 4;

/** An incumbent that never gets past this quality has failed the task, or was not really scored. */
const HOPELESS = 0.1;

/** Why two systems' scores cannot show parity, however they come out; `null` if they can. */
export function scoringFlaw(scored: Scored, systems: ByArm<string>): string | null {
  const { frame, quality, scale: { range } } = scored;
  const rows = byArm((arm) => systemRows(scored, systems[arm]));
  const hasScore = (arm: Arm, test: (score: number) => boolean): boolean =>
    rows[arm].some((row) => isOk(frame.status[row]) && test(frame.scores[row]));
  if (looksLikeShares(range, hasScore)) {
    return `the scores look like shares of 1, and the range is ${range.join(" to ")}`;
  }
  if (
    !rows.incumbent.some((row) => quality[row] > HOPELESS) &&
    rows.incumbent.some((row) => quality[row] >= 0)
  ) {
    return "every score of the incumbent is in the worst tenth of the range, so matching it " +
      "shows nothing";
  }
  const differing = ["scorer_hash", "criteria_hash"].find((name) => {
    const codes = labelColumn(frame, name)?.codes;
    if (!codes) return false;
    const { incumbent, candidate } = byArm((arm) =>
      new Set(rows[arm].map((row) => codes[row])).add(0)
    );
    return incumbent.size > 1 && candidate.size > 1 &&
      incumbent.symmetricDifference(candidate).size > 0;
  });
  return differing ? `by their ${differing}, the two systems were not scored alike` : null;
}

/** On a wide range, shares make any difference look small beside the margin. */
export function looksLikeShares(
  [low, high]: Range,
  has: (arm: Arm, test: (score: number) => boolean) => boolean,
): boolean {
  if (low > 0 || high < WIDE_RANGE) return false;
  const small = ARMS.filter((arm) =>
    !has(arm, (score) => Math.abs(score) > 1) && has(arm, (score) => score > 0)
  );
  // Beside an arm that uses the range, whole numbers up to 1 may be true counts.
  return small.length === ARMS.length ||
    small.some((arm) => high >= 100 || has(arm, (score) => !Number.isInteger(score)));
}

/** Whether trials are verdicts in disguise, which support no claim of non-inferiority. */
export function isJudged(trials: Table): boolean {
  return trials.columnNames().includes("as_judged");
}
