import { createHash } from "node:crypto";
import type { LinkedTurn } from "../../trials/transcript.ts";
import { findOperations } from "./calls.ts";
import type { SpanStore, Trace } from "./span_store.ts";
import { mainThread, splitInput, turnKey } from "./threads.ts";

/** How a trace with no session begins and ends. Histories are hashed. */
interface Ends {
  trace: number;
  start: number;
  /** How many turns its first call was given. */
  depth: number;
  /** Its first input, and that input up to its last answer. */
  asked: number;
  continues?: number;
  /** Its whole thread, which ends in no answer if its last call failed. */
  whole: number;
  isUnanswered: boolean;
  /** The ids of the tool calls that it continues from, and of those that it ends in. */
  answersCalls?: string;
  makesCalls?: string;
  responseId?: string;
  previousResponseId?: string;
}

/** The same request this soon after a failure is its retry. */
const RETRY_MS = 5 * 60_000;

/**
 * The traces of each conversation, in the order of the files. Traces are joined by their session,
 * or else where one's history extends another's. Each is continued at most once, so two users who
 * open with the same words stay apart.
 */
export function* joinTraces(store: SpanStore): Generator<Trace[]> {
  const traces = [...store.traces.values()];
  const joinedTo = Int32Array.from(traces.keys());
  const firstOf = (trace: number): number => {
    while (joinedTo[trace] !== trace) trace = joinedTo[trace] = joinedTo[joinedTo[trace]];
    return trace;
  };
  const join = (a: number, b: number): void => {
    const firsts = [firstOf(a), firstOf(b)];
    joinedTo[Math.max(...firsts)] = Math.min(...firsts);
  };

  const sessions = new Map<string, number>();
  const loose: Ends[] = [];
  for (const [number, trace] of traces.entries()) {
    const { sessionId } = trace;
    if (sessionId === undefined) loose.push(...findEnds(store, trace, number));
    else if (sessions.has(sessionId)) join(number, sessions.get(sessionId)!);
    else sessions.set(sessionId, number);
  }
  joinByHistory(loose.splice(0), join);

  const next = new Int32Array(traces.length);
  for (let trace = traces.length - 1; trace > 0; trace--) {
    const first = firstOf(trace);
    if (first === trace) continue;
    next[trace] = next[first];
    next[first] = trace;
  }
  for (const [first, trace] of traces.entries()) {
    if (joinedTo[first] !== first) continue;
    const members = [trace];
    for (let member = next[first]; member > 0; member = next[member]) members.push(traces[member]);
    yield members;
  }
}

function joinByHistory(loose: Ends[], join: (a: number, b: number) => void): void {
  const named = new Set(loose.flatMap(({ previousResponseId }) => previousResponseId ?? []));
  const byResponse = new Map(
    loose.filter(({ responseId }) => named.has(responseId!)).map((ends) => [ends.responseId, ends]),
  );
  const wanted = new Set(loose.flatMap(({ continues }) => continues ?? []));
  const open = new Map<number, Ends[]>();
  for (const ends of loose.sort((a, b) => a.start - b.start || a.depth - b.depth)) {
    const failed = open.get(ends.asked) ?? [];
    const earlier = open.get(ends.continues!) ?? [];
    const isRetry = failed.at(-1)?.isUnanswered && !(ends.start - failed.at(-1)!.start > RETRY_MS);
    // Among equal histories, the ids of tool calls may tell. Else the latest is the likeliest.
    const at = ends.answersCalls
      ? earlier.findLastIndex(({ makesCalls }) => makesCalls === ends.answersCalls)
      : -1;
    const before = ends.previousResponseId
      ? byResponse.get(ends.previousResponseId)
      : (isRetry ? failed.pop() : earlier.splice(at, 1)[0]);
    if (before) join(before.trace, ends.trace);
    if (!wanted.has(ends.whole) && !ends.isUnanswered) continue;
    if (!open.get(ends.whole)?.push(ends)) open.set(ends.whole, [ends]);
  }
}

/** None for a trace that is a whole conversation, or has no messages. */
function findEnds(store: SpanStore, trace: Trace, number: number): Ends[] {
  const spans = store.load([trace]);
  const { calls } = findOperations(spans);
  if (calls.length === 0 || calls.some(({ kind }) => kind === "conversation")) return [];
  const thread = mainThread(calls);
  const first = thread.calls[0];
  const last = thread.calls.at(-1)!;
  const { said } = splitInput(first);
  if (said.length === 0) return [];
  const user = spans.find((span) => span.user)?.user ?? "";
  const hash = (turns: readonly LinkedTurn[]): number =>
    Number(
      createHash("sha256").update(user + turns.map(turnKey).join("\n")).digest().readBigUInt64BE(),
    );
  const callIds = (turn?: LinkedTurn): string | undefined =>
    turn?.tool_calls?.map(({ id }) => id).join();
  const answered = said.findLastIndex(({ role }) => role === "assistant") + 1;
  return [{
    trace: number,
    start: first.start ?? NaN,
    depth: said.length,
    asked: hash(said),
    continues: answered > 0 ? hash(said.slice(0, answered)) : undefined,
    whole: hash([...splitInput(last).said, ...last.output ?? []]),
    isUnanswered: !last.output?.length,
    answersCalls: callIds(said[answered - 1]),
    makesCalls: callIds(last.output?.at(-1)),
    responseId: last.responseId,
    previousResponseId: first.previousResponseId,
  }];
}
