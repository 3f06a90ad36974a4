import { count, integer, series } from "../../core/format.ts";
import type { DraftResult } from "../../results/runner.ts";
import { sum } from "../../stats/descriptive.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import { holdoutNote, retrySentence, spendSentence, stopSentences, wordDryRun } from "./bill.ts";
import { wordDraftedPrompts } from "./prompts.ts";
import { shortPath } from "./next_step.ts";

const KIND_NAMES = { criterion: "Criteria", case: "Cases", variant: "Wordings", prompt: "Prompts" };

/** A round of drafting in words. */
export function wordDraft(result: DraftResult): Wording {
  const { bill, rows, file, settings, denominators: { cases, heldOut } } = result;
  if (bill.dryRun) {
    return wordDryRun(bill, `Drafting from ${count(cases, "case")}`, holdoutNote(heldOut));
  }
  if (result.prompts) return wordDraftedPrompts(result, result.prompts);
  const added = sum(rows.map((row) => row.added));
  return {
    title: "Draft",
    subject: `Drafts by ${settings.model}`,
    headline: added === 0
      ? "There are no new drafts."
      : `${settings.model} wrote ${count(added, "draft")} to ${shortPath(file!)}.`,
    tone: bill.stopped ? "open" : "plain",
    findings: sentences(
      ...stopSentences(bill),
      rows.some(({ waiting }) => waiting > 0) &&
        "A draft counts only once a person has read it, corrected it and put their name under " +
          "approved_by. Write no there to turn one down for good.",
      spendSentence(bill),
      retrySentence(bill),
    ),
    tables: tableView("Model-written drafts", file ? rows : [], {
      "Kind": ({ kind }) => KIND_NAMES[kind],
      "New": ({ added }) => integer(added),
      "Waiting": ({ waiting }) => integer(waiting),
      "Approved": ({ approved }) => integer(approved),
    }),
    notes: sentences(
      settings.ownCriteria.length > 0 &&
        `Your own criteria stand unchanged: ${series(settings.ownCriteria)}.`,
      rows.some(({ kind }) => kind !== "criterion") &&
        "A drafted case or wording counts together with the case that it came from, so it adds " +
          "no independent evidence.",
      ...holdoutNote(heldOut),
    ),
    method: [],
  };
}
