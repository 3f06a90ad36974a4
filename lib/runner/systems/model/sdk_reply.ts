import { finishStatus } from "../../../models/provider_errors.ts";
import { normalizeUsage, withServiceTier } from "../../../models/usage.ts";
import { Fault, type Reply } from "../../calls/call.ts";
import type { SdkModel } from "../../plan/chat.ts";
import { parsedJson } from "../../plan/json_text.ts";

/** What the SDK returns. */
export type SdkResult = Awaited<ReturnType<SdkModel["doGenerate"]>>;
type TurnPart = NonNullable<Reply["turn"]>["content"][number];
/**
 * What the SDK leaves in the response: a compatible server's refusal, Google's model, the usage.
 */
type Body = {
  choices?: { message?: { refusal?: string } }[];
  id?: string;
  object?: string;
  status?: string;
  incomplete_details?: object | null;
  system_fingerprint?: string;
  modelVersion?: string;
  service_tier?: string;
  usage?: object;
  usageMetadata?: object;
};

/**
 * What the SDK returned, with its status. Refusals and truncation arrive as successful responses.
 */
export function toReply(result: SdkResult, asked: { tier?: unknown; outputLimit?: number }): Reply {
  const { content, usage, response, warnings } = result;
  const body = response?.body as Body | undefined;
  const counts = normalizeUsage(body?.usage ?? body?.usageMetadata ?? usage.raw ?? {});
  // On the Responses API, llama.cpp and Ollama call an answer complete that the limit cut off.
  const hidesLimit = body?.object === "response" &&
    (body.incomplete_details === undefined || isFromOllama(result));
  const isAtLimit = hidesLimit && (counts.outputTokens ?? 0) >= (asked.outputLimit ?? Infinity);
  const status = isAtLimit ? "truncated" : resultStatus(result);
  const reply: Reply = {
    status: status === "provider_error" ? "ok" : status,
    text: result.structuredOutputText ?? finalText(content),
    usage: withServiceTier(counts, body?.service_tier ?? asked.tier),
    model: body?.modelVersion ?? response?.modelId,
    // Some local servers draw ids from so few that two answers would seem to be one.
    responseId: /^(chatcmpl-|resp_)\d{1,6}$/.test(`${response?.id}`) ? undefined : response?.id,
  };
  if (status === "provider_error") {
    const reason = result.finishReason.raw ?? body?.status;
    throw new Fault(status, `the answer broke off (${reason})`, { paidFor: reply });
  }
  if (status === "ok" && content.some((part) => part.type === "tool-call")) {
    reply.turn = { role: "assistant", content: content.flatMap(turnParts) };
  }
  const notes = warnings.flatMap(warningNote);
  return notes.length > 0 ? { ...reply, notes } : reply;
}

/**
 * Whether Ollama answered, by its fingerprint on Chat and its short ids on Responses. On
 * Anthropic's API some paid gateways make ids of the same form, so those count only for a model
 * with no price.
 */
export function isFromOllama({ response }: SdkResult, { isPriced = true } = {}): boolean {
  const { id = "", system_fingerprint } = (response?.body ?? {}) as Body;
  return system_fingerprint === "fp_ollama" || /^resp_\d{1,6}$/.test(id) ||
    (!isPriced && /^msg_[0-9a-f]{24}$/.test(id));
}

function resultStatus(
  { content, finishReason: { unified, raw }, response }: SdkResult,
): Reply["status"] | "provider_error" {
  const body = response?.body as Body | undefined;
  if (unified === "length") return "truncated";
  if (unified === "content-filter" || body?.choices?.[0]?.message?.refusal) return "refused";
  // The SDK knows only each provider's own reasons, and calls the rest `other`.
  const stated = finishStatus(raw ?? body?.status);
  if (stated) return stated;
  const isBrokenCall = /MALFORMED_FUNCTION_CALL|schema_enforcement/.test(`${raw}`) ||
    content.some((part) =>
      part.type === "tool-call" && parsedJson(part.input || "{}") === undefined
    );
  if (isBrokenCall) return "schema_invalid";
  return /error|interrupted/.test(unified) ? "provider_error" : "ok";
}

/** The answer's text. OpenAI's Responses may put commentary before it, in messages of their own. */
function finalText(content: SdkResult["content"]): string {
  const parts = content.filter((part) => part.type === "text")
    .map(({ text, providerMetadata }) => ({ text, about: providerMetadata?.openai }));
  const final = parts.findLast(({ about }) => about?.phase === "final_answer");
  const said = final
    ? parts.filter(({ about }) =>
      about?.phase === "final_answer" && about.itemId === final.about!.itemId
    )
    : parts.filter(({ about }) => about?.phase !== "commentary");
  return (said.length > 0 ? said : parts).map(({ text }) => text).join("");
}

/** How the SDK changed a request. */
function warningNote(warning: SdkResult["warnings"][number]): string[] {
  if (warning.type === "unsupported") {
    return [`${warning.feature} is not supported, and was left out`];
  }
  if (warning.type !== "compatibility") return [];
  const details = warning.details ? ` (${warning.details.replace(/\.$/, "")})` : "";
  return [`${warning.feature} was not sent as written${details}`];
}

/** A part as it is sent back on the next step, with the signatures that providers need to see. */
function turnParts(part: SdkResult["content"][number]): TurnPart[] {
  const providerOptions = part.providerMetadata;
  if (part.type === "tool-call") {
    const { type, toolCallId, toolName } = part;
    return [{ type, toolCallId, toolName, input: parsedJson(part.input) ?? {}, providerOptions }];
  }
  const isSaid = part.type === "reasoning" || (part.type === "text" && part.text !== "");
  return isSaid ? [{ type: part.type, text: part.text, providerOptions }] : [];
}
