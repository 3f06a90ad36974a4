import type { Conversation } from "../../../formats/traces/conversation.ts";

const ESCALATING_TOOL = /escalat|human|live_?agent/i;
const OFFER_OF_HELP = /\b(anything|something) (else|more)\b/i;
/** How a simulated user says that it is done. */
const STOP = "###STOP###";

/**
 * The oddities that a conversation shows by itself, with no need to know the rest of the traffic.
 */
export const ODDITIES = {
  error: ({ hasError }: Conversation): boolean => hasError,
  escalated: (conversation: Conversation): boolean =>
    isLabelled(conversation, "escalated") ||
    toolNames(conversation).some((name) => ESCALATING_TOOL.test(name)),
  abandoned: (conversation: Conversation): boolean =>
    isLabelled(conversation, "abandoned") || endsUnanswered(conversation),
  badly_rated: ({ ratings }: Conversation): boolean => ratings.some((rating) => rating < 0.5),
};

/** The application's name for the request, in one spelling. */
export function requestType({ labels }: Conversation): string | undefined {
  return labels.request_type?.trim().toLowerCase().replace(/\s+/g, "_") || undefined;
}

/** What a request is rare or common among: its type, and the tools that it took. */
export function requestKind(conversation: Conversation): string {
  return [requestType(conversation), ...new Set(toolNames(conversation).sort())].join(" ");
}

function toolNames({ messages }: Conversation): string[] {
  return messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
}

/** As in `escalated: true` or `outcome: escalated`. */
function isLabelled({ labels }: Conversation, word: string): boolean {
  return /^(true|yes|1)$/i.test(labels[word] ?? "") ||
    Object.values(labels).some((value) => value.toLowerCase() === word);
}

function endsUnanswered({ messages }: Conversation): boolean {
  const { role, content } = messages.at(-1)!;
  if (role === "user") return !content.includes(STOP);
  return role === "assistant" && /[?？]$/.test(content.trimEnd()) && !OFFER_OF_HELP.test(content);
}
