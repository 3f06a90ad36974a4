import { turnKey } from "../../trials/turn_keys.ts";
import type { PricedAttempt, Reply } from "../calls/call.ts";
import type { Case } from "../plan/cases.ts";
import { joinSteps } from "./join_steps.ts";
import { answerPositions, loggedRequest, rawRequest } from "./logged_request.ts";
import { type LoggedStep, loggedSteps, type StepSize } from "./logged_steps.ts";
import { withOwnTurns } from "./own_turns.ts";
import { toMessages } from "./to_messages.ts";

/**
 * A recorded trial of a conversation with its steps, so that checks see as much of it as of a live
 * one. Its cost, tokens and time stay as recorded. A record that lacks the steps is ungraded.
 */
export function withRecordedSteps(
  attempt: PricedAttempt,
  item: Case,
  { size, statusOf }: { size: StepSize; statusOf(reply: Reply, item: Case): Reply["status"] },
): PricedAttempt {
  if (attempt.failure) return attempt;
  const whole = attempt.reply!;
  const steps = loggedRequest(item.input)
    ? isTheLog(whole, item) ? loggedSteps(item, size) : undefined
    : scriptedSteps(whole, item);
  if (!steps?.length) {
    const summary = "its record does not hold each step of this conversation";
    const failure = { status: "ungraded", message: summary, summary } as const;
    return { ...attempt, failure: { ...failure, canRetry: false, isFree: false } };
  }
  const { status, transcript, ownTurns, toolsCalled, steps: taken } = joinSteps(
    steps.map(({ item: step, after }) => {
      const reply = withOwnTurns(step.logged, step.input);
      reply.status = statusOf(reply, step);
      return { item: step, attempt: { at: "", cost: null, reply }, after };
    }),
  ).reply!;
  const reply = { ...whole, transcript, ownTurns, toolsCalled, steps: taken };
  reply.text = taken!.at(-1)!.reply.text;
  if (reply.status === "ok") reply.status = status;
  return { ...attempt, reply };
}

/** The answers of another system than production must not be graded as production's. */
function isTheLog({ transcript, text }: Reply, item: Case): boolean {
  const steps = loggedSteps(item, "message")!.map((step) => step.item.logged);
  const logged = steps.flatMap(({ ownTurns }) => ownTurns!);
  const endings = [logged.at(-1)?.content, steps.at(-1)?.text];
  if (!transcript) return endings.some((ending) => ending?.trim() === text.trim());
  const own = transcript.filter(({ role }) => role === "assistant").slice(-logged.length);
  return `${own.map(turnKey)}` === `${logged.map(turnKey)}`;
}

/** The recorded talk, cut at the user's turns. It has no logged answers to be compared with. */
function scriptedSteps({ transcript, text }: Reply, item: Case): LoggedStep[] | undefined {
  if (!transcript) return undefined;
  const end = transcript.findLastIndex(({ role }) => role !== "user") + 1;
  const said = transcript.slice(0, end);
  if (said.at(-1)?.role !== "assistant") said.push({ role: "assistant", content: text });
  const answered = answerPositions(rawRequest(item.input)?.messages ?? []).length;
  const history = answerPositions(said)[answered] ?? said.length;
  const input = JSON.stringify({ messages: toMessages(said), history });
  const steps = loggedSteps({ ...item, input }, "turn");
  if (!steps || steps.length <= (item.turns?.length ?? 0)) return undefined;
  return steps.map(({ item: step, after }) => (
    { item: { ...step, fields: { ...item.fields, input: step.input } }, after }
  ));
}
