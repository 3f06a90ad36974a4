import { isLoss } from "../../analysis/compare/non_inferiority.ts";
import { parseTranscript, transcriptCell, type Turn } from "../../trials/transcript.ts";
import type { Redactor } from "../calls/secrets.ts";
import type { Session } from "../calls/session.ts";
import type { Grading } from "../grading/grading.ts";
import type { Case } from "../plan/cases.ts";
import { runTrial, type Trial } from "../run/trial.ts";
import type { System } from "../systems/system.ts";

/** The drafter sees this many losses, and this many characters of each text in them. */
const MOST_SHOWN = 8;
const LONGEST_TEXT = 4000;

/** Both systems on one case. The incumbent is absent if it is the candidate, or has no record. */
export interface Answers {
  candidate: Trial;
  incumbent?: Trial;
}

/** Each system's first trial of each case. The journal has those that `run` or `screen` made. */
export async function answerCases(
  session: Session,
  cases: readonly Case[],
  { candidate, incumbent, grading }: { candidate: System; incumbent: System; grading: Grading },
): Promise<Answers[]> {
  const answers: Answers[] = [];
  await session.each(cases, async (item, i) => {
    const answer = (system: System): Promise<Trial | undefined> =>
      runTrial(session.caller, { system, item, trial: 1 }, grading);
    answers[i] = {
      candidate: (await answer(candidate))!,
      incumbent: incumbent === candidate ? undefined : await answer(incumbent),
    };
  });
  return answers.filter(Boolean);
}

/** Whether the candidate has a blocking event, or scores under the incumbent (if unknown, 1). */
export function isLost({ candidate, incumbent }: Answers): boolean {
  const difference = (candidate.grade?.score ?? NaN) - (incumbent?.grade?.score ?? 1);
  return blockingEvents(candidate).length > 0 || isLoss(difference);
}

/** The losses to show: each way of failing takes its turn, so that a rare one is among them. */
export function pickLosses(losses: readonly Answers[]): Answers[] {
  const kinds = Map.groupBy(
    losses,
    ({ candidate }) => JSON.stringify([failedChecks(candidate), blockingEvents(candidate)]),
  );
  return [...kinds.values()]
    .flatMap((ofKind) => ofKind.map((loss, turn) => ({ loss, turn })))
    .sort((a, b) => a.turn - b.turn).slice(0, MOST_SHOWN).map(({ loss }) => loss);
}

/** A loss as the drafter reads it, with secrets hidden. */
export function describeLoss({ candidate, incumbent }: Answers, redact: Redactor): object {
  const cut = (text?: string): string | undefined => text && ends(redact.suspected(text));
  const said = (turns: readonly Turn[]): string =>
    ends(JSON.stringify(redact.suspected(turns.filter(({ role }) => role !== "system"))));
  const describe = (trial: Trial): object => {
    const { text, transcript } = trial.attempts.at(-1)!.reply!;
    const reasons = failedChecks(trial)
      .map((name) => [name, cut(trial.grade!.reasons.get(name)) ?? ""]);
    return {
      transcript: transcriptCell(transcript) && said(transcript!),
      answer: cut(text),
      failed_checks: Object.fromEntries(reasons),
      blocking_events: blockingEvents(trial),
    };
  };
  const { input, fields } = candidate.item;
  const conversation = parseTranscript(input);
  return {
    request: conversation ? said(conversation) : cut(input),
    right_answer: cut(fields.expected),
    this_system: describe(candidate),
    other_system: incumbent?.grade && describe(incumbent),
  };
}

/** The start and the end of a long text: a conversation often goes wrong late. */
function ends(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  return `${text.slice(0, LONGEST_TEXT / 2)} […] ${text.slice(-LONGEST_TEXT / 2)}`.toWellFormed();
}

function failedChecks({ grade }: Trial): string[] {
  return Object.entries(grade?.passes ?? {}).flatMap(([name, pass]) => pass ? [] : name);
}

function blockingEvents({ grade }: Trial): string[] {
  return Object.entries(grade?.events ?? {}).flatMap(([name, events]) => events ? name : []);
}
