import { count, integer, percent, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { PairRow, VerdictRow, VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { sum } from "../../stats/descriptive.ts";
import { leftOutNotes, RESULT_CELLS, whatBoundsShow } from "../scores.ts";
import { sentences, type Wording } from "../wording.ts";
import { correctedFindings, correctedTables, MOST_SPOKEN_ROWS } from "./corrected.ts";
import { trustFindings, trustNotes, trustTables } from "./judge_trust.ts";
import { rowNamer, varying } from "./labels.ts";
import { shareTables } from "./share_tables.ts";

/** Past this many rows, a reader needs a way to narrow them. */
const MANY_ROWS = 30;

/** Verdicts in words. */
export function wordVerdicts(result: VerdictsResult): Wording {
  const { settings } = result;
  const rows = result.rows.filter((row) => row.isPanel);
  const [corrected, ...widths] = correctedTables(result);
  const tables = [...corrected ? [corrected] : [], ...shareTables(result), ...trustTables(result)];
  const isCompared = settings.judged === "side_by_side";
  const { incumbent, candidate } = varying(result);
  return {
    title: "Verdicts",
    ...answer(result, rows),
    findings: [
      ...sentences(
        rows.length > MANY_ROWS &&
          `There are ${integer(rows.length)} rows. ${option("by", "none")} pools the ` +
            `groups, and ${option("incumbent")} or ${option("candidate")} keeps one ` +
            "system's pairs.",
      ),
      ...isCompared && rows.length <= MOST_SPOKEN_ROWS ? judgedFindings(result, rows) : [],
      ...correctedFindings(result),
      ...panelFindings(result),
      ...trustFindings(result),
    ],
    tables: [...tables, ...widths].sort((a, b) => Number(!!a.isDetail) - Number(!!b.isDetail)),
    notes: [
      ...trustNotes(result),
      ...leftOutNotes(result.denominators),
      ...sentences(
        result.corrected.some((row) => row.moreLabels) &&
          "Buy labels in one batch: looking again after every few raises the chance of a " +
            "wrong call.",
        result.panel.settledByThird > 0 &&
          "A judge that is asked only to break ties sees the hardest cases, so its own figures " +
            "do not compare with the others'.",
        isCompared &&
          "A difference is the share judged better minus the share judged worse" +
            (incumbent || candidate
              ? ", for the candidate"
              : `, for ${rows[0].candidate} (candidate) against ${rows[0].incumbent} (incumbent)`) +
            "; a point is 0.01. A judge's errors can hide a loss, so only human labels can show " +
            "that a candidate is non-inferior.",
        "This is exploratory, not a gate.",
      ),
    ],
    method: METHOD,
  };
}

const METHOD = [
  "A judge's verdict counts only if it is the same in every order that the judge saw, and " +
  "the panel's only if more than half of its members give it. Anything else is unsettled, " +
  "and never a tie. Verdicts are averaged to cases, and families are the independent " +
  "units. A row is within the margin only if it stays so with every unsettled verdict " +
  "counted as worse.",
  "The corrected estimate is prediction-powered inference: the panel's mean over all " +
  "cases, plus its mean error on a random sample that people labelled, with the panel " +
  "weighted by how well it predicts them. Its bounds allow for errors that the sample " +
  "missed, and pairs of systems share alpha. Their coverage is measured by simulation, " +
  "not proved.",
];

function answer(result: VerdictsResult, rows: VerdictRow[]): Pick<Wording, "headline" | "tone"> {
  const { settings, corrected, panel } = result;
  if (rows.every((row) => row.cases === 0)) {
    const flips = result.judges.some((row) => row.flips > 0 && row.consistent === 0);
    const why = panel.unstable === 0
      ? "no judge gave a verdict"
      : flips
      ? "they flip whenever the answers change places"
      : "the judges have no majority on any case";
    return { headline: `These verdicts are no evidence: ${why}.`, tone: "open" };
  }
  if (settings.judged === "single") {
    const total = (count: (row: VerdictRow) => number): number => sum(rows.map(count));
    const graded = total((row) => row.better + row.same + row.worse);
    const headline = `As judged, ${integer(total((row) => row.better))} of ` +
      `${count(graded, "graded answer")} are accepted.`;
    return { headline, tone: "plain" };
  }

  const margin = `the margin of ${plain(settings.margin)}`;
  const varies = varying(result);
  const passed = corrected.filter((row) => row.result === "non_inferior");
  const inferior = corrected.filter((row) => row.result === "inferior");
  if (varies.candidate || varies.incumbent) {
    const judged = (kind: string): string =>
      integer(rows.filter((r) => r.asJudged === kind).length);

    const headline = `As judged, of ${count(rows.length, "comparison")}: ` +
      `${judged("within_margin")} within ${margin}, ${judged("beyond_margin")} worse by more, ` +
      `and ${judged("inconclusive")} not settled.` +
      (corrected.length > 0
        ? ` Human labels show ${integer(passed.length)} non-inferior and ` +
          `${integer(inferior.length)} inferior.`
        : "");
    return { headline, tone: "plain" };
  }

  const { candidate, incumbent } = rows[0];
  const on = (deciding: readonly PairRow[]): string =>
    rows.length === 1 ? "" : ` on ${series(deciding.map((row) => row.name), 4)}`;
  const asGood = `${candidate} looks as good as ${incumbent}`;
  const isWorse = (deciding: readonly PairRow[]): string =>
    `${candidate} is worse than ${incumbent}${on(deciding)}, by more than ${margin}.`;
  if (inferior.length > 0) {
    return {
      headline: `With human labels, ${isWorse(inferior)}`,
      tone: RESULT_CELLS.inferior.tone,
    };
  }
  if (passed.length === rows.length) {
    return { headline: `With human labels, ${asGood}${on(rows)}, within ${margin}.`, tone: "good" };
  }
  // Where people have passed a row, what the judges made of it no longer matters.
  const unchecked = rows.filter((row) => !passed.some(({ name }) => name === row.name));
  const beyond = unchecked.filter((row) => row.asJudged === "beyond_margin");
  if (beyond.length > 0) return { headline: `As judged, ${isWorse(beyond)}`, tone: "bad" };
  const open = unchecked.filter((row) => row.asJudged === "inconclusive");
  const headline = open.length > 0
    ? `Not settled: these verdicts cannot tell whether ${candidate} is as good as ${incumbent}` +
      `${on(open)}, within ${margin}.`
    : `As judged, ${asGood}${on(unchecked)}, within ${margin}, but ` +
      `${corrected.length > 0 ? "human labels do not confirm it" : "people have not checked it"}.`;
  return { headline, tone: "open" };
}

function judgedFindings(result: VerdictsResult, rows: VerdictRow[]): string[] {
  const nameOf = rowNamer(result);
  return rows.filter((row) => row.cases > 0).map((row) => {
    const [better, same, worse] = [row.betterShare, row.sameShare, row.worseShare]
      .map(({ value }) => percent(value));
    const bounds = row.lower === null || row.upper === null
      ? ""
      : `: on balance, ${whatBoundsShow(row.lower, row.upper, VERDICT_SCALE)}`;
    return `As judged${rows.length > 1 ? ` (${nameOf(row)})` : ""}, the candidate is better on ` +
      `${better} of ${count(row.cases, "settled case")}, the same on ${same} and worse on ` +
      `${worse}${bounds}${row.reason ? `, but ${row.reason}` : ""}.`;
  });
}

function panelFindings({ panel, settings }: VerdictsResult): string[] {
  const [first, second, third] = panel.seats ?? ["The first judge", "the second", "another"];
  const outcomes = sentences(
    panel.threeWaySplits && count(panel.threeWaySplits, "three-way split"),
    panel.awaitingThird && `${integer(panel.awaitingThird)} with no third verdict`,
  );
  const asked = panel.agreed + panel.disagreed + panel.undecided;
  return sentences(
    panel.byRule > 0 &&
      `A rule decided ${integer(panel.byRule)} of ${integer(panel.items)} with no judge call. ` +
        "Those count in the panel's shares, and in no judge's figures.",
    asked > 0 &&
      `${first} and ${second} disagree on ${integer(panel.disagreed)} of ${integer(asked)}` +
        (panel.undecided > 0
          ? `, and on ${integer(panel.undecided)} more one has no steady verdict.`
          : ".") +
        (third ? ` As the third, ${third} settles ${integer(panel.settledByThird)}.` : "") +
        (outcomes.length > 0 ? ` That leaves ${series(outcomes)}.` : ""),
    settings.panel.length > 3 &&
      `The panel is the majority of ${settings.panel.length} judges. Choose two and a third with ` +
        `${option("panel", "A,B,C")}.`,
    panel.toReview > 0 &&
      `${integer(panel.toReview)} of ${integer(panel.items)} wait for a person: ` +
        `${option("queue")} review.csv writes them with the systems' names hidden.`,
  );
}
