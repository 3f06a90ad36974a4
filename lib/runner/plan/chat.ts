import type { LanguageModel } from "ai";
import { z } from "zod";
import { asText, parsedJson } from "./json_text.ts";

/** A model as the SDK's providers make it. */
export type SdkModel = Extract<LanguageModel, { specificationVersion: "v4" }>;
/** What the SDK sends to any provider. */
export type SdkRequest = Parameters<SdkModel["doGenerate"]>[0];
export type Message = SdkRequest["prompt"][number];
export type ToolOffer = Extract<NonNullable<SdkRequest["tools"]>[number], { type: "function" }>;

/** A conversation that waits for an answer. */
export interface Chat {
  messages: Message[];
  tools: ToolOffer[];
  schema?: object;
}

/** The parts of OpenAI's, Anthropic's and Google's requests that a replay needs. */
const PART = z.looseObject({
  type: z.string().optional(),
  text: z.string().optional(),
  thought: z.boolean().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  tool_use_id: z.string().optional(),
});
const CONTENT = z.union([z.string().transform((text) => [{ text }]), z.array(PART)])
  .nullish().transform((parts): z.output<typeof PART>[] => parts ?? []);
const TURN = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "model", "tool"]).default("user"),
  content: CONTENT,
  parts: CONTENT,
  tool_call_id: z.string().optional(),
  tool_calls: z.array(z.object({
    id: z.string().default(""),
    function: z.object({ name: z.string(), arguments: z.unknown() }),
  })).nullish(),
});
const OBJECT = z.record(z.string(), z.unknown());
const FUNCTION = z.object({
  name: z.string(),
  description: z.string().optional(),
  parameters: OBJECT.optional(),
  input_schema: OBJECT.optional(),
});
const REQUEST = z.object({
  system: CONTENT,
  messages: z.array(TURN).min(1),
  tools: z.array(z.union([z.object({ function: FUNCTION }).transform((t) => t.function), FUNCTION]))
    .nullish(),
  response_format: z.object({ json_schema: z.object({ schema: OBJECT }).optional() }).nullish(),
});

/** One user message. */
export function userMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}

/** A tool's result, as the next message. */
export function toolMessage(toolCallId: string, toolName: string, value: string): Message {
  const output = { type: "text", value } as const;
  return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
}

/**
 * The conversation in a case's input: JSON with `messages`, or a list of them. Other input gives
 * `undefined`, and a conversation that cannot be replayed gives the reason.
 */
export function parseChat(input: string): Chat | string | undefined {
  if (!/^\s*[[{]/.test(input)) return undefined;
  const value = parsedJson(input) as { messages?: { role?: unknown }[] } | undefined;
  const request = Array.isArray(value) ? { messages: value } : value;
  if (!Array.isArray(request?.messages) || !request.messages.some((turn) => turn?.role)) {
    return undefined;
  }
  const { data } = REQUEST.safeParse(request);
  if (!data) return "its messages or tools are in a form that cannot be replayed";

  const messages: Message[] = [];
  const toolNames = new Map<string, string>();
  const result = (id = "", text: string): number =>
    messages.push(toolMessage(id, toolNames.get(id) ?? "tool", text));
  if (data.system.length > 0) {
    messages.push({ role: "system", content: joinTextParts(data.system) });
  }
  for (const turn of data.messages) {
    const parts = [...turn.content, ...turn.parts];
    const known = (part: z.output<typeof PART>): boolean =>
      part.text !== undefined ||
      /^(tool_use|tool_result|(redacted_)?thinking)$/.test(`${part.type}`);
    const results = parts.filter(({ type }) => type === "tool_result")
      .map((part) => ({
        id: part.tool_use_id,
        parts: CONTENT.safeParse(part.content).data ?? [{}],
      }));
    if (![...parts, ...results.flatMap(({ parts }) => parts)].every(known)) {
      return "it holds an image, a file or another part that is not text";
    }
    const text = joinTextParts(parts);
    for (const { id, parts } of results) result(id, joinTextParts(parts));
    if (turn.role === "tool") result(turn.tool_call_id, text);
    else if (turn.role === "system" || turn.role === "developer") {
      messages.push({ role: "system", content: text });
    } else if (turn.role === "user") {
      if (text !== "" || results.length === 0) messages.push(userMessage(text));
    } else {
      const calls = findToolCalls(turn);
      for (const { toolCallId, toolName } of calls) toolNames.set(toolCallId, toolName);
      const said = text === "" ? [] : [{ type: "text", text } as const];
      messages.push({ role: "assistant", content: [...said, ...calls] });
    }
  }
  const tools = (data.tools ?? []).map(({ name, description, parameters, input_schema }) => (
    { type: "function", name, description, inputSchema: parameters ?? input_schema ?? {} } as const
  ));
  return { messages, tools, schema: data.response_format?.json_schema?.schema };
}

/** What the user said in a case's conversation; nothing if its input is no conversation. */
export function userTexts(input: string): string[] {
  const chat = parseChat(input);
  return (typeof chat === "object" ? chat.messages : [])
    .flatMap((message) => message.role === "user" ? message.content : [])
    .flatMap((part) => part.type === "text" ? part.text.trim() : []);
}

/** A logged answer in the form that a replay gives it; `undefined` if it is no message. */
export function answerText(message: unknown): string | undefined {
  const { data } = TURN.safeParse(message);
  if (!data) return undefined;
  const calls = findToolCalls(data);
  return calls.length > 0 ? toolCallsText(calls) : joinTextParts([...data.content, ...data.parts]);
}

/** Where calling tools is the answer, that answer as text. */
export function toolCallsText(calls: readonly { toolName: string; input: unknown }[]): string {
  const tool_calls = calls.map(({ toolName, input }) => ({ name: toolName, arguments: input }));
  return JSON.stringify({ tool_calls });
}

function joinTextParts(parts: readonly z.output<typeof PART>[]): string {
  return parts.flatMap(({ text, thought }) => text === undefined || thought ? [] : text).join("\n");
}

function findToolCalls(
  turn: z.output<typeof TURN>,
): { type: "tool-call"; toolCallId: string; toolName: string; input: unknown }[] {
  return [
    ...(turn.tool_calls ?? []).map(({ id, function: { name, arguments: given } }) => (
      { id, name, input: parsedJson(asText(given)) ?? {} }
    )),
    ...turn.content.filter(({ type }) => type === "tool_use"),
  ].map(({ id = "", name = "", input }) => (
    { type: "tool-call", toolCallId: id, toolName: name, input }
  ));
}
