import type { GateResult } from "../../results/receipt.ts";
import { compareFigures } from "../compare/figures.ts";
import type { Figure } from "../plots/figure.ts";
import { hasLapsed, shownRows } from "./lead_figures.ts";

/** A gate's parity rows against their margins, while its receipt holds. */
export function gateFigures(decision: GateResult): Figure[] {
  const rows = hasLapsed(decision) ? [] : shownRows(decision, decision.parity);
  return rows.length === 0 ? [] : compareFigures({ rows, settings: decision.settings });
}
