import { smallestInteger } from "../../stats/search.ts";
import { type CorrectedMean, reachWith } from "./corrected_mean.ts";

/** What more random labels would do, if the judges go on erring as they have. */
export interface LabelAdvice {
  /** How many more are worth buying. */
  moreLabels: number;
  /**
   * Why: they `settle` the row at its estimate; they would pass a candidate that is in truth
   * `equal`; the row is `settled` already; or it needs `more_cases`, since labelling all would not do.
   */
  moreLabelsFor: "settle" | "equal" | "settled" | "more_cases";
}

/** The fewest further labels with which a bound would clear the margin. */
export function labelsToBuy(found: CorrectedMean, margin: number): LabelAdvice {
  const { mean, lower, upper, below, above, cases, labelled } = found;
  if (lower > -margin || upper < -margin) return { moreLabels: 0, moreLabelsFor: "settled" };
  const goals = [
    { goal: "settle", reach: mean > -margin ? below : above, room: Math.abs(mean + margin) },
    { goal: "equal", reach: below, room: upper > 0 ? margin : 0 },
  ] as const;
  for (const { goal, reach, room } of goals) {
    const isEnough = (labels: number): boolean =>
      reachWith(Math.min(labels, cases), reach, found) < room;
    if (!isEnough(cases) || isEnough(labelled)) continue;
    return { moreLabels: smallestInteger(isEnough, labelled) - labelled, moreLabelsFor: goal };
  }
  return { moreLabels: 0, moreLabelsFor: "more_cases" };
}

/** The width of the interval now, at each doubling of the labels, and with every case labelled. */
export function widthsByLabels(found: CorrectedMean): { labels: number; width: number }[] {
  const sizes = [];
  for (let labels = found.labelled; labels < found.cases; labels *= 2) sizes.push(labels);
  return [...sizes, found.cases].map((labels) => ({
    labels,
    width: reachWith(labels, found.below, found) + reachWith(labels, found.above, found),
  }));
}
