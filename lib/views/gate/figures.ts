import type { GateResult } from "../../results/receipt.ts";
import { compareFigures } from "../compare/figures.ts";
import type { Figure } from "../plots/figure.ts";
import { shownRows } from "./lead_figures.ts";

/** A gate's parity rows against their margins. */
export function gateFigures(decision: GateResult): Figure[] {
  const rows = shownRows(decision, decision.parity);
  return rows.length === 0 ? [] : compareFigures({ rows, settings: decision.settings });
}
