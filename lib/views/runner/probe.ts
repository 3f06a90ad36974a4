import { count, integer, percent, series } from "../../core/format.ts";
import type { ProbeRow } from "../../gate/records.ts";
import type { RunResult } from "../../results/runner.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import { holdoutNote, retrySentence, spendSentence, stopSentences } from "./bill.ts";

/** Worst first. */
const FINDINGS = [
  {
    finding: "leak",
    tone: "bad",
    cell: "leak",
    headline: (who: string) => `The answer leaks to ${who}, without the question.`,
  },
  {
    finding: "above_blind",
    tone: "open",
    cell: "beats the guess",
    headline: (who: string) => `Something besides the question helps ${who} to the answer.`,
  },
  {
    finding: "unsure",
    tone: "open",
    cell: "cannot tell",
    headline: (who: string) => `These cases cannot tell whether the answer leaks to ${who}.`,
  },
  {
    finding: "no_leak",
    tone: "good",
    cell: "no leak",
    headline: (who: string) => `Without the question, the answer does not leak to ${who}.`,
  },
] as const;

/** A run without the questions in words. `rows` are empty if it was stopped. */
export function wordProbe({ bill, denominators }: RunResult, rows: readonly ProbeRow[]): Wording {
  const systemsWith = (finding: string): string[] =>
    rows.filter((row) => row.finding === finding).map(({ system }) => system);
  const worst = FINDINGS.find(({ finding }) => systemsWith(finding).length > 0);
  return {
    title: "Probe",
    headline: worst?.headline(series(systemsWith(worst.finding))) ??
      "The probe stopped before its end, so it has no finding.",
    tone: worst?.tone ?? "open",
    findings: sentences(
      ...stopSentences(bill),
      rows.some(({ lower }) => lower! > 0) &&
        "Look in the cases' ids, fixtures and other columns, and in what the system can read.",
      worst?.finding === "unsure" &&
        "There are too few scored cases, or a blind guess already gets nearly all of them.",
      spendSentence(bill),
      retrySentence(bill),
    ),
    tables: tableView(`Without the question, on ${count(denominators.cases, "case")}`, rows, {
      "System": ({ system }) => system,
      "Scored": ({ cases }) => integer(cases),
      "Its score": ({ score }) => percent(score),
      "Best blind guess": ({ blindScore }) => percent(blindScore),
      "Finding": (row) => {
        const { cell, tone } = FINDINGS.find(({ finding }) => finding === row.finding)!;
        return { text: cell, tone };
      },
    }),
    notes: sentences(
      "A leak is a score shown, with 95% confidence, to be over halfway from the guess to 100%. " +
        "Where the contract sets contamination_check, freeze refuses one.",
      ...holdoutNote(denominators.heldOut),
    ),
    method: [],
  };
}
