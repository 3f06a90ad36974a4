import type { CompareResult } from "../../analysis/compare/compare.ts";
import { capitalized, decimal, integer } from "../../core/format.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import {
  boundsHeader,
  difference,
  differenceBounds,
  exactAmount,
  marginAbove,
  RESULT_CELLS,
  rowHeader,
  score,
} from "../scores.ts";
import { type TableView, tableView } from "../wording.ts";
import { caseTable } from "../cases/words.ts";
import { reliabilityTable } from "./reliability.ts";

/** With more rows than this, the table speaks for them. */
export const MOST_SPOKEN_ROWS = 6;

/** The evidence of a comparison. */
export function compareTables(result: CompareResult): TableView[] {
  const { rows, settings } = result;
  const name = { [rowHeader(settings.by)]: (row: { name: string }) => row.name };
  const signed = (value: number | null): string => difference(value, settings);
  const arms = rows.flatMap((row) =>
    ARMS.map((arm) => ({ name: row.name, arm, ...row[`${arm}Trials`] }))
  );
  return [
    ...tableView(
      `Paired difference, against a margin of ${exactAmount(settings.margin, settings)}`,
      rows,
      {
        ...name,
        Incumbent: (row) => score(row.incumbentMean, settings),
        Candidate: (row) => score(row.candidateMean, settings),
        Difference: (row) => signed(row.difference),
        [boundsHeader(settings.alpha)]: (row) => differenceBounds(row, settings),
        Result: (row) => RESULT_CELLS[row.result],
        "Passes above": rows.length > MOST_SPOKEN_ROWS &&
          ((row) =>
            row.passesAtMargin === null
              ? score(null, settings)
              : marginAbove(row.passesAtMargin, settings)),
        "Families to settle": rows.length > MOST_SPOKEN_ROWS &&
          ((row) => integer(row.familiesToSettle)),
      },
    ),
    ...tableView("What each row rests on", rows, {
      ...name,
      Cases: (row) => integer(row.cases),
      Families: (row) => integer(row.families),
      Effective: (row) => decimal(row.effectiveFamilies, 1),
      Won: (row) => integer(row.won),
      Lost: (row) => integer(row.lost),
      Tied: (row) => integer(row.tied),
      "By medians": (row) => signed(row.medianDifference),
      "Paired t": (row) =>
        differenceBounds({ lower: row.pairedTLower, upper: row.pairedTUpper }, settings),
    }),
    ...tableView("Failures and exclusions", isClean(result) ? [] : arms, {
      ...name,
      Arm: (row) => capitalized(row.arm),
      Attempted: (row) => integer(row.attempted),
      Scored: (row) => integer(row.scored),
      "Output failures": (row) => integer(row.outputFailures),
      Excluded: (row) => integer(row.excluded),
      Missing: (row) => integer(row.missing),
    }),
    ...caseTable("Largest losses", result.largestLosses, settings, { isDetail: true }),
    ...reliabilityTable(result.reliability, settings.by),
  ];
}

/** Whether every trial of both arms was there, and was scored as it came. */
export function isClean({ rows }: CompareResult): boolean {
  return rows.flatMap((row) => [row.incumbentTrials, row.candidateTrials])
    .every(({ outputFailures, excluded, missing }) => outputFailures + excluded + missing === 0);
}
