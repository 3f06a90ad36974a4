import type { Label } from "../../table/columns.ts";
import { normalized } from "../../trials/check/copies.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import { prefixHashes } from "../../trials/turn_keys.ts";
import { fingerprint } from "../fingerprints.ts";

/**
 * Pairs of inputs that are calls of one conversation: the later has all the messages of the
 * earlier, and goes on. System messages do not count, since they may change from call to call.
 */
export function* continuations(inputs: readonly Label[]): Generator<[number, number]> {
  const conversations = new Map<number, number[]>();
  inputs.forEach((input, i) => {
    const turns = parseTranscript(`${input}`) ?? [];
    const prefixes = prefixHashes(turns, (text) => fingerprint(normalized(text), 0));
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
