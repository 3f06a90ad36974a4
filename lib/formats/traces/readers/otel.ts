import { type Fields, isObject } from "../../json/lines.ts";
import { LEFT_OUT, mergeSpan, type Span, type TraceReader } from "../span.ts";
import { fields, firstNumber, firstText, items, timeMs, userRatings } from "../values.ts";
import { readConventions } from "./otel_conventions.ts";

/** OpenTelemetry's spans: in OTLP's envelope, in Tempo's, or flat. */
export const openTelemetry: TraceReader = {
  format: "OpenTelemetry",
  isRecord: (record) => Boolean(record.resourceSpans ?? record.batches) || isSpan(record),
  read(record) {
    if (isSpan(record)) return [readSpan(record)];
    return items(record.resourceSpans ?? record.batches).map(fields)
      .flatMap((batch) => items(batch.scopeSpans ?? batch.instrumentationLibrarySpans))
      .flatMap((scope) => items(fields(scope).spans)).map(fields).map(readSpan);
  },
};

function isSpan(record: Fields): boolean {
  const { traceId, id } = idsOf(record);
  return traceId !== "" && id !== "" && ("attributes" in record || "name" in record);
}

/** Python's console exporter keeps the ids under `context`, and starts each with `0x`. */
function idsOf(span: Fields): Pick<Span, "traceId" | "id" | "parentId"> {
  const context = fields(span.context);
  return {
    traceId: hexId(span.traceId ?? span.trace_id ?? context.trace_id) ?? "",
    id: hexId(span.spanId ?? span.span_id ?? context.span_id) ?? "",
    parentId: hexId(span.parentSpanId ?? span.parent_span_id ?? span.parent_id),
  };
}

/** Protobuf's JSON writes the 16 or 8 bytes of an id in base64. */
function hexId(value: unknown): string | undefined {
  const id = firstText(value);
  const isBase64 = id && /^([\w+/]{22}==|[\w+/]{11}=)$/.test(id) && !id.includes("_");
  return isBase64 ? Uint8Array.fromBase64(id).toHex() : id?.replace(/^0x/, "");
}

function readSpan(span: Fields): Span {
  const events = items(span.events ?? span.span_events).map(fields);
  const named = (name: string): Fields[] =>
    events.filter((event) => (event.name ?? event.event_name) === name)
      .map((event) => readAttributes(event.attributes));
  const attributes = Object.assign(
    readAttributes(span.attributes),
    ...named("gen_ai.client.inference.operation.details"),
  );
  const own = readConventions(attributes, firstText(span.name));
  const { code, status_code } = fields(span.status);
  const status = code ?? status_code ?? span.status_code ?? span.status;
  const dropped = firstNumber(span.droppedAttributesCount, span.dropped_attributes_count) ?? 0;
  const evaluations = userRatings(
    named("gen_ai.evaluation.result").map((event) => [
      event["gen_ai.evaluation.name"],
      event["gen_ai.evaluation.score.value"],
    ]),
  );
  return mergeSpan(idsOf(span), own, {
    start: timeMs(span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time),
    end: timeMs(span.endTimeUnixNano ?? span.end_time_unix_nano ?? span.end_time),
    hasFailed: /^2$|ERROR$/i.test(`${status}`) || "error.type" in attributes,
    ratings: evaluations && [...evaluations, ...own.ratings ?? []],
    leftOut: dropped > 0 ? LEFT_OUT.cutOff : undefined,
  });
}

/** A map of attributes as it is, or OTLP's list of keys and typed values. */
function readAttributes(attributes: unknown): Fields {
  if (!Array.isArray(attributes)) return { ...fields(attributes) };
  return Object.fromEntries(attributes.map(fields).map(({ key, value }) => [key, untyped(value)]));
}

function untyped(value: unknown): unknown {
  if (!isObject(value)) return value;
  if (value.arrayValue) return items(fields(value.arrayValue).values).map(untyped);
  if (value.kvlistValue) return readAttributes(fields(value.kvlistValue).values);
  return value.stringValue ?? value.boolValue ?? firstNumber(value.intValue, value.doubleValue);
}
