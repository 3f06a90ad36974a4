import type { SavedResult } from "../../results/saved_report.ts";
import type { HistoryEntry } from "../kind.ts";
import { leadRow, shownRows, statedCost } from "./lead_figures.ts";

/** A saved decision in History, with the figures of its first screen. */
export function gateHistory(decision: SavedResult): HistoryEntry {
  const { outcome, parity, otherBanks, cost, settings } = decision;
  const shown = leadRow(decision);
  const stated = statedCost(decision);
  const isLimited = outcome === "limited_go";
  const dollars = isLimited ? {} : { incumbent: cost?.incumbent, candidate: cost?.candidate };
  return {
    rows: shownRows(decision, [...parity, ...otherBanks]),
    shown,
    outcome,
    cost: () => stated && { ...stated, ...dollars, bank: isLimited ? shown?.name : "core" },
    decidedWith: settings.fingerprints,
  };
}
