import { orNull } from "../../../core/result.ts";
import type { ChatMessage, LoggedCall } from "../../../formats/traces/conversation.ts";
import { callCost, type Prices } from "../../../models/price.ts";
import { totalUsage, usageCells } from "../../../models/usage.ts";
import { sum } from "../../../stats/descriptive.ts";
import { toolsCalledCell, toTurns, transcriptCell } from "../../../trials/transcript.ts";
import type { TraceCase } from "./case_rows.ts";
import { answeredMessages, toolUses } from "./steps.ts";

/** A row of logged.csv. What is unknown is `undefined` or `null`. */
export interface LoggedAnswer {
  case_id: string;
  cost_usd: number | null;
  model_used: string | undefined;
  [column: string]: unknown;
}

/**
 * What production answered. Its cost, tokens and time are those of the calls that a replay makes
 * again: a candidate gets a tool's or a sub-agent's result for nothing, so counting theirs would
 * show a saving that is not there.
 */
export function loggedAnswer({ id, conversation }: TraceCase, prices: Prices): LoggedAnswer {
  const messages = answeredMessages(conversation);
  const calls = conversation.calls.filter(({ isMain }) => isMain);
  const total = (amount: (call: LoggedCall) => number | null | undefined): number | null =>
    calls.length === 0 ? null : orNull(sum(calls.map((call) => amount(call) ?? NaN)));
  const cost = total((call) => call.isCountedLater ? 0 : costOf(call, prices));
  const tools = toolUses(messages.slice(conversation.history)).map(({ name }) => name);
  return {
    case_id: id,
    status: "ok",
    tools_called: toolsCalledCell(tools),
    cost_usd: cost && Number(cost.toPrecision(12)),
    latency_ms: total(({ latencyMs }) => latencyMs),
    timestamp: conversation.startedAt,
    model_used: [...new Set(calls.flatMap(({ model }) => model ?? []))].join(" + ") || undefined,
    ...usageCells(totalUsage(calls.map(({ usage }) => usage))),
    output: answerText(messages.at(-1)!),
    transcript: transcriptCell(toTurns(messages)),
  };
}

/** A tracer that has no price for a model logs 0, so 0 says nothing. */
function costOf({ costUsd, model, usage }: LoggedCall, prices: Prices): number | null {
  return costUsd || usage.billedUsd ||
    (model === undefined ? null : callCost(prices, model, usage));
}

/** In the form that a replay gives it. */
function answerText(message: ChatMessage): string {
  const tool_calls = toolUses([message]).map(({ name, args = {} }) => ({ name, arguments: args }));
  return tool_calls.length > 0 ? JSON.stringify({ tool_calls }) : message.content;
}
