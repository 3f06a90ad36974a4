import { percent } from "../../core/format.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { sum } from "../../stats/descriptive.ts";
import { rowNamer, verdictNames } from "./labels.ts";
import { stackedBars } from "../plots/stacked_bars.ts";
import type { Figure } from "../plots/figure.ts";

/** How the verdicts split: judge by judge for one row, and the panel's for several. */
export function shareFigures(result: VerdictsResult): Figure[] {
  const ofPanel = result.rows.filter((row) => row.isPanel);
  const isByJudge = ofPanel.length === 1;
  const nameOf = rowNamer(result);
  const [better, same, worse] = verdictNames(result);
  // Parts take their colours by place: blue, sky blue, vermilion and grey.
  const placed = <T>(parts: T[], gap: T): T[] => [parts[0], gap, gap, gap, ...parts.slice(1)];
  const bars = (isByJudge ? result.rows : ofPanel).map((row) => {
    const counts = [row.better, row.same, row.worse, row.unstable + row.ungraded];
    return {
      label: isByJudge ? row.judge : nameOf(row),
      amounts: placed(counts.map((n) => n / sum(counts)), 0),
    };
  });
  return stackedBars(bars, {
    parts: placed([better, same, worse, "Unsettled"], ""),
    axis: "Share of the cases asked about",
    format: (share) => percent(share),
    caption: `${isByJudge ? "Each judge's" : "The panel's"} verdicts. Unsettled ones changed ` +
      "with the order, had no majority or were not graded.",
  });
}
