import type { ChatMessage } from "../../formats/traces/conversation.ts";
import type { Turn } from "../../trials/transcript.ts";

/**
 * Turns as messages that can be sent. Each result gets the id of the first open call of its tool.
 * Providers refuse a call with no result and a result with no call, so `onlyPaired` drops those.
 */
export function toMessages(
  turns: readonly Turn[],
  { onlyPaired = false, firstId = 0 }: { onlyPaired?: boolean; firstId?: number } = {},
): ChatMessage[] {
  const open: NonNullable<ChatMessage["tool_calls"]> = [];
  let next = firstId;
  const messages = turns.map(({ role, content, tool_calls, name }): ChatMessage => {
    if (role === "tool") {
      const at = open.findIndex((call) => name === undefined || call.function.name === name);
      return { role, content, tool_call_id: at < 0 ? undefined : open.splice(at, 1)[0].id };
    }
    // Mistral takes only ids of nine letters and digits.
    const calls = tool_calls?.map((call) => (
      { id: `call${`${next++}`.padStart(5, "0")}`, type: "function", function: call } as const
    ));
    open.push(...calls ?? []);
    return { role, content, tool_calls: calls };
  });
  if (!onlyPaired) return messages;
  return messages.flatMap((message) => {
    if (message.role === "tool") return message.tool_call_id ? [message] : [];
    const calls = message.tool_calls?.filter((call) => !open.includes(call));
    if (calls?.length) return [{ ...message, tool_calls: calls }];
    return message.content === "" ? [] : [{ ...message, tool_calls: undefined }];
  });
}
