import { smallestInteger } from "../../stats/search.ts";
import type { LinkedTurn } from "../../trials/transcript.ts";
import { turnKey } from "../../trials/turn_keys.ts";
import { findOperations } from "./calls.ts";
import type { Span } from "./span.ts";
import type { SpanStore } from "./span_store.ts";
import { agentOf, isSameAgent, mainThread, splitInput } from "./threads.ts";
import { shortHash } from "./values.ts";

/** How a trace with no session begins and ends. Text is hashed, and 0 is none. */
const ENDS = [
  "start",
  // How many turns its first call was given, and those turns: all, and up to their last answer.
  "depth",
  "asked",
  "continues",
  // Its last call's input and answer, which is `asked` again if its only call failed.
  "whole",
  // The ids of the tool calls that it continues from, and of those that it ends in.
  "answersCalls",
  "makesCalls",
  "responseId",
  "previousResponseId",
  "prompt",
  "promptStart",
  "tools",
] as const;

type End = typeof ENDS[number];
type Join = (a: number, b: number) => void;

/** The same request this soon after a failure is its retry. */
const RETRY_MS = 5 * 60_000;
/** How many of the latest traces with the same history are considered, which bounds the work. */
const CANDIDATES = 100;

/**
 * The traces of each conversation, in the order of the files. Traces are joined by their session,
 * or else where one's history extends another's. Each is continued at most once, so two users who
 * open with the same words stay apart.
 */
export function* joinTraces(store: SpanStore): Generator<number[]> {
  const joinedTo = Int32Array.from(store.sessions.keys());
  const firstOf = (trace: number): number => {
    while (joinedTo[trace] !== trace) trace = joinedTo[trace] = joinedTo[joinedTo[trace]];
    return trace;
  };
  const join: Join = (a, b) => {
    const firsts = [firstOf(a), firstOf(b)];
    joinedTo[Math.max(...firsts)] = Math.min(...firsts);
  };
  joinBySession(store, join);
  joinByHistory(store, join);

  const next = new Int32Array(joinedTo.length);
  for (let trace = joinedTo.length - 1; trace > 0; trace--) {
    const first = firstOf(trace);
    if (first === trace) continue;
    next[trace] = next[first];
    next[first] = trace;
  }
  for (const first of joinedTo.keys()) {
    if (joinedTo[first] !== first) continue;
    const members = [first];
    for (let member = next[first]; member > 0; member = next[member]) members.push(member);
    yield members;
  }
}

function joinBySession({ sessions }: SpanStore, join: Join): void {
  const firsts = new Map<number, number>();
  for (const [trace, session] of sessions.entries()) {
    if (firsts.has(session)) join(trace, firsts.get(session)!);
    else if (session) firsts.set(session, trace);
  }
}

function joinByHistory(store: SpanStore, join: Join): void {
  // A gigabyte may hold millions of calls, which as objects would take a gigabyte too.
  const columns = Object.fromEntries(
    ENDS.map((name) => [name, new Float64Array(store.sessions.length)]),
  ) as Record<End, Float64Array>;
  const loose: number[] = [];
  for (const [trace, session] of store.sessions.entries()) {
    const ends = session ? undefined : findEnds(store.load([trace]));
    if (!ends) continue;
    // A column takes no memory until it is written to.
    for (const name of ENDS) if (ends[name] !== 0) columns[name][trace] = ends[name];
    loose.push(trace);
  }
  const { start, depth, asked, continues, whole, responseId, previousResponseId } = columns;
  const agent = (trace: number): { prompt: number; promptStart: number; tools?: number } => ({
    prompt: columns.prompt[trace],
    promptStart: columns.promptStart[trace],
    tools: columns.tools[trace] || undefined,
  });

  const named = new Set(previousResponseId);
  const byResponse = new Map(
    loose.filter((trace) => responseId[trace] && named.has(responseId[trace]))
      .map((trace) => [responseId[trace], trace]),
  );
  const continued = continues.toSorted();
  const open = new Map<number, number[]>();
  // Among equal histories, the ids of tool calls or the prompt may tell. Else it is the latest.
  const claim = (history: number, trace: number, within: number): number | undefined => {
    const earlier = open.get(history) ?? [];
    const own = earlier.slice(-CANDIDATES).filter((other) =>
      isSameAgent(agent(other), agent(trace)) && !(start[trace] - start[other] > within)
    );
    const found =
      own.findLast((other) =>
        columns.makesCalls[other] && columns.makesCalls[other] === columns.answersCalls[trace]
      ) ?? own.findLast((other) => columns.prompt[other] === columns.prompt[trace]) ?? own.at(-1);
    if (found !== undefined) earlier.splice(earlier.lastIndexOf(found), 1);
    if (earlier.length === 0) open.delete(history);
    return found;
  };
  // Times may be whole seconds, or missing. Of a failure and its retry, the failure is first.
  const isAnswered = (trace: number): number => Number(whole[trace] !== asked[trace]);
  loose.sort((a, b) => start[a] - start[b] || depth[a] - depth[b] || isAnswered(a) - isAnswered(b));
  for (const trace of loose) {
    const before = previousResponseId[trace]
      ? byResponse.get(previousResponseId[trace])
      : claim(asked[trace], trace, RETRY_MS) ?? claim(continues[trace], trace, Infinity);
    if (before !== undefined) join(before, trace);
    if (isAnswered(trace) && !isIn(continued, whole[trace])) continue;
    if (!open.get(whole[trace])?.push(trace)) open.set(whole[trace], [trace]);
  }
}

function isIn(sorted: Float64Array, value: number): boolean {
  return sorted[smallestInteger((n) => !(sorted[n - 1] < value), 1) - 1] === value;
}

/** Nothing for a trace that is a whole conversation, or has no messages. */
function findEnds(spans: readonly Span[]): Record<End, number> | undefined {
  const { calls } = findOperations(spans);
  if (calls.length === 0 || calls.some(({ kind }) => kind === "conversation")) return undefined;
  const thread = mainThread(calls);
  const first = thread.calls[0];
  const last = thread.calls.at(-1)!;
  const { said } = splitInput(first);
  if (said.length === 0) return undefined;
  const user = spans.find((span) => span.user)?.user ?? "";
  const hash = (turns: readonly LinkedTurn[]): number =>
    turns.length > 0 ? shortHash(user + turns.map(turnKey).join("\n")) : 0;
  const callIds = (turn?: LinkedTurn): number =>
    shortHash(turn?.tool_calls?.map(({ id }) => id).join());
  const answered = said.findLastIndex(({ role }) => role === "assistant") + 1;
  const { prompt, promptStart, tools } = agentOf(first);
  return {
    start: first.start ?? NaN,
    depth: said.length,
    asked: hash(said),
    continues: hash(said.slice(0, answered)),
    whole: hash([...splitInput(last).said, ...last.output ?? []]),
    answersCalls: callIds(said[answered - 1]),
    makesCalls: callIds(last.output?.at(-1)),
    responseId: shortHash(last.responseId),
    previousResponseId: shortHash(first.previousResponseId),
    prompt: shortHash(prompt),
    promptStart: shortHash(promptStart),
    tools: shortHash(tools),
  };
}
