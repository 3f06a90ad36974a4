import type { ScreeningRow } from "../../choose/screen/screening.ts";
import { count, dollars, integer, percent } from "../../core/format.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import type { ScreenResult } from "../../results/runner.ts";
import { titleNames } from "../rank/choice.ts";
import { difference, exactAmount, score } from "../scores.ts";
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
import { CHECKS_SCALE, withPrompts } from "./prompts.ts";

const OUTCOMES: Record<ScreeningRow["outcome"], CellView> = {
  best: { text: "best", tone: "good" },
  finalist: "finalist",
  incumbent: "incumbent",
  misses_objective: "misses the objective",
  outscored: "others were more likely to win",
  priced_out: "too dear at list prices",
  barred: { text: "barred", tone: "bad" },
  no_better: "no better than the unchanged prompt",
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
  const quality = (row: ScreeningRow): string =>
    isJudged ? difference(row.quality, VERDICT_SCALE) : score(row.quality, CHECKS_SCALE);
  const figures = (row: ScreeningRow): string =>
    `${isJudged ? `${quality(row)} as judged,` : `a score of ${quality(row)}`} at ` +
    `${dollars(row.costPerCall)} a call`;
  const [best, incumbent] = ["best", "incumbent"]
    .map((wanted) => rows.find(({ outcome }) => outcome === wanted));
  const isUnfinished = rows.some(({ outcome }) => outcome === "unfinished");
  const candidates = rows.filter((row) => row !== incumbent).map(({ system }) => system);
  const { goal, limit } = objectiveWords(result);
  const wording: Wording = {
    title: "Screen",
    subject: `Screen: ${titleNames(candidates, "candidate")}` +
      (incumbent ? ` against ${incumbent.system}` : ""),
    headline: best
      ? `On these cases, ${best.system} is the ${goal} candidate ${limit}: ${figures(best)}.`
      : isUnfinished
      ? "The screening stopped before its end, so there is no pick."
      : `No candidate was found ${limit}.`,
    tone: best ? "good" : isUnfinished ? "open" : "bad",
    findings: sentences(
      ...stopSentences(bill),
      incumbent && !isJudged && `The incumbent, ${incumbent.system}, has ${figures(incumbent)}.`,
      best &&
        "The pick was made on these cases, so its figures flatter it. Only the gate, on cases " +
          "that played no part in the choice, can show that it is good enough.",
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
        [isJudged ? "As judged" : "Score"]: quality,
        "Cost a call": ({ costPerCall }) => dollars(costPerCall),
        "Outcome": ({ outcome }) => OUTCOMES[outcome],
      }),
      ...excludedTable(result.excludedChecks),
    ],
    notes: sentences(
      rows.some((row) => row.cases > 0 && row.cases < cases) &&
        "Systems that stopped early met fewer cases: do not compare their scores with the " +
          "finalists'.",
      ...result.handover!.notes,
      isJudged && "Quality is as judged, against the incumbent's answers.",
      ...holdoutNote(heldOut),
    ),
    method: [],
  };
  return result.prompts ? withPrompts(wording, result, result.prompts) : wording;
}

function objectiveWords({ settings }: ScreenResult): { goal: string; limit: string } {
  const { objective: { maxCost, saving, margin }, incumbent } = settings;
  return {
    goal: margin === undefined ? "best" : "cheapest",
    limit: sentences(
      margin !== undefined && `within ${exactAmount(margin, CHECKS_SCALE)} of ${incumbent}`,
      maxCost !== undefined && `for up to ${dollars(maxCost)} a call`,
      saving !== undefined && `at least ${percent(saving)} cheaper than ${incumbent}`,
    ).join(" and "),
  };
}
