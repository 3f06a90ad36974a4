/** What every trace format is read into. All text here is private, and not yet redacted. */

import type { Usage } from "../../models/usage.ts";

/** A message in the shape of OpenAI's Chat Completions, which a case's input also has. */
export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  /** `arguments` is JSON text. Ids are unique within a conversation. */
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** A tool as the model was offered it. */
export interface ToolDefinition {
  type: "function";
  function: { name: string; description?: string; parameters?: object; strict?: boolean };
}

/** One call to a model, counted once however many spans record it. */
export interface LoggedCall {
  model?: string;
  usage: Usage;
  costUsd?: number;
  latencyMs?: number;
  hasFailed: boolean;
  /** It wrote one of the conversation's `messages`, and was not a sub-agent's or a helper's. */
  isMain: boolean;
  /** The log has only its conversation's totals, which stand on the last call. */
  isCountedLater?: boolean;
}

/** All that the traces hold of one conversation. */
export interface Conversation {
  /** Its session's id or, without one, its trace's. */
  id: string;
  /** The file, and the name of its format. */
  source: { file: string; format: string };
  /** In ISO 8601. */
  startedAt?: string;
  /** The time that users waited, over all their turns. */
  latencyMs?: number;
  /** The main thread, in order, with each message once. */
  messages: ChatMessage[];
  /** How many of those came before the first logged call, as its history. */
  history: number;
  tools: ToolDefinition[];
  /**
   * The request's other settings that a replay keeps, such as `tool_choice`, by their Chat names.
   */
  settings: Record<string, unknown>;
  calls: LoggedCall[];
  /** How many times tools were called, by any agent in it. */
  toolCalls: number;
  /** A call, a tool or the whole trace ended in an error. */
  hasError: boolean;
  /** Users' own ratings, from 0 to 1. A judge's scores are not among them. */
  ratings: number[];
  /** Labels that the application attached, such as `request_type` or `escalated`. */
  labels: Record<string, string>;
  /**
   * Why it cannot be replayed, such as that its content was not recorded. Its calls still count.
   */
  leftOut?: string;
}
