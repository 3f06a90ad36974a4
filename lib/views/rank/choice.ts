/** Words that `rank`, `route` and `verdicts` share. */

import type { CheckRow } from "../../analysis/compare/broken_checks.ts";
import { hasFewFamilies } from "../../analysis/compare/non_inferiority.ts";
import type { CandidateSetSettings, ChoiceResult, ChoiceTest } from "../../choose/candidate_set.ts";
import { count, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import type { Tone } from "../../results/report.ts";
import { fewFamiliesSentence } from "../compare/families.ts";
import {
  confidence,
  exactAmount,
  type Interval,
  resultCell,
  scaleNote,
  type Unit,
} from "../scores.ts";
import { sentences } from "../wording.ts";

/** What a difference of verdicts is. */
export const VERDICT_NOTE = "A difference is the share of cases judged better less the share " +
  "judged worse; a point is one case in a hundred.";

/** What the gate is, for a reader who has only explored. */
export const EXPLORATORY_NOTE = "This is exploration. Only the gate decides: it tests one " +
  "candidate once, on cases that played no part in the choice.";

/** The outcome of a system or a mix that fails a check of the incumbent's. */
export const BREAKS_A_CHECK = { text: "breaks a check", tone: "bad" } as const;

/** Names longer than this together make a title too long. */
const TITLE_ROOM = 60;

/** Systems for a title: by name, or counted if there are too many. */
export function titleNames(names: readonly string[], noun: string): string {
  const listed = series(names, names.length);
  return names.length <= 2 || listed.length <= TITLE_ROOM ? listed : count(names.length, noun);
}

/** The unit in which to word differences. A point of verdicts is one case in a hundred. */
export function wordScale(settings: CandidateSetSettings): Unit {
  return settings.asJudged ? VERDICT_SCALE : settings;
}

/** The result of a test against the margin, those from verdicts included. */
export function choiceCell(
  test: Interval & { result: ChoiceResult },
  unit: Unit,
): { text: string; tone: Tone } {
  if (test.result === "within_margin_as_judged") return { text: "passes as judged", tone: "open" };
  return resultCell({ ...test, result: test.result }, unit);
}

/** Says so where the cases are in so few families that almost nothing can pass. */
export function largeFamilyFinding(rows: readonly ChoiceTest[]): string[] {
  const row = rows.find(hasFewFamilies);
  return sentences(
    row &&
      `${fewFamiliesSentence(row)} If the families are topics, such as repositories, say ` +
        `${option("column", "request_type=family")}.`,
  );
}

/** What the margin is. */
export function marginNote(margin: number, unit: Unit): string {
  return `The margin, the most that quality may drop, is ${exactAmount(margin, unit)}.`;
}

/** What the scores mean. */
export function scoreNote(settings: CandidateSetSettings): string {
  return settings.asJudged
    ? `${VERDICT_NOTE} An answer counts as accepted unless it was judged worse.`
    : scaleNote(settings);
}

/** The one confidence of a page on which several claims share the chance of a wrong call. */
export function confidenceNote(alpha: number, claims: number, noun: string): string {
  return `Bounds have ${confidence(alpha)}` +
    (claims > 1
      ? ` for the ${count(claims, noun)} together, so they are wider than for one alone.`
      : ".");
}

/** A check that is broken or unmeasured, in a sentence. */
export function checkFinding(
  { system, check, result, lost, unmeasured, examples }: CheckRow,
): string {
  const where = `${count(result === "broken" ? lost : unmeasured, "case")} where the incumbent ` +
    `passes it (${examples.join(", ")})`;
  if (result === "unmeasured") return `${system} has no result for ${check} on ${where}.`;
  return lost > 0
    ? `${system} breaks ${check}: it fails on ${where}.`
    : `${system} breaks ${check}: it fails far more often than the incumbent.`;
}
