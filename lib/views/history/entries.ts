import type { SavedResult, SavedRow } from "../../results/saved_report.ts";
import type { HistoryEntry } from "../kind.ts";

/** A saved comparison in History, with the cost section beside it. */
export function compareHistory({ rows }: SavedResult, costs?: SavedResult): HistoryEntry {
  return {
    rows,
    cost: (row) => costs?.ratios.find(({ bank }) => bank === row.name),
    totalCost: rows.length > 1 ? costs?.total : null,
  };
}

/** One system alone has a score and a cost, and no change in either. */
export function summaryHistory({ rows }: SavedResult, costs?: SavedResult): HistoryEntry {
  const isAlone = new Set(rows.map(({ system }) => system)).size === 1;
  const level = (row: SavedRow): SavedRow => ({
    ...row,
    candidateMean: row.mean,
    lower: null,
    upper: null,
  });
  return {
    rows: isAlone ? rows.map(level) : [],
    outcome: "scores_only",
    cost: (row) => ({
      candidate: costs?.rows.find(({ bank }) => bank === row.name)?.costPerAccepted,
    }),
  };
}

/** A production test. Unless it passed, only a higher cost is stated. */
export function monitorHistory({ rows, verdict, cost }: SavedResult): HistoryEntry {
  const ratio = (cost?.candidate ?? NaN) / (cost?.incumbent || NaN);
  const isStated = ratio > 1 || (verdict === "pass" && ratio >= 0);
  return {
    rows,
    outcome: `production_${verdict}`,
    cost: () => isStated ? { ratio, bank: "all traffic" } : null,
  };
}
