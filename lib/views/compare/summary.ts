import type { SummaryResult } from "../../analysis/summarize.ts";
import { count, integer, series } from "../../core/format.ts";
import { boundsHeader, interval, leftOutNotes, rowHeader, scaleNote, score } from "../scores.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import { reliabilityNotes, reliabilityTable } from "./reliability.ts";

/** Each system's own figures in words. */
export function wordSummary({ rows, settings, denominators }: SummaryResult): Wording {
  const systems = [...new Set(rows.map((row) => row.system))];
  const isAlone = systems.length === 1;
  const means = rows.map((row) =>
    `${score(row.mean, settings)} ` +
    `${rows.length > 1 ? `on ${row.name}` : `over ${count(row.cases, "case")}`}`
  );
  const excluded = rows.reduce((total, row) => total + row.excluded, 0);
  return {
    title: isAlone ? "Scores" : "Systems",
    headline: isAlone
      ? `${systems[0]} scores ${series(means, 4)}` +
        (excluded > 0 ? `, and ${count(excluded, "trial has", "trials have")} no score.` : ".")
      : `The mean of each of the ${integer(systems.length)} systems` +
        `${settings.by === "none" ? ", all banks pooled" : ""}, on its own cases.`,
    tone: "plain",
    isDetail: systems.length === 2,
    findings: [],
    tables: [
      ...tableView("Mean score", rows, {
        System: (row) => row.system,
        [rowHeader(settings.by)]: settings.by !== "none" && ((row) => row.name),
        Mean: (row) => score(row.mean, settings),
        [boundsHeader(settings.alpha)]: (row) => interval(row, (end) => score(end, settings)),
        Cases: (row) => integer(row.cases),
        Families: rows.some((row) => row.families < row.cases) && ((row) => integer(row.families)),
        Scored: (row) => `${integer(row.scored)} of ${integer(row.attempted)}`,
        Unusable: rows.some((row) => row.outputFailures > 0) &&
          ((row) => integer(row.outputFailures)),
      }),
      ...reliabilityTable(rows, settings.by).map((table) => ({ ...table, isDetail: !isAlone })),
    ],
    notes: [
      ...isAlone ? reliabilityNotes(rows) : [],
      ...leftOutNotes(denominators),
      ...sentences(
        isAlone && scaleNote(settings),
        isAlone
          ? "There is one system, so nothing is compared. Add a second one's results for that."
          : "These means are not paired, so they describe the systems and do not compare them.",
      ),
    ],
    method: [],
  };
}
