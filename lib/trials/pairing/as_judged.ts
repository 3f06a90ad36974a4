import type { Table } from "../../table/table.ts";

/** Whether trials are verdicts in disguise, which support no claim of non-inferiority. */
export function isJudged(trials: Table): boolean {
  return trials.columnNames().includes("as_judged");
}
