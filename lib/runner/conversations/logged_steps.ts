import { calledTools, toTurns, type Turn } from "../../trials/transcript.ts";
import type { Reply } from "../calls/call.ts";
import type { Case } from "../plan/cases.ts";
import { toolCallsText } from "../plan/chat.ts";
import { parsedJson } from "../plan/json_text.ts";
import { loggedFixtures, mergedFixtures } from "../systems/fixtures.ts";
import { answerPositions, loggedRequest } from "./logged_request.ts";

/** What one step is: a message of the assistant, or all that it did for one turn of the user. */
export type StepSize = "message" | "turn";

/** A step of a logged conversation. */
export interface LoggedStep {
  /** Its `input` is the logged history, and `logged` what production said next. */
  item: Case & { logged: Reply };
  /** What the user or the tools said between this step and the next. */
  after: Turn[];
}

/** A logged conversation as cases of one step each. None holds a message from later in the log. */
export function loggedSteps(item: Case, size: StepSize): LoggedStep[] | undefined {
  const whole = loggedRequest(item.input);
  if (!whole) return undefined;
  const { history, ...request } = whole;
  const { messages } = request;
  const turnsOf = (from: number, to?: number): Turn[] =>
    toTurns(messages.slice(from, to).map((message) => ({ role: "user", ...message }))) ?? [];
  const answers = answerPositions(messages, Number(history ?? 0));
  const starts = answers.filter((at, i) =>
    size === "message" || i === 0 || turnsOf(answers[i - 1], at).some(({ role }) => role === "user")
  );
  const fixtures = size === "turn" ? item.fixtures ?? loggedFixtures(messages) : undefined;
  return starts.map((at, i) => {
    const turns = turnsOf(at, starts[i + 1]);
    const ownRoles = size === "message" ? ["assistant"] : ["assistant", "tool"];
    const end = turns.findIndex(({ role }) => !ownRoles.includes(role));
    const own = end < 0 ? turns : turns.slice(0, end);
    const call = item.logged && item.calls?.[answers.indexOf(at)];
    const input = call?.input ?? JSON.stringify({ ...request, messages: messages.slice(0, at) });
    const logged: Reply = {
      status: (size === "message" && call?.reply?.status) || "ok",
      text: lastAnswer(own),
      ownTurns: own,
      toolsCalled: calledTools(own),
    };
    return {
      item: {
        ...item,
        input,
        fields: { ...item.fields, input, logged: logged.text },
        // A tool may give another result to the same arguments later on, so this turn's come first.
        fixtures: fixtures &&
          mergedFixtures(loggedFixtures(messages.slice(at, starts[i + 1])), fixtures),
        logged,
        calls: undefined,
        journalId: call?.journalId,
        endsAtToolCall: size === "message",
      },
      after: turns.slice(own.length),
    };
  });
}

/** The assistant's last messages in a row, in the form that a replay gives an answer. */
function lastAnswer(turns: readonly Turn[]): string {
  const end = turns.findLastIndex(({ role }) => role === "assistant") + 1;
  const start = turns.slice(0, end).findLastIndex(({ role }) => role !== "assistant") + 1;
  const answer = turns.slice(start, end);
  const calls = answer.flatMap(({ tool_calls = [] }) => tool_calls)
    .map((call) => ({ toolName: call.name, input: parsedJson(call.arguments) ?? {} }));
  return calls.length > 0 ? toolCallsText(calls) : answer.map(({ content }) => content).join("\n");
}
