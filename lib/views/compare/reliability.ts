import type { ReliabilityRow } from "../../analysis/compare/reliability.ts";
import { integer, percent, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { NEEDS_ACCEPTANCE } from "../../trials/scoring/outcomes.ts";
import { rowHeader } from "../scores.ts";
import { type TableView, tableView } from "../wording.ts";

/** pass^k and flips; no table unless something was repeated or reworded. */
export function reliabilityTable(rows: readonly ReliabilityRow[], by: string): TableView[] {
  const largestK = rows.reduce((most, row) => Math.max(most, row.passK.length), 0);
  const hasRepeats = rows.some((row) => row.repeatedCases > 0);
  const hasWordings = rows.some((row) => row.rewordedCases > 0);
  const flips = (share: number | null, cases: number): string =>
    share === null ? UNKNOWN : `${percent(share)} of ${integer(cases)}`;
  const passK = Array.from(Array(largestK), (_, i) => [
    `pass^${i + 1}`,
    (row: ReliabilityRow) => percent(row.passK[i] ?? null, 1),
  ]);
  return tableView(
    "Steadiness: the chance that k repeats all pass, and the cases that flip",
    hasRepeats || hasWordings ? rows : [],
    {
      System: (row) => row.system,
      [rowHeader(by)]: rows.some(({ name }) => name !== rows[0].name) && ((row) => row.name),
      ...Object.fromEntries(passK),
      "Flip on repeat": hasRepeats && ((row) => flips(row.repeatFlips, row.repeatedCases)),
      "Flip on wording": hasWordings && ((row) => flips(row.wordingFlips, row.rewordedCases)),
    },
    { isDetail: true },
  );
}

/** Why repeats or wordings gave no such table. */
export function reliabilityNotes(rows: readonly ReliabilityRow[]): string[] {
  return rows.some((row) => row.reason === NEEDS_ACCEPTANCE)
    ? [`To count passes and their cost, say from which score a task passes: ${option("acceptAt")}.`]
    : [];
}
