import { count, plain, series } from "../../core/format.ts";
import { privateColumns } from "../../trials/schema/privacy.ts";
import type { Table } from "../../table/table.ts";
import { sentences, type Wording } from "../wording.ts";

/** The first rows of an Arquero table in words, without private text or holdout results. */
export function wordTable(table: Table, options: { limit: number; evidence: boolean }): Wording {
  const hidden = options.evidence ? [] : privateColumns(table);
  const header = table.columnNames().filter((name) => !hidden.includes(name));
  const isSealed = header.includes("partition") && header.includes("case_id");
  const partitionOf = isSealed ? table.getter("partition") : () => null;
  const shown: number[] = [];
  let holdoutRows = 0;
  for (let row = 0; row < table.numRows(); row++) {
    if (partitionOf(row) === "holdout") holdoutRows++;
    else if (shown.length < options.limit) shown.push(row);
  }
  const text = (value: unknown): string =>
    typeof value === "number"
      ? Number.isInteger(value) ? `${value}` : Number.isNaN(value) ? "" : plain(value)
      : typeof value === "object" && value !== null
      ? JSON.stringify(value)
      : String(value ?? "");
  const rows = shown.map((row) => header.map((name) => text(table.get(name, row))));
  const caption = rows.length < table.numRows()
    ? `The first ${count(rows.length, "row")}`
    : "All rows";
  return {
    title: "Table",
    headline: `${count(table.numRows(), "row")} and ${count(table.numCols(), "column")}.`,
    tone: "plain",
    findings: [],
    tables: [{ caption, header, rows }],
    notes: sentences(
      hidden.length > 0 && `Private, and shown only with { evidence: true }: ${series(hidden)}.`,
      holdoutRows > 0 && `Not shown: ${count(holdoutRows, "holdout row")}.`,
    ),
    method: [],
  };
}
