import { relative } from "node:path";
import { type Bar, PROMPT_ALPHA, type PromptRow } from "../../choose/screen/choose_prompt.ts";
import { listOf } from "../../core/error.ts";
import { count, integer, series } from "../../core/format.ts";
import type {
  DraftedPrompts,
  DraftResult,
  DroppedPrompt,
  PromptScreening,
  ScreenResult,
} from "../../results/runner.ts";
import { confidence, difference, differenceRange, score, type Unit } from "../scores.ts";
import { type CellView, sentences, tableView, type Wording } from "../wording.ts";
import { holdoutNote, retrySentence, spendSentence, stopSentences } from "./bill.ts";
import { nextStep, shortPath } from "./next_step.ts";

/** A score of checks is a share: of the cases that pass, or of the checks. */
export const CHECKS_SCALE: Unit = { range: [0, 1], lowerIsBetter: false };

const DROPPED: Record<DroppedPrompt["reason"], string> = {
  empty: "it is empty",
  unchanged: "it is the present prompt",
  repeated: "it was proposed before",
  quotes_case: "it quotes case",
  quotes_answer_key: "it holds the answer key of case",
};

const BARS: Record<Bar["cause"], string> = {
  blocking_event: "has the blocking event",
  broken_check: "breaks the check",
  unchecked_event: "was not checked for the blocking event",
  unmeasured_check: "has no result for the check",
};

const OUTCOMES: Record<PromptRow["outcome"], CellView> = {
  winner: "winner",
  outscored: "runner-up",
  no_better: "no better",
  barred: { text: "barred", tone: "bad" },
  unmeasured: { text: "too many gaps", tone: "open" },
};

/** A round of proposing prompts in words. */
export function wordDraftedPrompts(result: DraftResult, prompts: DraftedPrompts): Wording {
  const { bill, file, settings: { model }, denominators: { cases, heldOut } } = result;
  const { candidate, graded, losses, seenCases, added, waiting, dropped, next } = prompts;
  const nothingToLearn = graded === 0
    ? `No answer of ${candidate} could be graded, so no prompt was proposed.`
    : `${candidate} lost none of the ${count(graded, "case")} set aside for drafting, so no ` +
      "prompt was proposed.";
  return {
    title: "Draft",
    subject: `Prompts for ${candidate} by ${model}`,
    headline: added.length > 0
      ? `${model} proposed ${count(added.length, "prompt")} for ${candidate}, not yet measured.`
      : losses === 0 && !bill.stopped
      ? nothingToLearn
      : `There is no new prompt for ${candidate}.`,
    tone: bill.stopped || waiting.length === 0 ? "open" : "plain",
    findings: sentences(
      ...stopSentences(bill),
      seenCases.length > 0 &&
        `${candidate} lost ${integer(losses)} of the ${count(cases, "case")} set aside for ` +
          `drafting, and the drafter saw ${integer(seenCases.length)} of those.`,
      file &&
        `Screening will try ${series(waiting)} on ` +
          `${count(prompts.measuringCases, "other case")}. Their text is in ` +
          `${shortPath(file)}. Your prompt is unchanged.`,
      ...dropped.map(({ reason, case: id }) =>
        `Dropped a proposal: ${sentences(DROPPED[reason], id).join(" ")}.`
      ),
      added.length === 0 && dropped.length > 0 &&
        "The same losses give the same proposals. For more, raise draft.prompts in the run file.",
      spendSentence(bill),
      retrySentence(bill),
    ),
    commands: file && next ? [nextStep(...next)] : [],
    tables: [],
    notes: holdoutNote(heldOut),
    method: [],
  };
}

/** A screening's words, led by what became of the proposed prompts. */
export function withPrompts(
  screening: Wording,
  result: ScreenResult,
  prompts: readonly PromptScreening[],
): Wording {
  const rows = prompts.flatMap((one) => one.rows);
  const [first, ...others] = prompts.toSorted((a, b) => Number(!a.winner) - Number(!b.winner));
  const winner = first.rows.find(({ outcome }) => outcome === "winner");
  const isNoisy = !winner && first.trials === 1 &&
    rows.some(({ bars }) => bars.some(({ cause }) => cause === "broken_check"));
  const applying = prompts.flatMap(({ patch }) =>
    patch?.folder ? applyCommand(patch.file, patch.folder) : []
  );
  const scoreOf = (name: string): string =>
    score(result.rows.find(({ system }) => system === name)?.quality ?? null, CHECKS_SCALE);
  return {
    ...screening,
    headline: promptHeadline(first, result),
    tone: !winner ? "bad" : winner.isGainShown && result.best !== null ? "good" : "open",
    findings: sentences(
      ...others.map((one) => promptHeadline(one, result)),
      ...prompts.flatMap(({ candidate, patch, unchangedEvents }) => [
        `Unchanged, ${candidate} has a score of ${scoreOf(candidate)}` +
        (unchangedEvents > 0 ? ` and ${count(unchangedEvents, "blocking event")}.` : "."),
        patch &&
        `The change is in ${shortPath(patch.file)}, and has not been applied. Read it first.`,
      ]),
      ...rows.filter(({ bars }) => bars.length > 0).map(({ system, bars }) =>
        `${system} is barred: it ${series(bars.map(barWords))}.`
      ),
      isNoisy &&
        "With one trial a case, any lost case breaks a check. If answers vary by chance, raise " +
          "trials in the run file.",
      screening.headline,
      ...screening.findings,
    ),
    commands: applying.length > 0 ? applying : screening.commands,
    tables: [
      ...tableView("Proposed prompts against the unchanged one", rows, {
        "Prompt": ({ system }) => system,
        "Score": ({ system }) => scoreOf(system),
        "Fixed": ({ fixed }) => integer(fixed),
        "Lost": ({ lost }) => integer(lost),
        "Bounds": (row) => differenceRange(row, CHECKS_SCALE),
        "Outcome": ({ outcome }) => OUTCOMES[outcome],
      }),
      ...screening.tables,
    ],
    notes: sentences(
      `The bounds hold with ${confidence(PROMPT_ALPHA)}, allowing for ` +
        `${count(rows.length, "proposal")}.`,
      ...screening.notes,
    ),
  };
}

function promptHeadline({ candidate, rows }: PromptScreening, result: ScreenResult): string {
  const cases = `${count(result.denominators.cases, "case")} that the drafter did not see`;
  const winner = rows.find(({ outcome }) => outcome === "winner");
  if (!winner) {
    const what = rows.some(({ outcome }) => outcome === "barred") ? "safely beats" : "beats";
    return `No proposal ${what} the prompt of ${candidate} on ${cases}, so there is no patch.`;
  }
  const lead = difference(winner.difference, CHECKS_SCALE);
  if (winner.isGainShown) {
    return `${winner.system} is shown to beat the prompt of ${candidate}: ${lead} on ${cases}.`;
  }
  const edge = winner.difference! > 0 ? lead : "the same score and no blocking event";
  return `${winner.system} came out ahead of the prompt of ${candidate} on ${cases} (${edge}), ` +
    "but that may be chance: no gain is shown.";
}

function barWords({ cause, name, cases, examples }: Bar): string {
  const where = cases === 0 ? "over all its trials" : `on ${count(cases, "case")}`;
  const such = cases > examples.length ? "such as " : "";
  return `${BARS[cause]} ${name} ${where}${cases > 0 ? ` (${such}${listOf(examples)})` : ""}`;
}

function applyCommand(file: string, folder: string): string {
  const place = shortPath(folder) === "" ? [] : ["-C", folder];
  return nextStep(...place, "apply", relative(folder, file)).replace(/^parity/, "git");
}
