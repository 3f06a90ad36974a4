import { parsedJson } from "../plan/json_text.ts";

/** A message as any provider writes it. */
export type RawMessage = { role?: unknown };

/** A chat request as a case's input has it, with any other settings. */
export type RawRequest = { system?: unknown; messages: RawMessage[]; history?: unknown };

/** The request in a case's input, if that is JSON with `messages` or a list of them. */
export function rawRequest(input: string): RawRequest | undefined {
  const value = /^\s*[[{]/.test(input) ? parsedJson(input) : undefined;
  const request = Object(Array.isArray(value) ? { messages: value } : value);
  const isChat = Array.isArray(request.messages) &&
    request.messages.some((message: RawMessage) => message?.role);
  return isChat ? request : undefined;
}

/** Whether the assistant wrote this message. Google calls it the model. */
export function isAssistant(message: RawMessage | undefined): boolean {
  return message?.role === "assistant" || message?.role === "model";
}

/**
 * The request in an input that ends in the assistant's message, and so is a logged conversation.
 * Where all of it is `history`, that message is the start of the answer, for the model to finish.
 */
export function loggedRequest(input: string): RawRequest | undefined {
  const request = rawRequest(input);
  if (!request || request.history === request.messages.length) return undefined;
  return isAssistant(request.messages.at(-1)) ? request : undefined;
}

/**
 * Where the assistant answers, from the `history`th message on. A greeting that follows only the
 * system prompt answers nothing, and messages in a row are one answer.
 */
export function answerPositions(messages: readonly RawMessage[], history = 0): number[] {
  const opening = messages.findIndex((message) =>
    !isAssistant(message) && !/^(system|developer)$/.test(`${message?.role}`)
  );
  return [...messages.keys()].filter((at) =>
    opening >= 0 && at > opening && at >= history && isAssistant(messages[at]) &&
    (at === history || !isAssistant(messages[at - 1]))
  );
}
