import { calledTools, parseTranscript, type Turn } from "../../trials/transcript.ts";
import { turnKey, withoutPrompts } from "../../trials/turn_keys.ts";
import type { Reply } from "../calls/call.ts";

/**
 * A reply of an application or a record, with its own turns told from those of its input. Without
 * a transcript, or a list of tools that is empty, nobody knows which tools it called, and no
 * transcript is made up that would seem to show none.
 */
export function withOwnTurns(reply: Reply, input: string): Reply {
  const given = parseTranscript(input);
  if (!reply.transcript) {
    if (!reply.ownTurns && reply.toolsCalled?.length !== 0) return reply;
    const { ownTurns = [{ role: "assistant", content: reply.text }] } = reply;
    const asked: Turn[] = given ?? [{ role: "user", content: input }];
    return { ...reply, ownTurns, transcript: [...asked, ...ownTurns] };
  }
  const said = withoutPrompts(reply.transcript);
  const repeated = repeatedTurns(said, withoutPrompts(given ?? []));
  const own = said.slice(repeated).filter(({ role }) => role !== "user");
  const tools = calledTools(own);
  const isWhole = (reply.toolsCalled ?? []).every((tool) => tools.includes(tool));
  return {
    ...reply,
    transcript: given && repeated === 0 ? [...given, ...said] : reply.transcript,
    ownTurns: isWhole ? own : undefined,
    toolsCalled: isWhole ? tools : reply.toolsCalled,
  };
}

/** What a reply adds to a conversation: its own turns, ending in its answer. */
export function addedTurns({ ownTurns = [], text }: Reply): Turn[] {
  const last = ownTurns.at(-1);
  const asksForTool = last?.tool_calls && text.startsWith('{"tool_calls":');
  if (asksForTool || (last?.role === "assistant" && last.content === text)) return ownTurns;
  return [...ownTurns, { role: "assistant", content: text }];
}

/**
 * How many turns at the start of a transcript repeat its input. An application may drop some of
 * those and reword the user's and the tools', so only the assistant's are compared.
 */
function repeatedTurns(said: readonly Turn[], given: readonly Turn[]): number {
  const key = (turn: Turn): string =>
    turnKey(turn.role === "assistant" && !turn.tool_calls ? turn : { ...turn, content: "" });
  const keys = given.map(key);
  let repeated = 0;
  let next = 0;
  for (const [i, turn] of said.entries()) {
    next = keys.indexOf(key(turn), next) + 1;
    if (next === 0) break;
    if (key(turn) === keys.at(-1)) repeated = i + 1;
  }
  return repeated;
}
