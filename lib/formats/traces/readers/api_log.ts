import { basename } from "node:path";
import type { Fields } from "../../json/lines.ts";
import { mergeSpan, type Place, type Span, type TraceReader } from "../span.ts";
import {
  fields,
  firstNumber,
  firstText,
  sessionIn,
  shortHash,
  timeMs,
  toLabels,
  userRatings,
} from "../values.ts";
import { readRequest, readResponse, readUsage } from "./bodies.ts";

/** A line's own fields, which are not the application's labels. */
const OWN_FIELD =
  /^(model|object|input|output|response|request|completion|reply|instructions|system|messages|error|tool_choice|temperature|top_p|stream|store|ts|created)$|(^|_)time(stamp)?$|_at$|tokens|_ms$|cost|_body$/;

/** Calls to OpenAI's Responses. */
export const responsesLog: TraceReader = {
  format: "Responses log",
  isRecord(record) {
    const { request, response } = bodiesOf(record);
    return !isResult(record) && (fields(response).object === "response" ||
      Array.isArray(fields(response).output) ||
      (request !== record && "input" in request && "model" in request && hasFailed(record)));
  },
  read: readLine,
};

/** Calls to Chat Completions and APIs like it, or whole conversations as lists of messages. */
export const chatLog: TraceReader = {
  format: "Chat log",
  isRecord(record) {
    const { request, response } = bodiesOf(record);
    return !isResult(record) &&
      Boolean(request.messages ?? request.contents ?? fields(response).choices);
  },
  read: readLine,
};

/** A row of a results table or a harness's sample may hold messages too. */
function isResult(record: Fields): boolean {
  return "case_id" in record || "scores" in record || ("score" in record && "system" in record);
}

/** There is no standard envelope: the bodies are beside each other, or the line is one of them. */
function bodiesOf(record: Fields): { request: Fields; response: unknown } {
  const opened = (body: unknown): unknown => fields(body).body ?? body;
  const request = opened(record.request ?? record.request_body);
  const isResponse = "choices" in record || record.object === "response";
  return {
    request: request ? fields(request) : record,
    response: isResponse ? record : opened(
      record.response ?? record.response_body ?? record.completion ?? record.reply ??
        (Array.isArray(record.output) ? record : record.output),
    ),
  };
}

function hasFailed({ error, status, status_code, response }: Fields): boolean {
  const code = firstNumber(status_code, status, fields(response).status_code) ?? 0;
  return Boolean(error) || code >= 400 || /^(error|fail)/i.test(`${status}`);
}

function readLine(record: Fields, { file, number }: Place): Span[] | string {
  const { request, response } = bodiesOf(record);
  const body = fields(response);
  const asked = readRequest(request);
  const answered = readResponse(response);
  const isWhole = (response ?? undefined) === undefined &&
    (asked.input?.at(-1)?.role === "assistant" ||
      (!hasFailed(record) && asked.input?.some(({ role }) => role === "assistant")));
  if (!response && !isWhole && !hasFailed(record)) return "a request has no response";

  const metadata = { ...fields(request.metadata), ...fields(record.metadata) };
  const own = Object.entries(record).filter(([key]) => !OWN_FIELD.test(key));
  const attached = { ...Object.fromEntries(own), ...metadata };
  const start = [record.timestamp, record.start_time, record.started_at, record.time, record.ts]
    .concat(record.created_at, record.created, body.created_at, body.created)
    .map(timeMs).find(Boolean);
  // Lines that are alike may be two users, unless a response's id and a time are alike too.
  const id = answered.responseId && start
    ? `${answered.responseId}:${shortHash(JSON.stringify(record))}`
    : `${file}:${number}`;
  const conversation = request.conversation ?? body.conversation;
  const { prompt_tokens, completion_tokens, input_tokens, output_tokens, cached_tokens } = record;
  const line: Span = {
    traceId: firstText(record.trace_id, id)!,
    id,
    name: firstText(record.trace_id, record.id, body.id, `${basename(file)}:${number}`),
    sessionId: sessionIn(record, metadata) ?? firstText(conversation, fields(conversation).id),
    user: firstText(record.user_id, request.user, record.user, request.safety_identifier),
    kind: isWhole ? "conversation" : "call",
    start,
    end: timeMs(record.end_time ?? record.ended_at ?? body.completed_at),
    latencyMs: firstNumber(record.latency_ms, record.duration_ms),
    hasFailed: hasFailed(record),
    model: firstText(record.model),
    usage: readUsage(record.usage) ??
      readUsage({ prompt_tokens, completion_tokens, input_tokens, output_tokens, cached_tokens }),
    costUsd: firstNumber(record.cost_usd, record.cost),
    previousResponseId: firstText(body.previous_response_id),
    labels: toLabels(attached, record.tags),
    ratings: userRatings(Object.entries(attached)),
  };
  // A response that stands alone has no request to be cut off.
  return [mergeSpan(line, asked.input || request !== body ? asked : {}, answered)];
}
