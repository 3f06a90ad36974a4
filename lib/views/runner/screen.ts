import type { ScreeningRow } from "../../choose/screen/screening.ts";
import { count, decimal, dollars, integer, percent, plain, signed } from "../../core/format.ts";
import type { ScreenResult } from "../../results/runner.ts";
import { type CellView, sentences, tableView, type Wording } from "../wording.ts";
import {
  excludedTable,
  holdoutNote,
  knownDollars,
  retrySentence,
  spendSentence,
  stopSentences,
  wordDryRun,
} from "./bill.ts";
import { nextStep } from "./next_step.ts";

const OUTCOMES: Record<ScreeningRow["outcome"], CellView> = {
  best: { text: "best", tone: "good" },
  finalist: "finalist",
  incumbent: "incumbent",
  misses_objective: "misses the objective",
  outscored: "others were more likely to win",
  priced_out: "too dear at list prices",
  unmeasured: { text: "quality or cost unknown", tone: "open" },
  unfinished: { text: "unfinished", tone: "open" },
};

/** A screening in words. */
export function wordScreen(result: ScreenResult): Wording {
  const { bill, rows, screening, everything, settings, denominators } = result;
  const { cases, systems, heldOut } = denominators;
  const full = everything.unpriced === 0
    ? `about ${dollars(everything.cost)}`
    : knownDollars(everything.cost, everything.unpriced);
  const all = `Running everything would take ${count(everything.answers, "answer")} and ${full}.`;
  if (bill.dryRun) {
    const work = `Screening ${count(systems, "system")} on ${count(cases, "case")}`;
    const notes = ["This is the case in which the dearest candidates stay in to the end."];
    const wording = wordDryRun(bill, work, [...notes, ...holdoutNote(heldOut)]);
    return { ...wording, findings: [...wording.findings, all] };
  }
  const isJudged = settings.measure === "judges";
  const quality = (row: ScreeningRow): string => (isJudged ? signed : decimal)(row.quality);
  const figures = (row: ScreeningRow): string =>
    `${isJudged ? "a net verdict" : "a score"} of ${quality(row)} at ` +
    `${dollars(row.costPerCall)} a call`;
  const [best, incumbent] = ["best", "incumbent"]
    .map((wanted) => rows.find(({ outcome }) => outcome === wanted));
  const isUnfinished = rows.some(({ outcome }) => outcome === "unfinished");
  const { goal, limit } = objectiveWords(result);
  return {
    title: "Screen",
    headline: best
      ? `${best.system} is the ${goal} candidate ${limit}, with ${figures(best)}.`
      : isUnfinished
      ? "The screening stopped before its end, so there is no pick."
      : `No candidate was found ${limit}.`,
    tone: best ? "good" : isUnfinished ? "open" : "bad",
    findings: sentences(
      ...stopSentences(bill),
      incumbent && !isJudged && `The incumbent, ${incumbent.system}, has ${figures(incumbent)}.`,
      `Screening took ${count(screening.answers, "answer")} ` +
        `(${percent(screening.answers / everything.answers)} of all) that cost ` +
        `${knownDollars(screening.cost, screening.unpriced)}. ${all}`,
      spendSentence(bill),
      retrySentence(bill),
    ),
    commands: result.handover!.commands.map((args) => nextStep(...args)),
    tables: [
      ...tableView("How far each came", rows, {
        "System": ({ system }) => system,
        "Cases": ({ cases }) => integer(cases),
        [isJudged ? "Better less worse" : "Score"]: quality,
        "Cost a call": ({ costPerCall }) => dollars(costPerCall),
        "Outcome": ({ outcome }) => OUTCOMES[outcome],
      }),
      ...excludedTable(result.excludedChecks),
    ],
    notes: sentences(
      "The pick was made on these cases, so its figures flatter it. Only a holdout can " +
        "show parity.",
      "Systems that stopped early met fewer cases: do not compare their means with the finalists'.",
      ...result.handover!.notes,
      isJudged && "Quality is as judged, against the incumbent's answers.",
      ...holdoutNote(heldOut),
    ),
    method: [],
  };
}

function objectiveWords({ settings }: ScreenResult): { goal: string; limit: string } {
  const { objective: { maxCost, saving, margin }, incumbent } = settings;
  return {
    goal: margin === undefined ? "best" : "cheapest",
    limit: sentences(
      margin !== undefined && `within ${plain(margin)} of ${incumbent}`,
      maxCost !== undefined && `at up to ${dollars(maxCost)} a call`,
      saving !== undefined && `at ${percent(saving)} or more below the cost of ${incumbent}`,
    ).join(" and "),
  };
}
