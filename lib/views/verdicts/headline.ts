import { capitalized, count, integer, percent, series } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import type { VerdictRow, VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { sum } from "../../stats/descriptive.ts";
import { difference, exactAmount, groupNoun, shownSide } from "../scores.ts";
import type { Wording } from "../wording.ts";
import { rowNamer } from "./labels.ts";
import { type Comparison, type VerdictsSummary, verdictsSummary } from "./summary.ts";

type Headline = Pick<Wording, "headline" | "tone">;

/** What verdicts add up to, over every pair and bank. */
export function verdictsHeadline(result: VerdictsResult): Headline {
  const rows = result.rows.filter((row) => row.isPanel);
  if (rows.every((row) => row.cases === 0) && result.corrected.length === 0) {
    return { headline: `These verdicts are no evidence: ${whyNone(result)}.`, tone: "open" };
  }
  if (result.settings.judged === "single") return gradesHeadline(result, rows);
  const summary = verdictsSummary(result);
  return summary.isOnePair
    ? { headline: pairHeadline(result, summary), tone: summary.deciding[0].cell.tone }
    : { headline: pairsHeadline(result, summary), tone: "plain" };
}

/** Whose word these comparisons rest on, to stand beside a claim. */
export function basis(comparisons: readonly Comparison[]): string {
  if (comparisons.every(({ isByPeople }) => isByPeople)) return "with human labels";
  return comparisons.some(({ isByPeople }) => isByPeople) ? "partly as judged" : "as judged";
}

function whyNone({ judges, panel }: VerdictsResult): string {
  if (panel.unstable === 0) return "no judge gave a verdict";
  return judges.some((row) => row.flips > 0 && row.consistent === 0)
    ? "they flip whenever the answers change places"
    : "the judges have no majority on any case";
}

function gradesHeadline(result: VerdictsResult, rows: VerdictRow[]): Headline {
  const graded = (row: VerdictRow): number => row.better + row.same + row.worse;
  const [worst, ...others] = rows.filter((row) => graded(row) > 0)
    .sort((a, b) => a.better / graded(a) - b.better / graded(b));
  const headline = `As judged, ${integer(sum(rows.map((row) => row.better)))} of ` +
    `${count(sum(rows.map(graded)), "graded answer")} are accepted.` +
    (others.length > 0
      ? ` The lowest share is ${percent(worst.better / graded(worst))}, for ` +
        `${rowNamer(result)(worst)}.`
      : "");
  return { headline, tone: "plain" };
}

function pairsHeadline(result: VerdictsResult, { comparisons }: VerdictsSummary): string {
  const [worst] = comparisons;
  const names = {
    inferior: "beyond the margin",
    inconclusive: "not settled",
    within_margin_as_judged: "within the margin by the judges alone",
    non_inferior: "within the margin",
  };
  const tally = rollup(
    comparisons,
    ({ result }) => result,
    ({ length }, result) => `${count(length, "is", "are")} ${names[result]}`,
  );
  return `${capitalized(basis(comparisons))}, of ${count(comparisons.length, "comparison")}, ` +
    `${series(tally)}.` +
    (worst.result === "inferior"
      ? ` The worst is ${rowNamer(result)(worst)}: ${difference(worst.difference, VERDICT_SCALE)}.`
      : "");
}

function pairHeadline({ settings }: VerdictsResult, summary: VerdictsSummary): string {
  const { comparisons, deciding, result } = summary;
  const [worst] = deciding;
  const { candidate, incumbent } = worst;
  const margin = exactAmount(settings.margin, VERDICT_SCALE);
  const noun = groupNoun(settings.by);
  const isSplit = comparisons.length > 1;
  const onWorst = isSplit ? ` on ${worst.name}` : "";
  const onDeciding = deciding.length === 1
    ? onWorst
    : ` on ${integer(deciding.length)} of ${count(comparisons.length, noun)}`;
  if (result === "inferior") {
    return `${capitalized(basis(deciding))}, ${candidate} is worse than ${incumbent}` +
      `${onDeciding}${deciding.length > 1 ? `, most of all${onWorst}` : ""}, by more than the ` +
      `margin of ${margin}.`;
  }
  if (result === "inconclusive") {
    return shownSide(worst, VERDICT_SCALE) === "worse"
      ? `${capitalized(basis([worst]))}, ${candidate} is worse than ${incumbent}${onWorst}, ` +
        `perhaps by more than the margin of ${margin}.`
      : `Not settled: these verdicts cannot tell whether ${candidate} is within ${margin} of ` +
        `${incumbent}${onDeciding}.${deciding.length > 1 ? ` It does worst${onWorst}.` : ""}`;
  }
  const isBetter = comparisons.every((one) => shownSide(one, VERDICT_SCALE) === "better");
  const claim = `${candidate} is ${isBetter ? "better than" : `within ${margin} of`} ${incumbent}` +
    (isSplit ? ` on every ${noun}` : "");
  if (result === "non_inferior") return `With human labels, ${claim}.`;
  const doubt = deciding.some(({ corrected }) => corrected)
    ? "human labels do not confirm it"
    : "people have not checked it";
  return `As judged, ${claim}, but ${doubt}` +
    `${deciding.length < comparisons.length ? onDeciding : ""}.`;
}
