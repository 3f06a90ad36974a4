import type { LanguageModel } from "ai";
import { z } from "zod";
import { asText, parsedJson } from "./json_text.ts";
import {
  CACHE_RULE,
  type CacheMark,
  cacheMarks,
  type CacheRule,
  type LoggedSettings,
  markedWith,
  readSettings,
} from "./logged_settings.ts";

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
  settings?: LoggedSettings;
  /** The parts of a logged request that no replay sends, by their names in it. */
  leftOut?: string[];
}

/** The parts of OpenAI's, Anthropic's and Google's requests that a replay needs. */
const PART = z.looseObject({
  type: z.string().optional(),
  text: z.string().optional(),
  thought: z.boolean().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  tool_use_id: z.string().optional(),
  cache_control: CACHE_RULE,
});
const CONTENT = z.union([z.string().transform((text) => [{ text }]), z.array(PART)])
  .nullish().transform((parts): z.output<typeof PART>[] => parts ?? []);
const TURN = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "model", "tool"]).default("user"),
  content: CONTENT,
  parts: CONTENT,
  tool_call_id: z.string().optional(),
  name: z.unknown().optional(),
  cache_control: CACHE_RULE,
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
  strict: z.unknown().optional(),
  cache_control: CACHE_RULE,
});
const WRAPPED_FUNCTION = z.object({ function: FUNCTION, cache_control: CACHE_RULE })
  .transform((tool) => (
    { ...tool.function, cache_control: tool.cache_control ?? tool.function.cache_control }
  ));
const REQUEST = z.object({
  system: CONTENT,
  messages: z.array(TURN).min(1),
  tools: z.array(z.union([WRAPPED_FUNCTION, FUNCTION])).nullish(),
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
  const lost = new Set<string>();
  const add = (message: Message, marks: CacheMark[]): number =>
    messages.push({ ...message, ...markedWith(marks) });
  const result = (id = "", text: string, marks: CacheMark[]): number =>
    add(
      toolMessage(id, toolNames.get(id) ?? "tool", text),
      marks.slice(-1).map(({ rule }) => ({ rule })),
    );
  if (data.system.length > 0) {
    add({ role: "system", content: joinTextParts(data.system) }, findMarks(data.system));
  }
  for (const turn of data.messages) {
    const parts = [...turn.content, ...turn.parts];
    const known = (part: z.output<typeof PART>): boolean =>
      part.text !== undefined ||
      /^(tool_use|tool_result|(redacted_)?thinking)$/.test(`${part.type}`);
    const results = parts.filter(({ type }) => type === "tool_result")
      .map((part) => ({
        id: part.tool_use_id,
        rule: part.cache_control,
        parts: CONTENT.safeParse(part.content).data ?? [{}],
      }));
    if (![...parts, ...results.flatMap(({ parts }) => parts)].every(known)) {
      return "it holds an image, a file or another part that is not text";
    }
    const text = joinTextParts(parts);
    const marks = findMarks(parts, turn.cache_control);
    if (parts.some(({ type, thought }) => thought || /thinking$/.test(`${type}`))) {
      lost.add("thinking");
    }
    if (parts.some(({ is_error }) => is_error)) lost.add("is_error");
    if (turn.name && turn.role !== "tool") lost.add("a message's name");
    for (const { id, parts, rule } of results) {
      result(id, joinTextParts(parts), findMarks(parts, rule));
    }
    if (turn.role === "tool") result(turn.tool_call_id, text, marks);
    else if (turn.role === "system" || turn.role === "developer") {
      add({ role: "system", content: text }, marks);
    } else if (turn.role === "user") {
      if (text !== "" || results.length === 0) add(userMessage(text), marks);
    } else {
      const calls = findToolCalls(turn);
      for (const { toolCallId, toolName } of calls) toolNames.set(toolCallId, toolName);
      const said = text === "" ? [] : [{ type: "text", text } as const];
      add({ role: "assistant", content: [...said, ...calls] }, marks);
    }
  }
  const tools = (data.tools ?? []).map(toolOffer);
  const { settings, leftOut } = readSettings(request, tools.map(({ name }) => name));
  const systemMarks = messages.filter(({ role }) => role === "system").flatMap(cacheMarks);
  return {
    messages,
    tools,
    schema: settings.format?.schema,
    settings: { ...settings, systemCache: systemMarks.at(-1)?.rule },
    leftOut: [...leftOut, ...lost],
  };
}

/**
 * A chat that goes on after tool calls. A logged `tool_choice` was for one call: kept, it would
 * force a tool at every step.
 */
export function continued(chat: Chat, more: readonly Message[]): Chat {
  const settings = { ...chat.settings, toolChoice: undefined };
  return { ...chat, messages: [...chat.messages, ...more], settings };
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

function toolOffer(tool: z.output<typeof FUNCTION>): ToolOffer {
  const { name, description, parameters, input_schema, strict, cache_control } = tool;
  return {
    type: "function",
    name,
    description,
    inputSchema: parameters ?? input_schema ?? {},
    ...strict === true && { strict },
    ...cache_control && { providerOptions: { anthropic: { cacheControl: cache_control } } },
  };
}

/** Where `cache_control` stands in a message. `whole` is the message's own. */
function findMarks(parts: readonly z.output<typeof PART>[], whole?: CacheRule): CacheMark[] {
  const marks = parts.flatMap(({ type, text, cache_control: rule }, i): CacheMark[] => {
    // A tool's result becomes a message of its own.
    if (!rule || type === "tool_result") return [];
    return [
      text === undefined ? { rule } : { end: joinTextParts(parts.slice(0, i + 1)).length, rule },
    ];
  });
  return whole ? [...marks, { rule: whole }] : marks;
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
