import { count, integer, percent, series } from "../../core/format.ts";
import { lackingText, type Sizing } from "../../gate/rehearse/holdout_size.ts";
import type { Rehearsal, RehearsalRow } from "../../gate/rehearse/rehearse.ts";
import type { SplitResult } from "../../gate/split/split_cases.ts";
import { PARTITIONS } from "../../trials/schema/trial_schema.ts";
import { sum } from "../../stats/descriptive.ts";
import { amount, exactAmount, score, type Unit } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

const HOLDOUT = "the cases that are kept back for the decision";

/** What each scenario of a rehearsal is called. */
export const SCENARIO_NAMES: Record<RehearsalRow["scenario"], string> = {
  equal: "Equal",
  margin_worse: "Worse by the margin",
};

/** A rehearsal in words. */
export function wordRehearsal(result: Rehearsal): Wording {
  const { rows: [equal, worse], settings, denominators, suspectCases, sizing } = result;
  const lacks = sizing.rows.filter((row) => row.lacking > 0)
    .map((row) => `${row.name} lacks ${lackingText(row)}`);
  const unmeasured = sizing.rows.filter((row) => row.developmentFamilies === 0);
  const margins = [...new Set(sizing.rows.map(({ margin }) => exactAmount(margin, settings)))];
  const loss = margins.length === 1 ? `${margins[0]} worse` : "worse by the margin";
  return {
    title: "Rehearsal",
    headline:
      `${equal.passed < 0.5 ? "This study is likely to waste its new cases: it" : "This study"}` +
      ` would promote an equal candidate ${percent(equal.promote)} of the time, and one ` +
      `that is ${loss} ${percent(worse.promote)} of the time.`,
    tone: equal.passed < 0.5 ? "bad" : equal.promote < 0.7 ? "open" : "good",
    findings: sentences(
      `The holdout, ${HOLDOUT}, has ${count(denominators.holdoutCases, "case")}.`,
      effortSentence(result),
      ...result.advice.map(({ text }) => text),
      lacks.length > 0 &&
        !result.advice.some(({ rule }) => rule === "parity" || rule === "futility") &&
        `The holdout is below its calculated size: ${series(lacks)}.`,
      unmeasured.length > 0 &&
        `No development case is in ${series(unmeasured.map(({ name }) => name))}, so the ` +
          "calculated size assumes the most noise possible, and the rehearsal that of other " +
          "cases. Run some of its cases before you trust either.",
      floorSentence(result),
      suspectCases.length > 0 &&
        `Both systems always fail ${count(suspectCases.length, "development case")}, as ` +
          `they would with a wrong answer key: ${series(suspectCases, 10)}.`,
    ),
    tables: [
      ...tableView(`Outcomes of ${integer(settings.runs)} simulated holdouts each`, result.rows, {
        Candidate: (row) => SCENARIO_NAMES[row.scenario],
        Promote: (row) => percent(row.promote, 1),
        "Limited go": result.rows.some((row) => row.limited_go > 0) &&
          ((row) => percent(row.limited_go, 1)),
        Shadow: (row) => percent(row.shadow, 1),
        Hold: (row) => percent(row.hold, 1),
        "Cases run": settings.stages! > 1 && ((row) => integer(row.cases!)),
        "Labelled": equal.labelledCases! > 0 && ((row) => integer(row.labelledCases!)),
        "Stopped by": (row) =>
          row.stoppedBy.slice(0, 4).map(({ rule, share }) => `${rule} ${percent(share)}`).join(
            ", ",
          ),
      }),
      ...sizingTable(result.sizing, settings),
    ],
    notes: sentences(
      "Promote: switch. Shadow: run it beside the incumbent. Hold: do not switch.",
      "Each simulated holdout is drawn from " +
        `${count(denominators.developmentCases, "development case")}, and can be no more ` +
        "varied than they are. No trial is lost in a rehearsal.",
      settings.proxy && "The development results are of other systems, which stand in for these.",
    ),
    method: [
      "A rehearsal gives each holdout family the results of a like development family, " +
      "with the systems swapped at random, which makes them equal and keeps their noise. " +
      "The worse candidate also fails whole families, enough to lose a margin on every " +
      "group that must pass. The real rules then decide each one.",
    ],
  };
}

function effortSentence({ rows: [equal, worse], settings: { stages = 1 } }: Rehearsal): string {
  return sentences(
    stages > 1 &&
      `In ${stages} stages, it runs about ${
          integer(equal.cases!)
        } of them for the equal candidate, ` +
        `and ${integer(worse.cases!)} for the worse one.`,
    equal.labelledCases &&
      `People label about ${
        count(Math.round(equal.labelledCases), "case")
      } for the equal candidate.`,
  ).join(" ");
}

function floorSentence({ floor: { figures }, settings }: Rehearsal): string {
  if (figures.score === null) return "The incumbent has no development result on a core case.";
  return `On development cases the incumbent scores ${score(Number(figures.score), settings)}. ` +
    `The contract's floor for it is ${score(Number(figures.floor), settings)}.`;
}

/** A split in words. */
export function wordSplit(
  { rows, denominators: { cases, newlyAssigned }, duplicates, settings }: SplitResult,
): Wording {
  const totals = PARTITIONS.map((partition) => sum(rows.map((row) => row[partition])));
  const [development, calibration, holdout] = totals;
  const isGrouped = sum(totals) < cases;
  const counted = isGrouped ? count(development, "family", "families") : count(development, "case");
  return {
    title: "Split",
    headline: newlyAssigned === 0
      ? `All ${count(cases, "case")} had a partition already, and none was moved.`
      : `${integer(newlyAssigned)} of ${count(cases, "case")} got a partition` +
        (isGrouped ? ", by whole families." : "."),
    tone: duplicates?.length ? "open" : "plain",
    findings: [
      `Development has ${counted} to explore, and calibration ${integer(calibration)} to check ` +
      `graders. The holdout, ${HOLDOUT}, has ${integer(holdout)}.`,
      duplicates === null
        ? "Duplicates were not looked for: that needs an input column."
        : duplicates.length === 0
        ? "No input is the same as, or much like, one in another partition."
        : `${count(duplicates.length, "case has", "cases have")} an input like one in ` +
          "another partition. Give each pair one family and one partition.",
    ],
    tables: [
      ...tableView(`${isGrouped ? "Families" : "Cases"} in each partition`, rows, {
        Group: (row) => row.name,
        Cases: (row) => integer(row.cases),
        Development: (row) => integer(row.development),
        Calibration: (row) => integer(row.calibration),
        Holdout: (row) => integer(row.holdout),
      }),
      ...tableView("Inputs that cross partitions", duplicates ?? [], {
        Case: (row) => `${row.case_id} (${row.partition})`,
        "Is like": (row) => `${row.otherCase} (${row.otherPartition})`,
        Overlap: (row) => row.exact ? "exact" : percent(row.similarity),
        Fingerprint: (row) => row.fingerprint,
      }),
    ],
    notes: [`Seed ${settings.seed}. Cases with the same input stay together.`],
    method: [],
  };
}

const SOURCES: Record<Sizing["source"], string> = {
  development: "development results of these systems",
  proxy: "development results of stand-in systems",
  sd: "the contract's SD",
};

/** The calculated size of each parity row, beside what the holdout has. */
export function sizingTable({ rows, source, power }: Sizing, unit: Unit): TableView[] {
  const isGrouped = rows.some((row) => row.cases > row.families);
  const caption = `${isGrouped ? "Families" : "Cases"} for an equal candidate to pass ` +
    `${percent(power)} of the time, from ${SOURCES[source]}`;
  return tableView(caption, rows, {
    Group: (row) => row.name,
    Margin: (row) => exactAmount(row.margin, unit),
    "Noise (SD)": (row) => amount(row.sd, unit),
    Needs: (row) => integer(row.needed),
    Has: (row) => integer(row.families),
    "Which count as": isGrouped && ((row) => integer(Math.floor(row.effectiveFamilies + 1e-9))),
    Lacks: (row) => integer(row.lacking),
    "Textbook size": (row) => integer(row.textbookPairs),
  });
}
