import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { turnKey } from "../../trials/turn_keys.ts";
import { addedUp, type PricedAttempt, type Reply, type Step } from "../calls/call.ts";
import type { Case } from "../plan/cases.ts";
import { addedTurns } from "./own_turns.ts";

/** A step with the attempt that counts, and what the user or the logged tools said next. */
export interface TakenStep {
  item: Case;
  attempt: PricedAttempt;
  after: Turn[];
}

/** The steps as one attempt. Its answer is the last step's, and its status the first bad one. */
export function joinSteps(taken: readonly TakenStep[]): PricedAttempt {
  const total = addedUp(taken.map(({ attempt }) => attempt));
  const steps = taken.flatMap(({ item, attempt: { reply } }): Step[] =>
    reply ? [{ item, reply }] : []
  );
  if (steps.length === 0) return total;
  const replies = steps.map(({ reply }) => reply);
  const ofAll = <T>(list: (reply: Reply) => T[] | undefined): T[] | undefined =>
    replies.every(list) ? replies.flatMap((reply) => list(reply)!) : undefined;
  const events: Record<string, number> = {};
  for (const [gate, count] of replies.flatMap((reply) => Object.entries(reply.events ?? {}))) {
    events[gate] = (events[gate] ?? 0) + count;
  }
  return {
    ...total,
    reply: {
      ...replies.at(-1)!,
      usage: total.reply?.usage,
      costUsd: total.reply?.costUsd,
      status: replies.find(({ status }) => status !== "ok")?.status ?? "ok",
      transcript: wholeTranscript(taken),
      ownTurns: ofAll(({ ownTurns }) => ownTurns),
      toolsCalled: ofAll(({ toolsCalled }) => toolsCalled),
      steps,
      events,
      notes: replies.flatMap(({ notes = [] }) => notes),
      isAssumed: replies.find(({ isAssumed }) => isAssumed)?.isAssumed,
    },
  };
}

/**
 * After the history, every assistant turn is the system's own. Where a replay goes on from other
 * words than those, a system turn quotes them.
 */
function wholeTranscript(taken: readonly TakenStep[]): Turn[] {
  const [{ item, attempt }] = taken;
  const { transcript, ownTurns = [] } = attempt.reply!;
  // The system's own account has the prompt that it was given.
  const history = transcript && ownTurns.length > 0
    ? transcript.slice(0, transcript.indexOf(ownTurns[0]))
    : parseTranscript(item.input) ?? [];
  const hasContext = history.some(({ role }) => role === "assistant");
  return [
    ...history,
    ...hasContext ? [remark("The history ends here, and the system's own turns begin.")] : [],
    ...taken.flatMap(({ item: { logged }, attempt: { reply }, after }, i) => {
      const own = reply ? addedTurns(reply) : [];
      const instead = logged?.ownTurns ?? own;
      const isSame = `${own.map(turnKey)}` === `${instead.map(turnKey)}`;
      if (isSame || i === taken.length - 1) return [...own, ...after];
      const quoted = `The replay goes on from the log, where production said:\n${spoken(instead)}`;
      return [...own, remark(quoted), ...after];
    }),
  ];
}

function remark(text: string): Turn {
  return { role: "system", content: `[${text}]` };
}

function spoken(turns: readonly Turn[]): string {
  return turns.filter(({ role }) => role === "assistant")
    .flatMap(({ content, tool_calls = [] }) => [
      content,
      ...tool_calls.map((call) => `${call.name}(${call.arguments})`),
    ]).filter(Boolean).join("\n");
}
