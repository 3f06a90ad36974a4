import type { Usage } from "../../models/usage.ts";
import type { LinkedTurn } from "../../trials/transcript.ts";
import type { Fields } from "../json/lines.ts";
import type { ToolDefinition } from "./conversation.ts";

/** One logged operation, in any format. Spans of a trace with the same id are parts of one. */
export interface Span {
  traceId: string;
  id: string;
  parentId?: string;
  sessionId?: string;
  /** What to call its conversation, where `traceId` is made up. */
  name?: string;
  /** A `conversation` is a whole one in `input`, with its calls not told apart. */
  kind?: "call" | "conversation" | "tool" | "agent";
  /** Milliseconds since 1970. */
  start?: number;
  end?: number;
  /** Where the log gives a duration in place of an end. */
  latencyMs?: number;
  hasFailed?: boolean;
  labels?: Record<string, string>;
  /** On the application's own scale. */
  ratings?: { name: string; value: number }[];
  /** Calls of different users are never joined by their history. */
  user?: string;

  model?: string;
  usage?: Usage;
  costUsd?: number;
  input?: LinkedTurn[];
  output?: LinkedTurn[];
  /** The system prompt, where it is logged apart from the messages. */
  instructions?: string;
  tools?: ToolDefinition[];
  settings?: Fields;
  responseId?: string;
  /** The input holds only what came after this response. */
  previousResponseId?: string;
  /** Why the call cannot be replayed. */
  leftOut?: string;

  tool?: { name?: string; callId?: string };
  toolResult?: string;
}

/** Where a record stands in the files. */
export interface Place {
  file: string;
  /** Its place among the file's records, from 1. */
  number: number;
}

/** How to tell and read one format's records. */
export interface TraceReader {
  format: string;
  isRecord(record: Fields): boolean;
  /** The record's spans, or why it has none. */
  read(record: Fields, place: Place): Span[] | string;
}

/** Why a conversation cannot be replayed. */
export const LEFT_OUT = {
  noContent: "its messages were not recorded",
  cutOff: "its messages were cut off, or are in an unknown shape",
  onServer: "its earlier turns stayed on the provider's server",
  hostedTool: "the provider ran a tool itself",
  media: "it holds an image, audio or a file",
  rewritten: "the application rewrote its tool calls as text",
  handedOver: "it was handed from one agent to another",
  promptGrew: "its system prompt grew from call to call",
  noResult: "a tool's result was not recorded",
  noAnswer: "the model never answered",
} as const;

/** One span from its parts. A later part overrides the fields that it knows. */
export function mergeSpan(first: Span, ...parts: Partial<Span>[]): Span {
  const span: Fields = { ...first };
  for (const part of parts) {
    for (const [key, value] of Object.entries(part)) span[key] = value ?? span[key];
  }
  return span as unknown as Span;
}
