/** What a system itself did in a trial, as checks, graders and judges are given it. */

import { isDeepStrictEqual } from "node:util";
import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { turnsAfter, turnsText } from "../../trials/turns_text.ts";
import type { Reply, Step } from "../calls/call.ts";
import type { Case } from "../plan/cases.ts";
import { parsedJson } from "../plan/json_text.ts";
import type { ToolCall } from "../plan/run_file_type.ts";

/** The steps of a conversation. Any other trial is one step. */
export function trialSteps(item: Case, reply: Reply): Step[] {
  return reply.steps ?? [{ item, reply }];
}

/** The calls in these turns. Arguments that are not JSON stay text. */
export function callsIn(turns: readonly Turn[]): ToolCall[] {
  return turns.flatMap(({ tool_calls = [] }) => tool_calls)
    .map((call) => ({ name: call.name, arguments: parsedJson(call.arguments) ?? call.arguments }));
}

/** The calls that a text stands for, where calling tools is the answer. */
export function callsInText(text: string): ToolCall[] | undefined {
  const calls = text.startsWith('{"tool_calls":') && Object(parsedJson(text)).tool_calls;
  return Array.isArray(calls) ? calls.map((call) => Object(call)) : undefined;
}

/**
 * The calls that a step is seen to make. One that only `tools_called` tells of has no arguments.
 */
export function ownCalls(step: Step): ToolCall[] {
  const calls = callsIn(ownTurns(step));
  const others = step.reply.toolsCalled?.filter((tool) => !calls.some(({ name }) => name === tool));
  return [...calls, ...(others ?? []).map((name) => ({ name }))];
}

/** Whether those are all its calls. A reply that broke off may have been making another. */
export function reportsCalls({ reply }: Step): boolean {
  return (reply.ownTurns ?? reply.toolsCalled) !== undefined;
}

/** Whether two steps give the same answer: the same words, after the same calls. */
export function isSameAnswer(a: Step, b: Step): boolean {
  return a.reply.text.trim() === b.reply.text.trim() && isDeepStrictEqual(ownCalls(a), ownCalls(b));
}

/** Whether a step made calls that its text does not show. */
export function hasUnseenCalls(step: Step): boolean {
  return ownCalls(step).length > (callsInText(step.reply.text)?.length ?? 0);
}

/** A step's calls, their results and its answer, as text to read. */
export function conductText(step: Step): string {
  const { text } = step.reply;
  const turns = ownTurns(step);
  const named = ownCalls(step).filter((call) => !("arguments" in call))
    .map(({ name }) => ({ name, arguments: "(arguments not reported)" }));
  const last = turns.at(-1);
  const showsAnswer = last?.role === "assistant" && last.content.trim() === text.trim() ||
    (last && callsInText(text));
  const shown = turnsText([
    ...named.length > 0 ? [{ role: "assistant", content: "", tool_calls: named } as const] : [],
    ...turns,
    ...showsAnswer ? [] : [{ role: "assistant", content: text } as const],
  ]);
  return reportsCalls(step) ? shown : `(tool calls not reported)\n${shown}`;
}

/** A reply that lacks `ownTurns` may still show some of its calls in its transcript. */
function ownTurns({ item, reply }: Step): Turn[] {
  return reply.ownTurns ?? turnsAfter(reply.transcript ?? [], parseTranscript(item.input) ?? []);
}
