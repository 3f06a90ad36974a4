import { percent } from "../../core/format.ts";
import type { Rehearsal } from "../../gate/rehearse/rehearse.ts";
import type { Figure } from "../plots/figure.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import { SCENARIO_NAMES } from "./planning.ts";

/** The outcomes of each scenario. */
export function rehearsalFigures({ rows }: Rehearsal): Figure[] {
  const bars = rows.map((row) => (
    {
      label: SCENARIO_NAMES[row.scenario],
      amounts: [row.promote, row.shadow, row.limited_go, row.hold],
    }
  ));
  return stackedBars(bars, {
    parts: ["Promote", "Shadow", "Limited go", "Hold"],
    axis: "Share of rehearsals",
    format: (share) => percent(share),
    caption: "A sound study promotes the equal candidate most of the time, and the worse one " +
      "almost never.",
  });
}
