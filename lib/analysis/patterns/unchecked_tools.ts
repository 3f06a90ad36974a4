import { labelColumn } from "../../table/frame.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { ALL_TOOLS } from "../../trials/schema/trial_schema.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import type { Pattern } from "./pattern.ts";

/** A tool, with the share of each system's trials that call it. */
export interface UncheckedTool extends ByArm<number> {
  name: string;
}

/** What a command must read for these. */
export const TOOL_COLUMNS = ["tools_called", "checked_tools"];

/**
 * Of the `toolRates`, which share `alpha`, those that differ beyond chance and that the candidate's
 * `checked_tools` does not list. The largest difference is first.
 */
export function uncheckedTools(
  { scored, systems }: Pairs,
  rates: readonly Pattern[],
  alpha: number,
): UncheckedTool[] {
  const differing = rates.filter(({ chance }) => chance * rates.length <= alpha);
  if (differing.length === 0) return [];
  const column = labelColumn(scored.frame, "checked_tools");
  const codes = new Set(
    systemRows(scored, systems.candidate).map((row) => column?.codes[row] ?? 0),
  );
  const checked = [...codes].flatMap((code) => `${column?.values[code] ?? ""}`.split(","))
    .map((name) => name.trim());
  const gap = ({ incumbent, candidate }: UncheckedTool): number => Math.abs(candidate - incumbent);
  return differing.filter(({ name }) => !checked.includes(name) && !checked.includes(ALL_TOOLS))
    .map(({ name, levels }) => ({ name, ...levels! })).sort((a, b) => gap(b) - gap(a));
}
