import { count, integer, series } from "../../core/format.ts";
import type { JudgeResult } from "../../results/runner.ts";
import { titleNames } from "../rank/choice.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import { holdoutNote, retrySentence, spendSentence, stopSentences, wordDryRun } from "./bill.ts";
import { nextStep, shortPath } from "./next_step.ts";

/** A panel's work in words. */
export function wordJudge(result: JudgeResult): Wording {
  const { bill, rows, file, settings, denominators: { planned, finished, heldOut } } = result;
  const work = count(planned, "pair of answers", "pairs of answers");
  if (bill.dryRun) {
    const third = settings.judges.length > 2 &&
      "The third judge is counted for every pair, but is asked only where the others disagree.";
    return wordDryRun(bill, `Judging ${work}`, sentences(third, ...holdoutNote(heldOut)));
  }
  const isWhole = finished === planned;
  return {
    title: "Judge",
    subject: `Judge: ${titleNames(rows.map(({ candidate }) => candidate), "candidate")} ` +
      `against ${settings.incumbent}`,
    headline: (isWhole ? `Judged ${work}.` : `Stopped after ${integer(finished)} of ${work}.`) +
      (file ? ` The verdicts are in ${shortPath(file)}.` : ""),
    tone: bill.stopped ? "open" : "plain",
    findings: sentences(
      ...stopSentences(bill),
      spendSentence(bill),
      retrySentence(bill),
    ),
    commands: sentences(file && isWhole && nextStep("verdicts", file)),
    tables: tableView(`Against ${settings.incumbent}, as judged`, finished > 0 ? rows : [], {
      "Candidate": ({ candidate }) => candidate,
      "Better": ({ better }) => integer(better),
      "Same": ({ same }) => integer(same),
      "Worse": ({ worse }) => integer(worse),
      "Unsettled": ({ unsettled }) => integer(unsettled),
      "To third judge": settings.judges.length > 2 && (({ escalated }) => integer(escalated)),
      "No judge needed": rows.some(({ byRule }) => byRule > 0) && (({ byRule }) => integer(byRule)),
    }),
    notes: [
      `The judges were ${series(settings.judges)}. A verdict that changes with the order of the ` +
      "answers is no verdict, and an unsettled pair is no tie.",
      "A judge's errors hide differences, so verdicts alone cannot show that a candidate is as " +
      "good.",
      ...holdoutNote(heldOut),
    ],
    method: [],
  };
}
