import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { type Block, textBlocks } from "./blocks.ts";

/** One turn of a conversation, or the whole of a text that is none. */
export interface Passage {
  speaker?: Pick<Turn, "role" | "name">;
  blocks: Block[];
}

/** A text laid out: as turns if it is a list of messages, and otherwise as one passage. */
export function textPassages(text: string): Passage[] {
  // An object that holds messages is shown as JSON, so that its other fields are seen too.
  const turns = /^\s*\[/.test(text) ? parseTranscript(text) : null;
  if (!turns?.length) return [{ blocks: textBlocks(text) }];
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
