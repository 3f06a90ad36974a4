import type { CasesResult } from "../../analysis/compare/case_rows.ts";
import type { Html } from "../html/markup.ts";

/** The case explorer. */
export function caseExplorer(_result: CasesResult): Html[] {
  return [];
}
