import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { type Block, textBlocks } from "./blocks.ts";

/** One turn of a conversation, or the whole of a text that is none. */
export interface Passage {
  speaker?: Pick<Turn, "role" | "name">;
  blocks: Block[];
}

/**
 * A text laid out: as turns if it is a list of messages or a request that holds one, and otherwise
 * as one passage. A request's other fields follow its turns.
 */
export function textPassages(text: string): Passage[] {
  const turns = parseTranscript(text);
  if (!turns?.length) return [{ blocks: textBlocks(text) }];
  const value = JSON.parse(text);
  const { messages: _, system: __, ...others } = Array.isArray(value) ? {} : value;
  const rest = Object.keys(others).length > 0
    ? [{ blocks: textBlocks(JSON.stringify(others)) }]
    : [];
  return [...turnPassages(turns), ...rest];
}

/** What a text asks: of a conversation, the user's first message. */
export function openingText(text: string): string {
  return parseTranscript(text)?.find(({ role }) => role === "user")?.content ?? text;
}

function turnPassages(turns: readonly Turn[]): Passage[] {
  return turns.map(({ role, name, content, tool_calls = [] }) => ({
    speaker: { role, name },
    blocks: [
      ...textBlocks(content),
      ...tool_calls.map((call) => ({
        text: textBlocks(call.arguments).map(({ text }) => text).join("\n"),
        isCode: true,
        label: `Calls ${call.name}`,
      })),
    ],
  }));
}
