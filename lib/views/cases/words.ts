import { caseOutcome } from "../../analysis/cases/shown_pair.ts";
import type { CaseRow, CasesResult } from "../../analysis/cases/paired_cases.ts";
import type { PairSettings } from "../../analysis/settings.ts";
import { count, integer, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { difference, rowHeader, score } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { hasFailedCall, hasText, listCases } from "./listing.ts";

/** The table is for a terminal, and for a page until its script runs. */
const TABLED_CASES = 25;

/** The list of cases in words. */
export function wordCases(result: CasesResult): Wording {
  const { rows, settings, denominators: { cases, lost } } = result;
  const isCut = rows.length < cases;
  const caption = rows.length > TABLED_CASES
    ? `Mean score of the first ${TABLED_CASES} cases`
    : "Mean score per case";
  return {
    title: "Cases",
    headline: headline(result),
    tone: "plain",
    findings: sentences(isCut && lost !== undefined && whatIsListed(result)),
    tables: caseTable(caption, rows.slice(0, TABLED_CASES), settings),
    notes: result.isFromReceipt
      ? ["The receipt has every case's scores and exclusions, and no private text."]
      : sentences(
        isCut && "For every case, write the report as CSV: parity report FILE --out cases.csv.",
        privacyNote(result),
      ),
    method: [],
  };
}

/** A table of cases and their mean scores. */
export function caseTable(
  caption: string,
  rows: readonly CaseRow[],
  settings: PairSettings,
  options: Pick<TableView, "isDetail"> = {},
): TableView[] {
  return tableView(caption, rows, {
    Case: (row) => row.case_id,
    [rowHeader(settings.by)]: (row) => row.name,
    Family: rows.some((row) => row.family !== row.case_id) && ((row) => row.family),
    Incumbent: (row) => score(row.incumbent, settings),
    Candidate: (row) => score(row.candidate, settings),
    Difference: (row) => difference(row.difference, settings),
  }, options);
}

/** A receipt does not count its losses, so they are known only if it lists every case. */
function headline(result: CasesResult): string {
  const { rows, settings, denominators } = result;
  const cases = count(denominators.cases, "case");
  if (rows.length < denominators.cases && denominators.lost === undefined) {
    return `${integer(rows.length)} of ${cases} are listed, largest losses first.`;
  }
  const { lost = listed(result, "lost"), won = listed(result, "won") } = denominators;
  const { withFailedCall, incumbentFailed, candidateFailed } = denominators;
  const some = (cases: number | undefined): string => cases ? integer(cases) : "none";
  return sentences(
    `${settings.candidate} lost ${some(lost)} of ${cases}, and won ${some(won)}.`,
    withFailedCall &&
      `It had a failed call on ${some(candidateFailed)}, and ${settings.incumbent} on ` +
        `${some(incumbentFailed)}.`,
  ).join(" ");
}

function listed({ rows, settings }: CasesResult, outcome: "lost" | "won"): number {
  return rows.filter((row) => caseOutcome(row, settings) === outcome).length;
}

/** How much of each kind of case a shortened list holds. */
function whatIsListed(result: CasesResult): string {
  const { lost, won, withFailedCall } = result.denominators;
  const share = (shown: number, all: number | undefined, kind: string): string | false => {
    const part = shown === all ? "all" : shown === 0 ? "none of the" : `${integer(shown)} of the`;
    return Boolean(all) && `${part} ${integer(all!)} ${kind}`;
  };
  const failed = listCases(result).filter((item) => hasFailedCall(result, item)).length;
  const shares = sentences(
    share(listed(result, "lost"), lost, "lost"),
    share(failed, withFailedCall, "with a failed call"),
    share(listed(result, "won"), won, "won"),
  );
  const list = `The list stops at ${count(result.rows.length, "case")}.`;
  return shares.length > 0 ? `${list} It has ${series(shares)}.` : list;
}

function privacyNote(result: CasesResult): string {
  if (hasText(result)) return "This holds private text.";
  return result.settings.evidence
    ? "These cases have no input, expected answer, output, transcript or reason to show."
    : `Inputs and outputs are private, and appear only with ${option("evidence")}.`;
}
