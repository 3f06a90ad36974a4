import { calledTools, type LinkedTurn } from "../../trials/transcript.ts";
import { type Call, duration, findOperations } from "./calls.ts";
import type { ChatMessage, Conversation, LoggedCall } from "./conversation.ts";
import { LEFT_OUT, type Span } from "./span.ts";
import { mainThread, type Thread } from "./threads.ts";

/** What OpenInference and LiteLLM write in place of hidden text. */
const HIDDEN = /^(__REDACTED__|redacted-by-litellm)$/;
const MEDIA = /^\[(image|audio|video|document|file)\]$/m;

/** What the spans of one conversation come to; nothing if no model was called. */
export function assemble(
  spans: readonly Span[],
): Omit<Conversation, "id" | "source" | "ratings"> | undefined {
  const { calls: recorded, toolRuns, latencyMs, hasError } = findOperations(spans);
  const calls = withConversationsSplit(recorded);
  if (calls.length === 0) return undefined;
  const thread = mainThread(calls);
  const unanswered = recorded.findLast(({ kind }) => kind === "conversation")?.input ?? [];
  const answered = unanswered.findLastIndex(({ role }) => role === "assistant") + 1;
  if (answered > 0) thread.turns.push(...unanswered.slice(answered));
  const { messages, lacksResult } = toChatMessages(thread, toolRuns);
  const writers = new Set(thread.writers.values());
  const tools = thread.calls.flatMap(({ tools = [] }) => tools);
  const first = spans.reduce((first, { start = Infinity }) => Math.min(first, start), Infinity);
  const inOrder = spans.toSorted((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const leftOut = whyLeftOut(thread, calls) ?? (lacksResult ? LEFT_OUT.noResult : undefined);
  return {
    ...first < Infinity && { startedAt: new Date(first).toISOString() },
    ...latencyMs !== undefined && { latencyMs },
    messages,
    history: thread.system.length + thread.history,
    tools: [...new Map(tools.map((tool) => [tool.function.name, tool])).values()],
    settings: sharedSettings(thread.calls),
    calls: calls.map((call) => toLoggedCall(call, writers.has(call))),
    // Either the answers or the tools' own spans may be missing.
    toolCalls: Math.max(
      calledTools(calls.flatMap(({ output = [] }) => output)).length,
      toolRuns.length,
    ),
    hasError,
    labels: Object.fromEntries(inOrder.flatMap(({ labels = {} }) => Object.entries(labels))),
    ...leftOut && { leftOut },
  };
}

/**
 * A whole conversation is a call for each answer after the user's first message, less those that an
 * earlier line of its session holds. Its totals are not known apart, and stand on its last call.
 */
function withConversationsSplit(calls: readonly Call[]): Call[] {
  let earlier: LinkedTurn[] = [];
  return calls.flatMap((call) => {
    if (call.kind !== "conversation") return [call];
    const { input: turns = [], usage, costUsd } = call;
    const isExtended = earlier.every((turn, i) => turn.content === turns[i]?.content);
    const firstAsked = turns.findIndex(({ role }) => role === "user");
    const from = Math.max(firstAsked, isExtended ? earlier.length : 0);
    const places = [...turns.keys()].filter((i) => i >= from && turns[i].role === "assistant");
    earlier = turns;
    return places.map((place): Call => ({
      ...call,
      input: turns.slice(0, place),
      output: [turns[place]],
      hasFailed: false,
      ...places.length > 1 && {
        end: undefined,
        latencyMs: undefined,
        usage: usage && { ...usage, calls: [] },
      },
      ...place !== places.at(-1) && {
        usage: usage && { inputTokens: 0, outputTokens: 0, serviceTier: usage.serviceTier },
        costUsd: costUsd === undefined ? undefined : 0,
        isCountedLater: true,
      },
    }));
  });
}

function toLoggedCall(call: Call, isMain: boolean): LoggedCall {
  const { model, usage = { inputTokens: null, outputTokens: null } } = call;
  const costUsd = call.costUsd ?? usage.billedUsd;
  const latencyMs = duration([call]);
  return {
    ...model && { model },
    usage,
    ...costUsd !== undefined && { costUsd },
    ...!Number.isNaN(latencyMs) && { latencyMs },
    hasFailed: Boolean(call.hasFailed),
    isMain,
    ...call.isCountedLater && { isCountedLater: true },
  };
}

/**
 * A setting of only some calls, such as a tool forced at the first, would be wrong for the rest.
 */
function sharedSettings(calls: readonly Call[]): Conversation["settings"] {
  return Object.fromEntries(
    Object.entries(calls[0].settings ?? {}).filter(([name, value]) =>
      calls.every(({ settings }) => JSON.stringify(settings?.[name]) === JSON.stringify(value))
    ),
  );
}

function whyLeftOut(thread: Thread, calls: readonly Call[]): string | undefined {
  const isHidden = ({ input, output, hasFailed }: Call): boolean =>
    !input || !(output || hasFailed) ||
    [...input, ...output ?? []].some(({ content }) => HIDDEN.test(content));
  // A call that cannot be read may have been one of the main thread's.
  const unread = calls.find((call) => !call.isInTool && isHidden(call));
  if (unread) return unread.leftOut ?? LEFT_OUT.noContent;
  const hasMedia = thread.turns.some(({ content }) => MEDIA.test(content));
  return thread.calls.find(({ leftOut }) => leftOut)?.leftOut ?? thread.leftOut ??
    (thread.writers.size === 0 ? LEFT_OUT.noAnswer : hasMedia ? LEFT_OUT.media : undefined);
}

/**
 * Gives each tool call an id of its own, and ties each result to a call of the answer before it:
 * by id, else by name, else by position. The last answer's results come from the tools' spans.
 */
function toChatMessages(
  { system, turns, calls }: Thread,
  toolRuns: readonly Span[],
): { messages: ChatMessage[]; lacksResult: boolean } {
  const messages: ChatMessage[] = [];
  const ids = new Set<string>();
  let waiting: { id: string; loggedId: unknown; name: string }[] = [];
  let lacksResult = false;
  const answer = (at: number, content: string): void => {
    const [call] = waiting.splice(at, 1);
    if (call) messages.push({ role: "tool", content, tool_call_id: call.id });
    else lacksResult = true;
  };
  const placeOf = (id: unknown, name?: string): number => {
    const at = id ? waiting.findIndex(({ loggedId }) => loggedId === id) : -1;
    return at >= 0 ? at : waiting.findIndex((call) => call.name === name);
  };
  for (const { role, content, name, tool_calls = [], tool_call_id } of [...system, ...turns]) {
    if (role === "tool") {
      answer(Math.max(0, placeOf(tool_call_id, name)), content);
      continue;
    }
    lacksResult ||= waiting.length > 0;
    waiting = tool_calls.map(({ id: loggedId, name }) => {
      let id = typeof loggedId === "string" ? loggedId : "";
      for (let n = ids.size + 1; id === "" || ids.has(id); n++) id = `call_${n}`;
      ids.add(id);
      return { id, loggedId, name };
    });
    const made = tool_calls.map(({ name, arguments: given }, i) => ({
      id: waiting[i].id,
      type: "function" as const,
      function: { name, arguments: given || "{}" },
    }));
    messages.push({ role, content, ...made.length > 0 && { tool_calls: made } });
  }
  for (const { tool, toolResult, start } of toolRuns) {
    const at = placeOf(tool?.callId, tool?.name);
    if (at >= 0 && toolResult !== undefined && start! >= calls.at(-1)!.start!) {
      answer(at, toolResult);
    }
  }
  return { messages, lacksResult };
}
