/** When two messages are the same, and when one conversation goes on from another. */

import { byText } from "../core/order.ts";
import type { Turn } from "./transcript.ts";

/** What a turn says. Ids and the spelling of JSON may change when it is sent back as history. */
export function turnKey({ role, content, tool_calls = [] }: Turn): string {
  const calls = tool_calls.map((call) => call.name + inOneSpelling(call.arguments));
  return `${role}\0${content.trim()}\0${calls.join("\0")}`;
}

/** The turns without the system prompts, which may change from call to call. */
export function withoutPrompts(turns: readonly Turn[]): Turn[] {
  return turns.filter(({ role }) => role !== "system");
}

/** For each turn, a hash of the conversation up to it. A later call repeats an earlier one's. */
export function prefixHashes<Hash>(turns: readonly Turn[], hash: (text: string) => Hash): Hash[] {
  let latest: Hash | undefined;
  return withoutPrompts(turns).map((turn) => latest = hash(`${latest}\0${turnKey(turn)}`));
}

/** Canonical JSON would refuse half a character, in which text that was cut short may end. */
function inOneSpelling(json: string): string {
  const sorted = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => byText(a, b)))
      : value;
  try {
    return JSON.stringify(JSON.parse(json), sorted);
  } catch {
    return json;
  }
}
