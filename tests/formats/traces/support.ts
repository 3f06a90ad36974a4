import { readTraces } from "../../../lib/formats/traces/read_traces.ts";
import { folder } from "../../support.ts";
import { jsonLines } from "../support.ts";

export async function conversationsIn(paths) {
  const conversations = [];
  return { ...await readTraces(paths, (each) => conversations.push(each)), conversations };
}

/** What a file of this text, or of these records as JSON Lines, is read as. */
export async function readLog(content, name = "log.jsonl") {
  const text = typeof content === "string" ? content : jsonLines(content);
  await using files = await folder({ [name]: text });
  return await conversationsIn([files.path(name)]);
}

export const conversationsOf = async (records) => (await readLog(records)).conversations;

/** Conversations, calls, tool calls, input tokens and output tokens. NaN is unknown. */
export function totals(conversations) {
  const calls = conversations.flatMap(({ calls }) => calls);
  const tokens = (kind) => calls.reduce((sum, { usage }) => sum + (usage[kind] ?? NaN), 0);
  const toolCalls = conversations.reduce((sum, { toolCalls }) => sum + toolCalls, 0);
  return [
    conversations.length,
    calls.length,
    toolCalls,
    tokens("inputTokens"),
    tokens("outputTokens"),
  ];
}

export const system = (content) => ({ role: "system", content });
export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
export const result = (id, content) => ({ role: "tool", content, tool_call_id: id });
export const calling = (...calls) => ({
  role: "assistant",
  content: "",
  tool_calls: calls.map(([id, name, args = {}]) => (
    { id, type: "function", function: { name, arguments: JSON.stringify(args) } }
  )),
});

export const said = ({ messages }) => messages.map(({ content }) => content);
