import type { CheckRow } from "../../analysis/compare/broken_checks.ts";
import type { CandidateSetSettings, ChoiceResult, ChoiceTest } from "../../choose/candidate_set.ts";
import { count, decimal, percent } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import type { Tone } from "../../results/report.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import { RESULT_CELLS, scaleNote } from "../scores.ts";
import { sentences } from "../wording.ts";

/** Each result of a test against the margin, those from verdicts included. */
export const CHOICE_CELLS: Record<ChoiceResult, { text: string; tone: Tone }> = {
  ...RESULT_CELLS,
  within_margin_as_judged: { text: "within margin, as judged", tone: "open" },
};

/** The scale on which to word differences. A point of verdicts is one case in a hundred. */
export function wordScale(settings: CandidateSetSettings): Scale {
  return settings.asJudged ? VERDICT_SCALE : settings;
}

/** Says so where one family is so large that almost nothing can pass. */
export function largeFamilyFinding(rows: readonly ChoiceTest[]): string[] {
  const row = rows.find((row) =>
    row.result === "inconclusive" && row.largestFamilyShare >= 0.25 && row.cases > row.families
  );
  return sentences(
    row &&
      `One family holds ${percent(row.largestFamilyShare)} of the cases, so they count as ` +
        `only ${decimal(row.effectiveFamilies, 1)} independent ones and little can be ` +
        "shown. If the families are topics, such as repositories, say " +
        `${option("column", "request_type=family")}.`,
  );
}

/** What the scores mean. */
export function scoreNote(settings: CandidateSetSettings): string {
  return settings.asJudged
    ? "A score is the share of cases judged better less the share judged worse; a point is 0.01. " +
      "An answer counts as accepted unless it was judged worse."
    : scaleNote(settings);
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
