import { csvLines } from "../../formats/tables/to_csv.ts";
import type { Row } from "./trial.ts";

/** Rows as CSV. A column that is `undefined` throughout is left out; `null` keeps it, blank. */
export function tableText(rows: readonly Row[]): string {
  const [order, used] = [new Set<string>(), new Set<string>()];
  for (const row of rows) {
    for (const name in row) {
      order.add(name);
      if (row[name] !== undefined) used.add(name);
    }
  }
  const names = [...order].filter((name) => used.has(name));
  return csvLines([names, ...rows.map((row) => names.map((name) => row[name]))]);
}
