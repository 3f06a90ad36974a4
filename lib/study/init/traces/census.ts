import type { Conversation } from "../../../formats/traces/conversation.ts";
import type { TraceCounts } from "../../../results/init.ts";

/** The counts of no traces. */
export const NO_TRACES: TraceCounts = {
  conversations: 0,
  calls: 0,
  toolCalls: 0,
  inputTokens: null,
  outputTokens: null,
  callsWithoutTokens: 0,
};

/** The counts with one more conversation. */
export function withConversation(before: TraceCounts, conversation: Conversation): TraceCounts {
  const counts = { ...before };
  counts.conversations++;
  counts.calls += conversation.calls.length;
  counts.toolCalls += conversation.toolCalls;
  for (const { usage } of conversation.calls) {
    const known = (["inputTokens", "outputTokens"] as const).filter((kind) =>
      Number.isFinite(usage[kind])
    );
    for (const kind of known) counts[kind] = (counts[kind] ?? 0) + usage[kind]!;
    if (known.length < 2) counts.callsWithoutTokens++;
  }
  return counts;
}
