import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { turnsText } from "../../trials/turns_text.ts";
import type { Step } from "../calls/call.ts";
import { conductText, hasUnseenCalls, isSameAnswer, trialSteps } from "../grading/conduct.ts";
import type { Trial } from "../run/trial.ts";

const CALLS_NOTE = "Each answer is shown with the tool calls that were made for it, and their " +
  "results. What was done is part of an answer, and only a call shows that something was done.";
const STEPS_NOTE = "Each answer is a conversation in steps, and each step starts with what it " +
  "responds to. Judge all the steps.";
/** What a reader must know of answers to a logged conversation. */
export const REPLAY_NOTE =
  "The request is a logged conversation, and each step was answered from that " +
  "log up to its place. The log is context, not the right answer: agreeing with it earns nothing.";

/** Two trials as judges and reviewers read them. */
export interface ShownPair {
  request: string;
  /** `undefined` for a trial that has no reply. */
  answers: (string | undefined)[];
  /** What judges must be told of the layout. */
  notes: string[];
}

/** Both are laid out alike: as bare text, unless either has tool calls or several steps. */
export function showPair(...trials: [Trial, Trial]): ShownPair {
  const sides = trials.map(lastSteps);
  const hasSteps = sides.some(({ length }) => length > 1);
  const hasCalls = sides.flat().some(hasUnseenCalls);
  const replayed = sides[0].findLast(({ item }) => item.fields.logged !== undefined);
  const stepText = (step: Step, i: number): string =>
    hasSteps
      ? `Step ${i + 1}\n${turnsText(newTurns(step))}\n${conductText(step)}`
      : hasCalls
      ? conductText(step)
      : step.reply.text;
  return {
    // A logged conversation ends in production's answer, which its last step was not shown.
    request: (replayed ?? trials[0]).item.input,
    answers: sides.map((steps) => steps.length > 0 ? steps.map(stepText).join("\n\n") : undefined),
    notes: [
      ...hasCalls ? [CALLS_NOTE] : [],
      ...hasSteps ? [STEPS_NOTE] : [],
      ...hasSteps && replayed ? [REPLAY_NOTE] : [],
    ],
  };
}

/** Whether two trials give the same words and make the same calls at every step. */
export function areIdentical(...trials: [Trial, Trial]): boolean {
  const [a, b] = trials.map(lastSteps);
  return a.length === b.length && a.every((step, i) => isSameAnswer(step, b[i]));
}

function lastSteps({ item, attempts }: Trial): Step[] {
  const { reply } = attempts.at(-1)!;
  return reply ? trialSteps(item, reply) : [];
}

/** What a step responds to: the turns of its history since the assistant's last. */
function newTurns({ item: { input } }: Step): Turn[] {
  const history = parseTranscript(input) ?? [{ role: "user", content: input }];
  return history.slice(history.findLastIndex(({ role }) => role === "assistant") + 1);
}
