import { sha256 } from "../../io/hash.ts";
import type { Turn } from "../../trials/transcript.ts";
import { prefixHashes } from "../../trials/turn_keys.ts";

/** What the joining of calls looks at. */
export interface Joinable {
  session?: string;
  /** Its history, and then its answer. */
  turns: readonly Turn[];
}

/**
 * The calls of each conversation, in order. A call continues another of its session (or, with no
 * session, another that has none) whose history and answer its own history starts with. Each call
 * is continued once, so two users who open alike stay two conversations. The order of the log and
 * the system prompts, which may change from call to call, do not matter.
 */
export function joinCalls<Call extends Joinable>(
  calls: readonly Call[],
  mayFollow: (earlier: Call, later: Call) => boolean = () => true,
): Call[][] {
  const hashed = calls.map((call) => {
    const inSession = (text: string): string => sha256(`${call.session}\0${text}`);
    return { call, hashes: prefixHashes(call.turns, inSession) };
  })
    .sort((a, b) => a.hashes.length - b.hashes.length);
  const conversations: Call[][] = [];
  const byEnding = new Map<string, Call[][]>();
  for (const { call, hashes } of hashed) {
    const ending = hashes.pop()!;
    let conversation: Call[] | undefined;
    while (!conversation && hashes.length > 0) {
      const waiting = byEnding.get(hashes.pop()!) ?? [];
      const at = waiting.findIndex((one) => one.every((earlier) => mayFollow(earlier, call)));
      if (at >= 0) [conversation] = waiting.splice(at, 1);
    }
    if (!conversation) conversations.push(conversation = []);
    conversation.push(call);
    if (!byEnding.has(ending)) byEnding.set(ending, []);
    byEnding.get(ending)!.push(conversation);
  }
  return conversations;
}
