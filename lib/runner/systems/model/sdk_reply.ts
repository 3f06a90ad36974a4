import { normalizeUsage, withServiceTier } from "../../../models/usage.ts";
import { Fault, type Reply } from "../../calls/call.ts";
import type { SdkModel } from "../../plan/chat.ts";
import { parsedJson } from "../../plan/json_text.ts";

type SdkResult = Awaited<ReturnType<SdkModel["doGenerate"]>>;
type TurnPart = NonNullable<Reply["turn"]>["content"][number];
/**
 * What the SDK leaves in the response: a compatible server's refusal, Google's model, the usage.
 */
type Body = {
  choices?: { message?: { refusal?: string } }[];
  modelVersion?: string;
  service_tier?: string;
  usage?: object;
  usageMetadata?: object;
};

/**
 * What the SDK returned, with its status. Refusals and truncation arrive as successful responses.
 */
export function toReply(result: SdkResult, askedTier?: unknown): Reply {
  const { content, finishReason, usage, response, warnings } = result;
  const body = response?.body as Body | undefined;
  const calls = content.filter((part) => part.type === "tool-call");
  const isBrokenCall = /MALFORMED_FUNCTION_CALL|schema_enforcement/.test(`${finishReason.raw}`) ||
    calls.some(({ input }) => parsedJson(input || "{}") === undefined);
  const reply: Reply = {
    status: finishReason.unified === "length"
      ? "truncated"
      : finishReason.unified === "content-filter" || body?.choices?.[0]?.message?.refusal
      ? "refused"
      : isBrokenCall
      ? "schema_invalid"
      : "ok",
    text: result.structuredOutputText ??
      content.map((part) => part.type === "text" ? part.text : "").join(""),
    usage: withServiceTier(
      normalizeUsage(body?.usage ?? body?.usageMetadata ?? usage.raw ?? {}),
      body?.service_tier ?? askedTier,
    ),
    model: body?.modelVersion ?? response?.modelId,
    // Some local servers draw ids from so few that two answers would seem to be one.
    responseId: /^chatcmpl-\d{1,6}$/.test(`${response?.id}`) ? undefined : response?.id,
  };
  if (reply.status === "ok" && /error|interrupted/.test(finishReason.unified)) {
    throw new Fault("provider_error", `the answer broke off (${finishReason.raw})`, {
      paidFor: reply,
    });
  }
  if (reply.status === "ok" && calls.length > 0) {
    reply.turn = { role: "assistant", content: content.flatMap(turnParts) };
  }
  const notes = warnings.flatMap((warning) =>
    warning.type === "unsupported" ? [`${warning.feature} is not supported, and was left out`] : []
  );
  return notes.length > 0 ? { ...reply, notes } : reply;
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
