import { hashJson } from "../../../io/hash.ts";
import { plainNumber } from "../../../table/cells.ts";
import type { Status } from "../../../trials/schema/status.ts";
import { isObject } from "../../json/lines.ts";
import type { Target } from "../../target.ts";
import { asText, type LogRow, metadataColumns } from "../log_rows.ts";
import { classifyFailure, type LoggedOutcome } from "../statuses.ts";
import { conversationColumns, scorerReason, withAttachments } from "./evidence.ts";
import type { InspectSample } from "./shapes.ts";
import { sampleCalls } from "./usage.ts";

/** The little of a sample that is kept until the scorer is chosen. */
export interface SampleTrial extends Omit<LoggedOutcome, "score"> {
  id: string | number;
  epoch: number;
  columns: LogRow;
  /** By scorer; each key of a scorer that gives a dictionary is `scorer.key`. */
  values: Map<string, unknown>;
  /** By the same names, where the log has them and the command reads them. */
  reasons: Map<string, string>;
  isInvalidated: boolean;
  isCached: boolean;
  wasRetried: boolean;
}

const LETTERS = new Map([["C", 1], ["P", 0.5], ["I", 0], ["N", 0]]);
const WORDS = new Map([["yes", 1], ["true", 1], ["no", 0], ["false", 0]]);
const STOPS = new Map<string | undefined, Status>([
  ["max_tokens", "truncated"],
  ["model_length", "truncated"],
  ["content_filter", "refused"],
]);

/** A sample in our terms. */
export function parseSample(sample: InspectSample, target: Target): SampleTrial {
  const calls = sampleCalls(sample);
  const { columns, isCached, reachedScorer } = calls;
  const [choice] = sample.output?.choices ?? [];
  const limit = sample.limit?.type;
  const input = sampleInput(sample);
  const milliseconds = (seconds?: number): number | undefined =>
    seconds === undefined || isCached ? undefined : Math.round(seconds * 1e6) / 1000;
  const message = typeof sample.error === "object" ? sample.error.message ?? "" : sample.error;
  const isInterrupted = reachedScorer || /^Cancell?ed/.test(message ?? "");
  const output = finalAnswer(sample);
  const stop = STOPS.get(choice?.stop_reason);
  return {
    id: sample.id,
    epoch: sample.epoch ?? 1,
    columns: {
      ...metadataColumns(sample.metadata, target),
      ...columns,
      unpriced_attempts: sample.error_retries?.length || undefined,
      latency_ms: milliseconds(sample.total_time),
      working_ms: milliseconds(sample.working_time),
      stop_reason: choice?.stop_reason,
      limit,
      response_id: sample.uuid,
      // Choices may be shuffled for each run, and the target's letter with them.
      case_hash: hashJson([input, sample.choices?.toSorted() ?? [sample.target ?? ""].flat()])
        .slice(0, 16),
      input,
      expected: asText(sample.target),
      output,
      ...conversationColumns(sample, calls, target),
    },
    ...sampleScores(sample, output, target),
    error: message === undefined
      ? undefined
      : isInterrupted
      ? "ungraded"
      : classifyFailure(message),
    failure: limit && limit !== "operator" ? "truncated" : stop,
    // An agent's work is in its tool calls, and it may end with no text.
    isBlank: stop !== undefined && output.trim() === "" &&
      !sample.events?.some(({ event }) => event === "tool"),
    isInvalidated: isObject(sample.invalidation),
    isCached,
    wasRetried: Boolean(sample.error_retries?.length),
  };
}

/** A value as Inspect counts it: `undefined` if unscored, and NaN if it is no kind of number. */
export function parseScore(value: unknown): number | undefined {
  if (value === undefined || value === null || value === "NaN") return undefined;
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  if (typeof value !== "string") return NaN;
  return LETTERS.get(value) ?? WORDS.get(value.toLowerCase()) ?? plainNumber(value);
}

function sampleScores(
  sample: InspectSample,
  output: string,
  target: Target,
): Pick<SampleTrial, "values" | "reasons"> {
  const values = new Map<string, unknown>();
  const reasons = new Map<string, string>();
  for (const [scorer, { value }] of Object.entries(sample.scores ?? {})) {
    const own = isObject(value)
      ? Object.entries(value).map(([key, inner]) => [`${scorer}.${key}`, inner] as const)
      : [[scorer, value] as const];
    const names = own.map(([name]) => name);
    const reason = scorerReason(sample, { scorer, names, output }, target);
    for (const [name, inner] of own) {
      values.set(name, inner);
      if (reason) reasons.set(name, reason);
    }
  }
  return { values, reasons };
}

/** Messages carry ids that differ in every run, so only their roles and content count. */
function sampleInput(sample: InspectSample): string {
  const { input } = sample;
  const messages = typeof input === "string" ? [{ role: "user", content: input }] : input;
  const isPlain = messages.length === 1 && messages[0].role === "user";
  return messages
    .map(({ role, content }) => (isPlain ? "" : `${role}: `) + contentText(content, sample))
    .join("\n\n");
}

/** The last message, less its reasoning. */
function finalAnswer(sample: InspectSample): string {
  const { completion, choices } = sample.output ?? {};
  const parts = [choices?.[0]?.message?.content].flat()
    .filter((part) => !isObject(part) || part.type !== "reasoning");
  return completion || contentText(parts, sample);
}

/** An image or a sound stands as its hash. */
function contentText(content: unknown, sample: InspectSample): string {
  const resolved = (value: unknown): string => asText(withAttachments(asText(value), sample)) ?? "";
  return [content].flat().map((part) => {
    if (!isObject(part)) return resolved(part);
    if (part.type === "text") return resolved(part.text);
    return `[${part.type} ${hashJson(resolved(part[`${part.type}`])).slice(0, 12)}]`;
  }).join("\n");
}
