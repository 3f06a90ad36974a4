import type { ChatMessage, Conversation } from "../../../formats/traces/conversation.ts";

/**
 * A tool's call, with its arguments if they are a JSON object, and its result if that was logged.
 */
export interface ToolUse {
  name: string;
  args?: Record<string, unknown>;
  result?: string;
}

/** The messages up to the assistant's last. Nothing after that has a logged answer. */
export function answeredMessages({ messages }: Conversation): ChatMessage[] {
  return messages.slice(0, messages.findLastIndex(({ role }) => role === "assistant") + 1);
}

/** Why a conversation cannot be a case; `undefined` if it can. */
export function whyLeftOut(conversation: Conversation): string | undefined {
  const messages = answeredMessages(conversation);
  // A greeting that follows only the system prompt answers nothing.
  const isAsked = messages.some(({ role }) => role === "user" || role === "tool");
  const isAnswered = isAsked && messages.length > conversation.history;
  return conversation.leftOut ?? (isAnswered ? undefined : "no answer was logged");
}

/** Each call to a tool in these messages, in order. */
export function toolUses(messages: readonly ChatMessage[]): ToolUse[] {
  const results = new Map(messages.map(({ tool_call_id, content }) => [tool_call_id, content]));
  return messages.flatMap(({ tool_calls = [] }) => tool_calls).map(({ id, function: call }) => (
    { name: call.name, args: jsonObject(call.arguments), result: results.get(id) }
  ));
}

function jsonObject(text: string): Record<string, unknown> | undefined {
  try {
    return /^\s*\{/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
