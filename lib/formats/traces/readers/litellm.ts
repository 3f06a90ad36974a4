import { mergeSpan, type TraceReader } from "../span.ts";
import { fields, firstNumber, firstText, sessionIn, timeMs, toLabels } from "../values.ts";
import { readRequest, readResponse, readUsage } from "./bodies.ts";

const CHAT_CALL = /completion|responses|messages|generate_content/;

/** LiteLLM's `StandardLoggingPayload`. */
export const liteLlm: TraceReader = {
  format: "LiteLLM",
  isRecord: (record) => "call_type" in record && "startTime" in record,
  read(record, { file, number }) {
    const { call_type, prompt_tokens, completion_tokens } = record;
    if (call_type && !CHAT_CALL.test(`${call_type}`)) return "a call is not to a chat model";
    const metadata = fields(record.metadata);
    // The rest of the metadata is the proxy's own: key hashes, emails and addresses.
    const attached = {
      ...fields(metadata.requester_metadata),
      ...fields(metadata.spend_logs_metadata),
    };
    const id = record.id ? `${record.id}:${record.startTime}` : `${file}:${number}`;
    const hasFailed = record.status === "failure";
    const usage = readUsage(metadata.usage_object) ??
      readUsage({ prompt_tokens, completion_tokens });
    return [mergeSpan(
      { traceId: firstText(record.trace_id, id)!, id, usage, model: firstText(record.model) },
      readRequest({ ...fields(record.model_parameters), messages: record.messages ?? [] }),
      hasFailed ? { hasFailed } : readResponse(record.response),
      {
        kind: "call",
        name: firstText(record.trace_id, record.id),
        sessionId: sessionIn(record, attached),
        user: firstText(record.end_user),
        // When streaming, `response_time` is only the time to the first token.
        start: timeMs(record.startTime),
        end: timeMs(record.endTime),
        // A model that LiteLLM has no price for is logged as costing 0.
        costUsd: record.cache_hit === true ? 0 : firstNumber(record.response_cost) || undefined,
        labels: toLabels(attached, record.request_tags),
      },
    )];
  },
};
