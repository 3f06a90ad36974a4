import { calledTools, parseTranscript, toTurns, type Turn } from "../../../trials/transcript.ts";
import { type Fields, isObject, parseJson } from "../../json/lines.ts";
import { asText } from "../log_rows.ts";

/** What a result holds of its conversation. */
export interface Exchange {
  /** The prompt as it was sent: text, or messages as JSON. */
  prompt?: string;
  output: unknown;
  /** An agent lists its calls in `toolCalls`, and a simulated user its `messages`. */
  metadata?: Fields;
}

const CALL_TYPES = ["tool_use", "function_call"];

/** The whole conversation. */
export function conversation(exchange: Exchange): Turn[] {
  const { prompt = "", metadata } = exchange;
  return toTurns(metadata?.messages) ?? [
    ...parseTranscript(prompt) ?? [{ role: "user", content: prompt }],
    ...agentSteps(metadata),
    ...answerTurns(exchange.output),
  ];
}

/** The tools that the provider says it called, if it says; and those that its answer asks for. */
export function toolsUsed({ output, metadata }: Exchange): { called?: string[]; asked: string[] } {
  const called = calledTools(toTurns(metadata?.messages) ?? agentSteps(metadata));
  return {
    called: called.length > 0 || Array.isArray(metadata?.toolCalls) ? called : undefined,
    asked: calledTools(answerTurns(output)),
  };
}

function agentSteps(metadata: Fields | undefined): Turn[] {
  const calls = [metadata?.toolCalls].flat().filter(isObject);
  const content = calls.map((call) => ({ ...call, type: "tool_use" }));
  return toTurns([{ role: "assistant", content }])!;
}

/**
 * OpenAI's providers give a message or its calls as the output, and Google's its parts. Those for
 * Anthropic and for OpenAI's Responses write each call as a line of JSON within the text.
 */
function answerTurns(output: unknown): Turn[] {
  const message = isObject(output) && Array.isArray(output.tool_calls)
    ? output
    : isCallList(output)
    ? { tool_calls: output.map((call) => call.functionCall ?? call) }
    : { content: textParts(asText(output) ?? "") };
  return toTurns([{ ...message, role: "assistant" }])!;
}

function isCallList(output: unknown): output is Fields[] {
  return Array.isArray(output) && output.length > 0 &&
    output.every((call) => isObject(call) && isObject(call.function ?? call.functionCall));
}

function textParts(text: string): unknown[] {
  if (!CALL_TYPES.some((type) => text.includes(type))) return [text];
  return text.split("\n").filter(Boolean).map((line) => {
    const call = line.startsWith("{") && parseJson(line);
    return isObject(call) && CALL_TYPES.includes(`${call.type}`) ? call : line;
  });
}
