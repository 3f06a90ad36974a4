import { type ParityResult, parityResult } from "../../analysis/compare/non_inferiority.ts";
import { count } from "../../core/format.ts";
import { orNull } from "../../core/result.ts";
import { mean, sampleVariance } from "../../stats/descriptive.ts";
import { smallestInteger } from "../../stats/search.ts";
import { type Group, valuesIn } from "../../trials/scoring/groups.ts";
import type { Judging } from "../verdicts/judging.ts";
import { caseMeans, itemsIn, type VerdictLayout } from "../verdicts/layout.ts";
import { RANDOM, REVIEW } from "../verdicts/schema.ts";
import { isVote, UNGRADED } from "../verdicts/votes.ts";
import {
  type CorrectedMean,
  correctedMean,
  type LabelledCases,
  reachWith,
} from "./corrected_mean.ts";

/**
 * Why the labels can stand for all cases: `every_case` has one, the review queue `drawn` them, or
 * the user `declared` them random. They cannot if that is `unknown`, or if they are `lopsided`.
 */
export type LabelSampling = "every_case" | "drawn" | "declared" | "unknown" | "lopsided";

/** The panel's estimate, corrected by human labels. For single answers it is the share accepted. */
export interface Corrected extends Partial<LabelAdvice> {
  cases: number;
  labelled: number;
  /** Items in the sample that people left blank or split on. */
  unanswered: number;
  sample: LabelSampling;
  judgeWeight: number;
  estimate: number;
  lower: number | null;
  upper: number | null;
  /** The lower bound with the unanswered items counted as worse. */
  worstCaseBound: number | null;
  /** From the labels alone. */
  humanEstimate: number;
  humanLower: number | null;
  humanUpper: number | null;
  /** About how many labels without judges would give as narrow an interval. */
  worthLabels: number | null;
  widths: { labels: number; width: number }[];
  /** `null` for single answers. */
  result: ParityResult | null;
  reason: string | null;
}

/** A random sample differs from the whole by this many standard errors about once in 1,000. */
const LOPSIDED = 3.3;

/** Why labels cannot correct the judges. */
const NOT_RANDOM: Partial<Record<LabelSampling, string>> = {
  unknown: "nothing says that the labelled cases were picked at random",
  lopsided:
    "the judges see the labelled cases differently from the rest, so they do not look random",
};

/** A function from a group of cases to its corrected estimate; `undefined` if it has no sample. */
export function correctedRows(
  { judging, layout, votes }: { judging: Judging; layout: VerdictLayout; votes: Int8Array },
  settings: { margin: number; alpha: number; randomLabels: boolean },
): (group: Group) => Corrected | undefined {
  const { margin, alpha } = settings;
  const { human, judged } = judging;
  const valueOf = (vote: number): number => judged === "single" && vote === 0 ? -1 : vote;
  const inUnits = (value: number): number => judged === "single" ? (value + 1) / 2 : value;

  const prediction = new Float64Array(votes.length);
  const isSampled = new Uint8Array(votes.length);
  const samples = new Map(layout.rows.map((group): [Group, LabelSampling] => {
    const items = itemsIn(layout, group);
    const { sample, isMember } = classifySampling(judging, items, settings.randomLabels);
    // People's word on unsettled items may stand in for the panel's only if all have it: otherwise
    // being in the sample would change the prediction.
    const isReviewed = items.every((item) => isVote(votes[item]) || isVote(human[item]));
    for (const item of items) {
      isSampled[item] = Number(isMember(item));
      if (isVote(votes[item])) prediction[item] = valueOf(votes[item]);
      else if (isReviewed) prediction[item] = valueOf(human[item]);
    }
    return [group, sample];
  }));

  const predicted = caseMeans(layout, (item) => prediction[item]);
  const casesWith = (unanswered: number): LabelledCases => {
    const label = (i: number): number =>
      !isSampled[i] ? NaN : isVote(human[i]) ? valueOf(human[i]) : unanswered;
    return {
      predicted,
      label: caseMeans(layout, label),
      predictedOfLabel: caseMeans(layout, (i) => Number.isNaN(label(i)) ? NaN : prediction[i]),
    };
  };
  const asGiven = casesWith(NaN);
  const atWorst = casesWith(-1);
  const signs = [predicted, caseMeans(layout, (item) => Number(isVote(votes[item])))];

  return (group) => {
    if (valuesIn(asGiven.label, group).length === 0) return undefined;
    const found = correctedMean(asGiven, group, alpha);
    const unanswered =
      itemsIn(layout, group).filter((i) => isSampled[i] && !isVote(human[i])).length;
    const worst = unanswered === 0 ? found : correctedMean(atWorst, group, alpha);
    const safeLower = Math.min(found.lower, worst.lower);
    const claimed = samples.get(group)!;
    const isDoubted = (claimed === "declared" || claimed === "unknown") &&
      signs.some((sign) => isLopsided(sign, atWorst.label, group));
    const sample = isDoubted ? "lopsided" : claimed;
    const hasBounds = !Number.isNaN(found.lower);
    const reason = !hasBounds ? "one labelled family gives no bounds" : NOT_RANDOM[sample] ??
      (judged !== "single" && found.lower > -margin && safeLower <= -margin
        ? `it would not pass if the ${count(unanswered, "sampled case")} with no label were worse`
        : null);
    const result = reason
      ? "inconclusive"
      : parityResult({ safeLower, safeUpper: found.upper }, margin);
    const { humans } = found;
    const gain = ((humans.upper - humans.lower) / (found.upper - found.lower)) ** 2;
    const widths = hasBounds ? widthsByLabels(found) : [];
    return {
      cases: found.cases,
      labelled: found.labelled,
      unanswered,
      sample,
      judgeWeight: found.weight,
      estimate: inUnits(found.mean),
      lower: orNull(inUnits(found.lower)),
      upper: orNull(inUnits(found.upper)),
      worstCaseBound: orNull(inUnits(safeLower)),
      humanEstimate: inUnits(humans.mean),
      humanLower: orNull(inUnits(humans.lower)),
      humanUpper: orNull(inUnits(humans.upper)),
      worthLabels: orNull(Math.round(found.labelled * gain)),
      widths: widths.map(({ labels, width }) => ({ labels, width: inUnits(width) - inUnits(0) })),
      ...hasBounds && judged !== "single" && labelsToBuy(found, margin),
      result: judged === "single" ? null : result,
      reason,
    };
  };
}

/** Which of these items make the sample. Those sent for review were picked for being hard. */
function classifySampling(
  { human, labelSource }: Judging,
  items: readonly number[],
  isDeclared: boolean,
): { sample: LabelSampling; isMember(item: number): boolean } {
  const isDrawn = (item: number): boolean => labelSource[item] === RANDOM;
  const isOwn = (item: number): boolean => human[item] !== UNGRADED && labelSource[item] !== REVIEW;
  if (items.every((item) => human[item] !== UNGRADED)) {
    return { sample: "every_case", isMember: () => true };
  }
  if (isDeclared) return { sample: "declared", isMember: (item) => isDrawn(item) || isOwn(item) };
  return items.some(isDrawn)
    ? { sample: "drawn", isMember: isDrawn }
    : { sample: "unknown", isMember: isOwn };
}

/** Whether the labelled cases differ from all cases in this value by more than chance explains. */
function isLopsided(perCase: Float64Array, label: Float64Array, group: Group): boolean {
  const all = valuesIn(perCase, group);
  const labelled = valuesIn(perCase, { cases: group.cases.filter((c) => !Number.isNaN(label[c])) });
  const se = Math.sqrt(sampleVariance(all) * (1 / labelled.length - 1 / all.length));
  return Math.abs(mean(labelled) - mean(all)) > LOPSIDED * se + 1e-9;
}

/** What more random labels would do, if the judges go on erring as they have. */
export interface LabelAdvice {
  /** How many more are worth buying. */
  moreLabels: number;
  /**
   * Why: they `settle` the row at its estimate; they would pass a candidate that is in truth
   * `equal`; the row is `settled` already; or it needs `more_cases`, since labelling all would not
   * do.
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
