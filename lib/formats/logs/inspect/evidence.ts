import {
  calledTools,
  toolsCalledCell,
  toTurns,
  transcriptCell,
} from "../../../trials/transcript.ts";
import { isObject } from "../../json/lines.ts";
import type { Target } from "../../target.ts";
import { asText, type LogRow, optionalColumn, readsReason } from "../log_rows.ts";
import type { InspectSample } from "./shapes.ts";
import type { Calls } from "./usage.ts";

const ATTACHMENT = "attachment://";

/** A sample's `transcript` and `tools_called`, if they are asked for. */
export function conversationColumns(sample: InspectSample, calls: Calls, target: Target): LogRow {
  return {
    ...optionalColumn(target, "tools_called", () => toolsCalled(sample, calls)),
    ...optionalColumn(
      target,
      "transcript",
      () => transcriptCell(toTurns(withAttachments(sample.messages, sample))),
    ),
  };
}

/**
 * Why a scorer gave its value, if that is asked for. The built-in scorers explain by repeating the
 * output, and then only the answer that they took from it is news.
 */
export function scorerReason(
  sample: InspectSample,
  { scorer, names, output }: { scorer: string; names: readonly string[]; output: string },
  target: Target,
): string | undefined {
  if (!names.some((name) => readsReason(target, name))) return undefined;
  const [explanation, answer] = (["explanation", "answer"] as const).map((field) => {
    const text = asText(withAttachments(sample.scores![scorer][field], sample))?.trim();
    return text === output.trim() ? undefined : text;
  });
  return explanation || (answer ? `The scorer read the answer as: ${answer}` : undefined);
}

/** A value with the texts that Inspect has moved to the sample's attachments put back. */
export function withAttachments(value: unknown, sample: InspectSample): unknown {
  if (typeof value === "string" && value.startsWith(ATTACHMENT)) {
    return sample.attachments?.[value.slice(ATTACHMENT.length)] ?? value;
  }
  if (Array.isArray(value)) return value.map((item) => withAttachments(item, sample));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withAttachments(item, sample)]),
  );
}

/**
 * Events also hold the calls of sub-agents, and messages those that a provider ran itself. A solver
 * that never called a model through Inspect may have used tools that the log does not show.
 */
function toolsCalled({ messages }: InspectSample, calls: Calls): string | undefined {
  const own = [messages].flat().filter(isObject)
    .filter(({ role, source }) => role === "assistant" && source !== "input");
  const tools = [...calledTools(toTurns(own) ?? []), ...calls.tools];
  const isKnown = tools.length > 0 || calls.hasModelEvent ||
    own.some(({ source }) => source === "generate");
  return isKnown ? toolsCalledCell(tools) : undefined;
}
