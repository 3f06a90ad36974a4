import { count, decimal, integer, percent, plain, series } from "../../core/format.ts";
import type { SizedRow, Sizing } from "../../gate/rehearse/holdout_size.ts";
import type { Rehearsal, RehearsalRow } from "../../gate/rehearse/rehearse.ts";
import type { SplitResult } from "../../gate/split/split_cases.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import { amount } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** What each scenario of a rehearsal is called. */
export const SCENARIO_NAMES: Record<RehearsalRow["scenario"], string> = {
  equal: "Equal",
  margin_worse: "A margin worse",
};

/** A rehearsal in words. */
export function wordRehearsal(result: Rehearsal): Wording {
  const { rows: [equal, worse], settings, denominators, floor, suspectCases } = result;
  const short = result.sizing.rows.filter((row) => row.lacking > 0);
  const lacks = short.map((row) => `${row.name} lacks ${count(row.lacking, "family", "families")}`);
  return {
    title: "Rehearsal",
    headline:
      `${equal.passed < 0.5 ? "This design is likely to waste its holdout: it" : "This design"}` +
      ` would promote an equal candidate ${percent(equal.promote)} of the time, and one ` +
      `that is a margin worse ${percent(worse.promote)}.`,
    tone: equal.passed < 0.5 ? "bad" : equal.promote < 0.7 ? "open" : "good",
    findings: sentences(
      ...result.advice.map(({ text }) => text.replace("stops it", "stops an equal candidate")),
      short.length > 0 && !result.advice.some(({ rule }) => rule === "parity") &&
        `The holdout is below its calculated size: ${series(lacks)}.`,
      `On development cases: ${floor.summary}`,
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
        "Stopped by": (row) =>
          row.stoppedBy.slice(0, 4).map(({ rule, share }) => `${rule} ${percent(share)}`).join(
            ", ",
          ),
      }),
      ...sizingTable(result.sizing, settings),
    ],
    notes: sentences(
      `Each holdout of ${count(denominators.holdoutCases, "case")} is drawn from ` +
        `${count(denominators.developmentCases, "development case")}, and can be no more ` +
        "varied than they are. No trial is lost in a rehearsal.",
      settings.proxy && "The development systems are a proxy for the frozen ones.",
    ),
    method: [
      "A rehearsal gives each holdout family the results of a like development family, with the " +
      "arms swapped at random, which makes them equal and keeps their noise. The worse candidate " +
      "also fails whole families, enough to lose a margin on every parity row. The real rules " +
      "then decide each one.",
    ],
  };
}

/** A split in words. */
export function wordSplit(
  { rows, denominators: { cases, newlyAssigned }, duplicates, settings }: SplitResult,
): Wording {
  return {
    title: "Split",
    headline: newlyAssigned === 0
      ? `All ${count(cases, "case")} had a partition already, and none was moved.`
      : `${integer(newlyAssigned)} of ${count(cases, "case")} got a partition, by whole families.`,
    tone: duplicates?.length ? "open" : "plain",
    findings: [
      duplicates === null
        ? "Duplicates were not looked for: that needs an input column."
        : duplicates.length === 0
        ? "No input is the same as, or much like, one in another partition."
        : `${count(duplicates.length, "case has", "cases have")} an input like one in ` +
          "another partition. Give each pair one family and one partition.",
    ],
    tables: [
      ...tableView("Families in each partition", rows, {
        Stratum: (row) => row.name,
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
    notes: [`Seed ${settings.seed}. Families with the same input stay together.`],
    method: [],
  };
}

const SOURCES: Record<Sizing["source"], string> = {
  development: "development results of these systems",
  proxy: "development results of stand-in systems",
  sd: "the contract's SD",
};

/** The calculated size of each parity row, beside what the holdout has. */
export function sizingTable({ rows, source, power }: Sizing, scale: Scale): TableView[] {
  return tableView(`Size for ${percent(power)} power, from ${SOURCES[source]}`, rows, {
    Row: (row: SizedRow) => row.name,
    Margin: (row) => plain(row.margin),
    "Planned SD": (row) => amount(row.sd, scale),
    Textbook: (row) => integer(row.textbookPairs),
    Needs: (row) => integer(row.needed),
    "Has (effective)": (row) => decimal(row.effectiveFamilies, 1),
    Lacks: (row) => integer(row.lacking),
  });
}
