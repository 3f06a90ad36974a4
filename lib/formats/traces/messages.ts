/** Messages and tool definitions as frameworks log them, put into shapes that `toTurns` reads. */

import { type LinkedTurn, toLinkedTurns } from "../../trials/transcript.ts";
import { type Fields, isObject } from "../json/lines.ts";
import type { ToolDefinition } from "./conversation.ts";
import { decoded, fields, firstText, items } from "./values.ts";

const LANGCHAIN_ROLE = /^(human|ai|system|tool)(message(chunk)?)?$/i;
const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

/** The turns of a list of messages, or of one; `undefined` for anything else. */
export function readMessages(value: unknown): LinkedTurn[] | undefined {
  const messages = [decoded(value) ?? []].flat(2);
  const turns = toLinkedTurns(messages.filter((each) => !isDefinition(each)).map(standardMessage));
  if (!turns) return undefined;
  // Responses lists one answer's text and each of its calls apart.
  const merged: LinkedTurn[] = [];
  for (const turn of turns) {
    const last = merged.at(-1);
    const calls = [...last?.tool_calls ?? [], ...turn.tool_calls ?? []];
    if (last?.role === "assistant" && turn.role === "assistant" && calls.length > 0) {
      last.content = [last.content, turn.content].filter(Boolean).join("\n");
      last.tool_calls = calls;
    } else merged.push(turn);
  }
  return merged;
}

/** The text of a system prompt, which may be a list of parts. */
export function readInstructions(value: unknown): string | undefined {
  if (!value) return undefined;
  const content = fields(value).parts ?? (items(value).some(isObject) ? items(value) : value);
  return readMessages({ role: "system", content })?.[0]?.content;
}

/** Function tools, flat or nested. Tools that a provider runs itself have no definition to keep. */
export function readTools(value: unknown): ToolDefinition[] | undefined {
  const tools = items(value).map(fields).flatMap((tool) => {
    const declared = tool.function_declarations ?? tool.functionDeclarations;
    return (declared ? items(declared) : [tool.function ?? tool]).map(fields);
  }).filter(({ name }) => typeof name === "string").map((tool): ToolDefinition => {
    const schema = decoded(tool.parameters ?? tool.input_schema ?? tool.inputSchema);
    return {
      type: "function",
      function: {
        name: tool.name as string,
        ...typeof tool.description === "string" && { description: tool.description },
        ...isObject(schema) && { parameters: schema },
        ...tool.strict === true && { strict: true },
      },
    };
  });
  return tools.length > 0 ? tools : undefined;
}

/** Langfuse's LangChain handler logs each tool's definition as a `tool` message. */
export function isDefinition(message: unknown): boolean {
  if (!isObject(message) || message.role !== "tool" || message.tool_call_id) return false;
  const { content } = message;
  return isObject(content) && ("input_schema" in content || isObject(content.function));
}

function standardMessage(value: unknown): unknown {
  if (!isObject(value)) return value;
  const message = value.lc ? fields(value.kwargs) : { ...value, ...fields(value.data) };
  const kind = message.role ?? message.type ?? items(value.id).at(-1);
  const named = LANGCHAIN_ROLE.exec(`${kind}`)?.[1].toLowerCase();
  const content = message.content ?? message.parts;
  const calls = items(message.tool_calls);
  const parts = Array.isArray(content) ? content.map(standardPart) : undefined;
  const hasCallParts = parts?.some((part) => /^(tool_use|\w+_call)$/.test(`${fields(part).type}`));
  const listed = calls.length > 0 ? calls : fields(message.additional_kwargs).tool_calls;
  return {
    ...message,
    role: named ? ROLES[named] ?? named : firstText(message.role)?.toLowerCase(),
    content: parts ?? content,
    // LangChain lists a call both among the parts and beside them.
    tool_calls: hasCallParts ? undefined : listed,
  };
}

/** Parts of the GenAI conventions, and of Gemini's Python client. */
function standardPart(part: unknown): unknown {
  if (!isObject(part)) return part;
  if (part.type === "text") return { type: "text", text: part.text ?? part.content };
  if (part.type === "tool_call_response") {
    const output = part.response ?? part.result;
    return { type: "tool_result", call_id: part.id, toolName: part.name, output };
  }
  if (part.type === "blob" || part.type === "uri") {
    return { type: firstText(part.modality, "file") };
  }
  const renamed: Fields = { ...part };
  if (part.function_call) renamed.functionCall = part.function_call;
  if (part.function_response) renamed.functionResponse = part.function_response;
  if (part.inline_data ?? part.file_data) return { type: "file" };
  return renamed;
}
