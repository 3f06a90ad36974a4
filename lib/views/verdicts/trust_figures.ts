import { signed } from "../../core/format.ts";
import type { VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { Estimate } from "../../judges/verdicts/layout.ts";
import type { Figure } from "../plots/figure.ts";
import { CATEGORY_COLORS } from "../plots/palette.ts";
import { type Interval, intervalFigures } from "../plots/intervals.ts";

/** Each judge's pull towards the first answer, the longer one and its own provider's. */
export function trustFigures({ judges }: VerdictsResult): Figure[] {
  const hasPeople = judges.some((row) => row.longerGain.cases > 0);
  const rows = judges.flatMap((row) => {
    const beyond = (estimate: Estimate, even: number, series: number): Interval => {
      const [value, lower, upper] = [estimate.value, estimate.lower, estimate.upper]
        .map((share) => share === null ? null : share - even);
      return { label: row.judge, series, value, lower, upper };
    };
    return [
      beyond(row.firstWins, 0.5, 0),
      hasPeople ? beyond(row.longerGain, 0, 1) : beyond(row.longerWins, 0.5, 1),
      beyond(row.ownProviderGain, 0, 2),
    ];
  });
  return intervalFigures(rows, {
    series: [
      "Shown first, against half",
      `Longer, against ${hasPeople ? "people" : "half"}`,
      "Own provider's, against others",
    ].map((label, i) => ({ label, color: CATEGORY_COLORS[i] })),
    axis: "Extra wins in 100 cases",
    format: (share) => signed(100 * share, 0),
    even: { at: 0, label: "no pull" },
    caption: "How much more often an answer wins with each judge when it is shown first, is " +
      "longer, or comes from the judge's own provider. A line that misses zero shows a pull.",
  });
}
