import type { Label } from "../../table/columns.ts";
import { normalized } from "../../trials/check/copies.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import { fingerprint } from "../fingerprints.ts";

/**
 * Pairs of inputs that are calls of one conversation: the later has all the messages of the
 * earlier, and goes on. System messages do not count, since they may change from call to call.
 */
export function* continuations(inputs: readonly Label[]): Generator<[number, number]> {
  const conversations = new Map<number, number[]>();
  inputs.forEach((input, i) => {
    const prefixes = prefixHashes(`${input}`);
    if (prefixes.length > 0) conversations.set(i, prefixes);
  });
  const endingIn = Map.groupBy(conversations.keys(), (i) => conversations.get(i)!.at(-1)!);
  for (const [later, prefixes] of conversations) {
    for (const prefix of prefixes.slice(0, -1)) {
      const calls = endingIn.get(prefix) ?? [];
      for (const earlier of calls) yield [earlier, later];
      // They are linked now, so the first stands for them all.
      calls.splice(1);
    }
  }
}

/** For each message, a hash of the conversation up to it. */
function prefixHashes(input: string): number[] {
  let hash = 0;
  return (parseTranscript(input) ?? []).filter(({ role }) => role !== "system").map((turn) =>
    hash = fingerprint(`${hash} ${turn.role} ${normalized(turn.content)}`, 0)
  );
}
