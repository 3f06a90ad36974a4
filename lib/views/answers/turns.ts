import { parseTranscript, type Turn } from "../../trials/transcript.ts";
import { type Block, parseJson, textBlocks } from "./blocks.ts";

/** One turn of a conversation, or the whole of a text that is none. */
export interface Passage {
  speaker?: Pick<Turn, "role" | "name">;
  blocks: Block[];
}

/** A text laid out: as turns if it is a list of messages, and otherwise as one passage. */
export function textPassages(text: string): Passage[] {
  const turns = parseTranscript(JSON.stringify(asTurns(text)));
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

/** Providers' messages in the shape of a transcript: content as text, and calls without wrapping. */
function asTurns(text: string): object[] {
  const messages = /^\s*\[/.test(text) ? parseJson(text) : undefined;
  const isMessage = (message: unknown): boolean => {
    const { role, content, tool_calls } = Object(message);
    return typeof role === "string" && (content !== undefined || tool_calls !== undefined);
  };
  if (!Array.isArray(messages) || !messages.every(isMessage)) return [];
  return messages.map(({ role, name, content, tool_calls }) => ({
    role,
    name: asText(name),
    content: [content].flat().map((part) => asText(part?.text ?? part)).join("\n\n"),
    tool_calls: [tool_calls ?? []].flat().map((wrapped) => {
      const call = Object(wrapped?.function?.name ? wrapped.function : wrapped);
      return {
        name: asText(call.name ?? call.function),
        arguments: asText(call.arguments ?? call),
      };
    }),
  }));
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value, null, 2);
}
