import type { SavedResult, SavedRow } from "../results/saved_report.ts";

/** The system or the mix that a saved ranking or router chose. */
export interface SavedChoice {
  rows: SavedRow[];
  /** `null` where the rows' own result says it. */
  outcome: "recommended" | "keep_incumbent" | "broken_check" | "as_judged" | null;
  /** Cost per accepted task over the incumbent's. */
  costOf(row: SavedRow): Record<"ratio" | "lower" | "upper", number | null>;
}

/** A ranking's leader, or the mix of a router with one objective; `undefined` for anything else. */
export function choiceOf(
  { kind, rows, leader, recommended }: SavedResult,
): SavedChoice | undefined {
  if (kind === "rank") {
    return {
      rows: rows.filter(({ system }) => system === leader).map((row) => ({
        ...row,
        name: row.bank,
      })),
      outcome: recommended !== null
        ? "recommended"
        : leader !== null
        ? "as_judged"
        : "keep_incumbent",
      costOf: (row) => ({
        ratio: row.costRatio,
        lower: row.costRatioLower,
        upper: row.costRatioUpper,
      }),
    };
  }
  if (kind !== "route" || rows.length !== 1) return undefined;
  const [{ checks, result }] = rows;
  const isAsJudged = result === "within_margin_as_judged";
  return {
    rows,
    outcome: checks.length > 0 ? "broken_check" : isAsJudged ? "as_judged" : null,
    costOf: (row) => ({
      ratio: row.acceptedCostRatio,
      lower: row.acceptedCostRatioLower,
      upper: row.acceptedCostRatioUpper,
    }),
  };
}
