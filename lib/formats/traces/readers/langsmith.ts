import type { Fields } from "../../json/lines.ts";
import { asText } from "../../logs/log_rows.ts";
import { mergeSpan, type Span, type TraceReader } from "../span.ts";
import {
  fields,
  firstNumber,
  firstText,
  items,
  sessionIn,
  timeMs,
  toLabels,
  userRatings,
} from "../values.ts";
import { readRequest, readResponse, readUsage } from "./bodies.ts";

/** LangSmith's runs, as its API returns them or as its SDK sends them: a `post` and a `patch`. */
export const langSmith: TraceReader = {
  format: "LangSmith",
  isRecord: (record) => "id" in record && ("run_type" in record || "dotted_order" in record),
  read: (record) => readRun(record),
};

function readRun(run: Fields, parent?: Span): Span[] {
  const extra = fields(run.extra);
  const metadata = fields(extra.metadata);
  const { output } = fields(run.outputs);
  const result = fields(fields(output).kwargs ?? output);
  const feedback = Object.entries(fields(run.feedback_stats));
  const isCall = run.run_type === "llm";
  const isTool = run.run_type === "tool";
  // A patch does not say what kind of run it ends.
  const isPatch = !run.run_type;
  const { prompt_tokens, completion_tokens } = run;
  const span = mergeSpan(
    {
      traceId: firstText(run.trace_id, parent?.traceId, run.id) ?? "",
      id: `${run.id}`,
      parentId: firstText(run.parent_run_id, parent?.id),
      // The run's own `session_id` is its project.
      sessionId: sessionIn(metadata),
      kind: isCall ? "call" : isTool ? "tool" : undefined,
      start: timeMs(run.start_time),
      end: timeMs(run.end_time),
      labels: toLabels(metadata, run.tags),
      ratings: userRatings(feedback.map(([name, stats]) => [name, fields(stats).avg])),
      model: firstText(metadata.ls_model_name),
      usage: readUsage({
        prompt_tokens,
        completion_tokens,
        cached_tokens: fields(run.prompt_token_details).cache_read,
        cache_write_tokens: fields(run.prompt_token_details).cache_creation,
      }),
      costUsd: firstNumber(run.total_cost) || undefined,
      tool: isTool
        ? { name: firstText(run.name), callId: firstText(extra.tool_call_id) }
        : undefined,
      toolResult: isTool || isPatch ? asText(result.content ?? output) : undefined,
    },
    (isCall || isPatch) && Object.keys(fields(run.inputs)).length > 0
      ? readRequest({ ...fields(extra.invocation_params), ...fields(run.inputs) })
      : {},
    isCall || isPatch ? readResponse(run.outputs) : {},
    { hasFailed: Boolean(run.error) || result.status === "error" || undefined },
  );
  return [span, ...items(run.child_runs).flatMap((child) => readRun(fields(child), span))];
}
