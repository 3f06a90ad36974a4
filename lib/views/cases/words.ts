import type { CaseRow, CasesResult } from "../../analysis/compare/case_rows.ts";
import type { PairSettings } from "../../analysis/settings.ts";
import { count, integer } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { difference, rowHeader, score } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

const LONGEST_EVIDENCE = 2000;

/** The list of cases in words. */
export function wordCases({ rows, settings, denominators, isFromReceipt }: CasesResult): Wording {
  const isCut = rows.length < denominators.cases;
  return {
    title: "Cases",
    headline: isCut
      ? `The ${integer(rows.length)} cases on which the candidate does worst, of ` +
        `${integer(denominators.cases)}.`
      : `All ${count(rows.length, "case")}, largest losses first.`,
    tone: "plain",
    findings: [],
    tables: caseTable("Mean score per case", rows, settings),
    notes: isFromReceipt
      ? ["The receipt has every case's scores and exclusions, and no private text."]
      : sentences(
        isCut && "For every case, write the report as CSV: parity report FILE --out cases.csv.",
        settings.evidence
          ? "This holds private text. Each output is that of the arm's worst trial."
          : `Inputs and outputs are private, and appear only with ${option("evidence")}.`,
      ),
    method: [],
  };
}

/** A table of cases, with whatever evidence they carry. */
export function caseTable(
  caption: string,
  rows: readonly CaseRow[],
  settings: PairSettings,
  options: Pick<TableView, "isDetail"> = {},
): TableView[] {
  const evidence = (
    key: "input" | "expected" | `${"incumbent" | "candidate"}Output`,
  ): false | ((row: CaseRow) => string) =>
    rows.some((row) => row[key]) && ((row) => {
      const text = row[key] ?? "";
      return text.length > LONGEST_EVIDENCE ? `${text.slice(0, LONGEST_EVIDENCE)}…` : text;
    });
  return tableView(caption, rows, {
    Case: (row) => row.case_id,
    [rowHeader(settings.by)]: (row) => row.name,
    Family: rows.some((row) => row.family !== row.case_id) && ((row) => row.family),
    Incumbent: (row) => score(row.incumbent, settings),
    Candidate: (row) => score(row.candidate, settings),
    Difference: (row) => difference(row.difference, settings),
    Input: evidence("input"),
    Expected: evidence("expected"),
    "Incumbent's output": evidence("incumbentOutput"),
    "Candidate's output": evidence("candidateOutput"),
  }, options);
}
