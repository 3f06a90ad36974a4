import type { TraceReader } from "../span.ts";
import { chatLog, responsesLog } from "./api_log.ts";
import { langfuse } from "./langfuse.ts";
import { langSmith } from "./langsmith.ts";
import { liteLlm } from "./litellm.ts";
import { openTelemetry } from "./otel.ts";
import { tauBench } from "./tau_bench.ts";

/** Every trace format. The first that knows a record reads it, so the loosest come last. */
export const TRACE_READERS: readonly TraceReader[] = [
  openTelemetry,
  langfuse,
  langSmith,
  liteLlm,
  tauBench,
  responsesLog,
  chatLog,
];
