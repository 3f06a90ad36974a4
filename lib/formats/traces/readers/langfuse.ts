import type { Usage } from "../../../models/usage.ts";
import { sum } from "../../../stats/descriptive.ts";
import { type Fields, isObject } from "../../json/lines.ts";
import { asText } from "../../logs/log_rows.ts";
import { mergeSpan, type Span, type TraceReader } from "../span.ts";
import {
  decoded,
  fields,
  firstNumber,
  firstText,
  items,
  timeMs,
  toLabels,
  userRatings,
} from "../values.ts";
import { readRequest, readResponse, readUsage } from "./bodies.ts";
import { readConventions } from "./otel_conventions.ts";

const KINDS = new Map<unknown, Span["kind"]>([
  ["GENERATION", "call"],
  ["TOOL", "tool"],
  ["AGENT", "agent"],
]);

/** Langfuse's downloads, and the traces and observations that its API lists. */
export const langfuse: TraceReader = {
  format: "Langfuse",
  isRecord: (record) =>
    isObservation(record) ||
    (Array.isArray(record.observations) && "id" in fields(record.trace ?? record)),
  read(record) {
    if (isObservation(record)) return [readObservation(record, `${record.traceId}`)];
    const trace = fields(record.trace ?? record);
    const traceId = `${trace.id}`;
    // `EVAL` is a judge and `ANNOTATION` a reviewer. Both judges and users may come by the API.
    const scores = items(trace.scores ?? record.scores).map(fields)
      .filter(({ source }) => source !== "EVAL" && source !== "ANNOTATION");
    const observations = items(record.observations).filter(isObject);
    return [{
      traceId,
      id: "trace",
      sessionId: firstText(trace.sessionId),
      user: firstText(trace.userId),
      labels: toLabels(fields(trace.metadata), trace.tags),
      ratings: userRatings(scores.map(({ name, value }) => [name, value])),
    }, ...observations.map((observation) => readObservation(observation, traceId))];
  },
};

function isObservation(record: Fields): boolean {
  return "traceId" in record && "id" in record && "type" in record && "startTime" in record;
}

function readObservation(observation: Fields, traceId: string): Span {
  const kind = KINDS.get(observation.type);
  // What came by OpenTelemetry keeps its attributes, which alone may hold the tools and the prompt.
  const { instructions, tools, settings, tool } = readConventions(
    fields(fields(observation.metadata).attributes),
  );
  const span: Span = {
    traceId,
    id: `${observation.id}`,
    parentId: firstText(observation.parentObservationId),
    sessionId: firstText(observation.sessionId),
    kind,
    start: timeMs(observation.startTime),
    end: timeMs(observation.endTime),
    hasFailed: observation.level === "ERROR",
    instructions,
  };
  if (kind === "tool") {
    span.tool = { name: tool?.name ?? firstText(observation.name), callId: tool?.callId };
    span.toolResult = asText(decoded(observation.output));
  }
  if (kind !== "call") return span;
  const costs = fields(observation.costDetails);
  return mergeSpan(
    { ...span, tools, settings },
    readRequest(observation.input),
    readResponse(observation.output),
    {
      model: firstText(observation.model, observation.providedModelName),
      usage: readUsageDetails(fields(observation.usageDetails ?? observation.usage)),
      costUsd: firstNumber(costs.total, observation.calculatedTotalCost, observation.totalCost) ||
        undefined,
    },
  );
}

/** The keys are meant to be disjoint, but where the total says that they overlap, they do. */
function readUsageDetails(details: Fields): Usage | undefined {
  const tokens = (pattern: RegExp): number =>
    sum(
      Object.entries(details).filter(([key]) => pattern.test(key))
        .map(([, count]) => firstNumber(count) ?? 0),
    );
  const input = tokens(/^(input|(input|prompt)_tokens)$/);
  const output = tokens(/^(output|(output|completion)_tokens)$/);
  const doOverlap = tokens(/^total(_tokens)?$/) === input + output;
  return readUsage({
    prompt_tokens: (doOverlap ? input : tokens(/input|^prompt|^cache/)) || undefined,
    completion_tokens: (doOverlap ? output : tokens(/output|^completion|^reasoning/)) || undefined,
    cached_tokens: tokens(/cache_read|cached/),
    cache_write_tokens: tokens(/cache_(creation|write)/),
  });
}
