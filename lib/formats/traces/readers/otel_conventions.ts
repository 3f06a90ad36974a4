/** The attributes of the GenAI conventions, OpenLLMetry, OpenInference and Vercel's AI SDK. */

import { withServiceTier } from "../../../models/usage.ts";
import type { Fields } from "../../json/lines.ts";
import { asText } from "../../logs/log_rows.ts";
import { readInstructions, readTools } from "../messages.ts";
import type { Span } from "../span.ts";
import {
  decoded,
  fields,
  firstNumber,
  firstText,
  items,
  sessionIn,
  toLabels,
  userRatings,
} from "../values.ts";
import { readRequest, readResponse, readSettings, readUsage } from "./bodies.ts";

/** The attributes that name a span's kind. The first that a span has decides. */
const KIND_NAMES = [
  "ai.operationId",
  "openinference.span.kind",
  "gen_ai.operation.name",
  "llm.request.type",
  "traceloop.span.kind",
];
const KINDS: [Span["kind"], RegExp][] = [
  ["call", /^(llm|chat|(text_)?completion|generate_content)$|\.do(Generate|Stream)$/i],
  ["tool", /^(tool|execute_tool|ai\.toolCall)$/i],
  ["agent", /^(agent|invoke_agent|ai\.(generate|stream)(Text|Object))$/i],
];

/**
 * The attributes that hold each count, after `gen_ai.usage.`, `llm.token_count.` or `ai.usage.`.
 */
const COUNTS = Object.entries({
  prompt_tokens: ["input_tokens", "prompt_tokens", "prompt", "inputTokens", "promptTokens"],
  completion_tokens: [
    "output_tokens",
    "completion_tokens",
    "completion",
    "outputTokens",
    "completionTokens",
  ],
  cached_tokens: [
    "cache_read.input_tokens",
    "cache_read_input_tokens",
    "details.cache_read_tokens",
    "prompt_details.cache_read",
    "cachedInputTokens",
    "inputTokenDetails.cacheReadTokens",
  ],
  cache_write_tokens: [
    "cache_creation.input_tokens",
    "cache_creation_input_tokens",
    "details.cache_write_tokens",
    "prompt_details.cache_write",
    "inputTokenDetails.cacheWriteTokens",
  ],
}).map(([count, names]) => ({
  count,
  keys: ["gen_ai.usage.", "llm.token_count.", "ai.usage."]
    .flatMap((prefix) => names.map((name) => prefix + name)),
}));

/** An application's own attributes: under a prefix for metadata, or with no namespace. */
const METADATA =
  /^(?:traceloop\.association\.properties\.|ai\.telemetry\.metadata\.|(?:langfuse\.trace\.)?metadata\.|app\.|(?!final_result$)(?=[^.]+$))(.+)/;

/** What a span's attributes say, in whichever convention they follow. */
export function readConventions(attributes: Fields, spanName?: string): Partial<Span> {
  const text = (...keys: string[]): string | undefined =>
    firstText(...keys.map((key) => attributes[key]));
  const metadata = { ...fields(attributes.metadata) };
  for (const [key, value] of Object.entries(attributes)) {
    const name = key === "metadata" ? undefined : METADATA.exec(key)?.[1];
    if (name) metadata[name] = value;
  }
  const annotations = numbered(attributes, "annotations.")
    .map((annotation) => ({ ...annotation, ...within(annotation, "annotation.") }))
    .filter(({ annotator_kind = "HUMAN" }) => annotator_kind === "HUMAN");
  const kindName = text(...KIND_NAMES);
  const hasModel = text("gen_ai.request.model", "gen_ai.response.model", "llm.model_name");
  const kind = kindName
    ? KINDS.find(([, pattern]) => pattern.test(kindName))?.[0]
    : (hasModel ? "call" : undefined);
  const session = text("gen_ai.conversation.id", "session.id", "langfuse.session.id");
  const schema = decoded(attributes["ai.schema"]);
  const span: Partial<Span> = {
    kind,
    // Microsoft's Agent Framework puts the previous response's id here.
    sessionId: session?.startsWith("resp_") ? undefined : session ?? sessionIn(metadata),
    user: text("user.id", "enduser.id"),
    labels: toLabels(metadata, attributes["tag.tags"]),
    ratings: userRatings([
      ...annotations.map(({ name, score }) => [name, score] as const),
      ...Object.entries(metadata),
    ]),
    instructions: readInstructions(attributes["gen_ai.system_instructions"]),
    settings: readSettings({
      ...fields(attributes["llm.invocation_parameters"]),
      ..."ai.prompt.toolChoice" in attributes &&
        { tool_choice: attributes["ai.prompt.toolChoice"] },
      ...Boolean(schema) && { response_format: { type: "json_schema", name: "response", schema } },
    }),
  };
  if (kind === "tool") {
    span.tool = {
      name: text("gen_ai.tool.name", "tool.name", "ai.toolCall.name") ?? spanName,
      callId: text("gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id"),
    };
    span.toolResult = asText(
      attributes["gen_ai.tool.call.result"] ?? attributes["output.value"] ??
        attributes["traceloop.entity.output"] ?? decoded(attributes["ai.toolCall.result"]),
    );
  }
  if (kind !== "call") return span;

  const request = readRequest(inputOf(attributes));
  const response = readResponse(outputOf(attributes));
  const usage = readUsage(Object.fromEntries(
    COUNTS.map(({ count, keys }) => [count, firstNumber(text(...keys))]),
  ));
  const definitions = attributes["gen_ai.tool.definitions"] ?? attributes["ai.prompt.tools"] ?? [
    ...numbered(attributes, "llm.request.functions."),
    ...numbered(attributes, "llm.tools.").map((tool) => tool["tool.json_schema"]),
  ];
  return {
    ...span,
    model: text("gen_ai.response.model", "ai.response.model", "llm.model_name") ??
      text("gen_ai.request.model", "ai.model.id"),
    usage: usage && withServiceTier(usage, attributes["openai.response.service_tier"]),
    costUsd: firstNumber(text("llm.cost.total", "gen_ai.usage.cost", "operation.cost")),
    input: request.input,
    output: response.output,
    instructions: span.instructions ?? request.instructions,
    tools: readTools(definitions) ?? request.tools,
    responseId: text("gen_ai.response.id", "ai.response.id"),
    leftOut: request.leftOut ?? response.leftOut,
  };
}

function inputOf(attributes: Fields): unknown {
  const listed = attributes["gen_ai.input.messages"] ?? attributes["ai.prompt.messages"];
  // In a list, text that is not JSON cannot be taken for a user's prompt.
  return (listed ? [decoded(listed)] : undefined) ??
    flatMessages(attributes, "gen_ai.prompt.") ?? flatMessages(attributes, "llm.input_messages.") ??
    attributes["input.value"] ?? attributes["gcp.vertex.agent.llm_request"];
}

function outputOf(attributes: Fields): unknown {
  const content = attributes["ai.response.text"] ?? attributes["ai.response.object"];
  const calls = attributes["ai.response.toolCalls"];
  if (content ?? calls) return { role: "assistant", content, tool_calls: calls };
  // OpenLLMetry numbers the choices, and OpenInference the items of one answer.
  const messages = flatMessages(attributes, "gen_ai.completion.")?.slice(0, 1) ??
    flatMessages(attributes, "llm.output_messages.");
  return attributes["gen_ai.output.messages"] ??
    messages?.map((message) => ({ ...message, role: "assistant" })) ??
    attributes["output.value"] ?? attributes["gcp.vertex.agent.llm_response"];
}

/** Messages that are spread over an attribute for each field. */
function flatMessages(attributes: Fields, prefix: string): Fields[] | undefined {
  const messages = numbered(attributes, prefix).map((flat) => {
    const message = { ...flat, ...within(flat, "message.") };
    const parts = numbered(message, "contents.").map((part) => within(part, "message_content."));
    // OpenLLMetry writes a list of parts as JSON.
    const listed = items(message.content);
    const isParts = listed.some((part) => fields(part).type === "text");
    return {
      role: message.role,
      content: parts.length > 0 ? parts : isParts ? listed : message.content,
      tool_call_id: message.tool_call_id,
      tool_calls: numbered(message, "tool_calls.").map((call) => ({
        ...call,
        ...within(call, "tool_call."),
        ...within(call, "tool_call.function."),
      })),
    };
  });
  return messages.length > 0 ? messages : undefined;
}

/** The attributes under a prefix, without it. */
function within(attributes: Fields, prefix: string): Fields {
  const found: Fields = {};
  for (const key in attributes) {
    if (key.startsWith(prefix)) found[key.slice(prefix.length)] = attributes[key];
  }
  return found;
}

/**
 * The attributes under `prefix.N.` for each N. An object lists whole-number keys in their order.
 */
function numbered(attributes: Fields, prefix: string): Fields[] {
  const found: Record<number, Fields> = {};
  for (const [key, value] of Object.entries(within(attributes, prefix))) {
    const [, index, rest] = /^(\d+)\.(.+)/.exec(key) ?? [];
    if (index) (found[Number(index)] ??= {})[rest] = value;
  }
  return Object.values(found);
}
