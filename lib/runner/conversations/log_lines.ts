/** From the lines of a call log to its conversations. */

import { hashJson } from "../../io/hash.ts";
import type { LoggedCall, Reply } from "../calls/call.ts";
import { type Joinable, joinCalls } from "./join_calls.ts";
import {
  answerPositions,
  isAssistant,
  type RawMessage,
  type RawRequest,
} from "./logged_request.ts";

/** Calls that differ in one of these were meant as cases of their own. */
const OWN_LABELS = ["case_id", "expected", "finding", "family"];

/** One line of a log. It has no `turns` if it has no answer. */
export interface Line extends Joinable {
  number: number;
  request: RawRequest;
  hash: string;
  /** The id that it gives itself. */
  givenId?: string;
  /** The case columns that it fills. */
  labels: Record<string, unknown>;
  answer?: { message: RawMessage; reply: Reply };
  /** How many of its messages are context: all before a response, or a bare list's `history`. */
  history: number;
}

/** Calls of which each repeats the one before as its history. */
type Thread = readonly Line[];

/** A session has several threads if its history was cut or rewritten, or it made side calls. */
export type LoggedThreads = readonly Thread[];

/** The conversations of a log, each once. A call with no answer is one of its own. */
export function toConversations(lines: readonly Line[]): LoggedThreads[] {
  const threads = withoutRetries(toThreads(lines));
  const sessions = Map.groupBy(threads, (thread, i) => {
    const { session, labels } = thread.at(-1)!;
    const isStep = session && answersOf(thread).length > 0;
    return isStep ? JSON.stringify([session, OWN_LABELS.map((name) => labels[name])]) : i;
  });
  const seen = new Set<string>();
  return [...sessions.values()]
    .map((own) => own.sort((a, b) => a.at(-1)!.number - b.at(-1)!.number))
    .filter((conversation) => {
      // A repeat that is marked as holdout stays, so that its twins are held out too.
      const { case_id, partition } = caseLabels(conversation);
      const key = `${case_id} ${conversation.at(-1)!.at(-1)!.hash} ${partition}`;
      return !seen.has(key) && seen.add(key);
    });
}

/** A conversation's columns. It is in the holdout if any of its calls is. */
export function caseLabels(threads: LoggedThreads): Record<string, unknown> {
  const lines = threads.flat();
  const last = lines.at(-1)!;
  const { messages } = lines[0].request;
  const opening = messages.find(({ role }) => role === "user") ?? messages;
  const held = lines.find(({ labels }) => /holdout/i.test(`${labels.partition}`));
  const labels = Object.assign({}, ...lines.map(({ labels }) => labels));
  const hash = threads.length > 1 ? hashJson(lines.map(({ hash }) => hash)) : last.hash;
  return {
    ...labels,
    case_id: lineId({ ...last, hash }),
    family: labels.family ?? last.session ?? `chat-${hashJson(opening).slice(0, 12)}`,
    partition: held?.labels.partition ?? labels.partition,
  };
}

/** A conversation as a case's input. That of a single call is its request, without the answer. */
export function caseInput(threads: LoggedThreads): RawRequest {
  const { request } = threads.at(-1)!.at(-1)!;
  const answers = threads.flatMap(answersOf);
  if (answers.length <= 1) return request;
  const messages = threads.flatMap((thread, i) => {
    const all = messagesOf(thread);
    const newFrom = all.slice(0, answersOf(thread)[0]).findLastIndex(isAssistant) + 1;
    return i === 0 ? all : all.slice(newFrom).filter(({ role }) => role !== "system");
  });
  const history = answers[0] === answerPositions(messages)[0] ? undefined : answers[0];
  return { ...request, messages, history };
}

/**
 * What the log has of each answer of a conversation; `undefined` for a single call. A line keeps
 * the id that it would have as a case, for the journal, unless that is taken: two conversations
 * must not share one draw of an answer.
 */
export function loggedCalls(
  threads: LoggedThreads,
  takenIds: Set<string>,
): LoggedCall[] | undefined {
  if (threads.flatMap(answersOf).length <= 1) return undefined;
  return threads.flatMap((thread) => {
    const { request } = thread.at(-1)!;
    const inputAt = (at: number): string =>
      JSON.stringify({ ...request, messages: request.messages.slice(0, at), history: undefined });
    const calls = answersOf(thread)
      .map((at): LoggedCall => threads.length > 1 ? { input: inputAt(at) } : {});
    for (const line of thread) {
      const at = answersOf([thread[0], line]).length - 1;
      if (at < 0) continue;
      for (const call of calls.slice(Math.max(0, at + 1 - answersOf([line]).length), at)) {
        call.isPaidLater = !call.reply;
      }
      calls[at].reply = line.answer!.reply;
      if (!line.request.history) calls[at].input = JSON.stringify(line.request);
      if (!takenIds.has(lineId(line))) calls[at].journalId = lineId(line);
      takenIds.add(lineId(line));
    }
    return calls;
  });
}

function toThreads(lines: readonly Line[]): Thread[] {
  const answered = lines.filter(({ turns }) => turns.length > 0);
  const mayFollow = ({ labels: earlier }: Line, { labels: later }: Line): boolean =>
    OWN_LABELS.every((name) => !(name in earlier) || earlier[name] === later[name]);
  const joined = joinCalls(answered, mayFollow);
  // In a log of whole conversations few lines continue another, and those are users who open alike.
  const isWhole = (line: Line): boolean => !line.session && answersOf([line]).length > 1;
  const opening = joined.filter(([first]) => isWhole(first)).length;
  const threads = 2 * opening > answered.filter(isWhole).length
    ? joinCalls(answered, (earlier, later) => !isWhole(later) && mayFollow(earlier, later))
    : joined;
  return [
    ...threads.sort((a, b) => a[0].number - b[0].number),
    ...lines.filter(({ turns }) => turns.length === 0).map((line) => [line]),
  ];
}

/** Drops a lone call whose request is answered elsewhere: it failed, or its session asked again. */
function withoutRetries(threads: readonly Thread[]): Thread[] {
  const key = (line: Line, session?: string): string =>
    JSON.stringify([lineId(line), line.hash, session]);
  const keys = (line: Line): string[] => [key(line), key(line, line.session)];
  const answered = new Set(threads.filter(({ length }) => length > 1).flat().flatMap(keys));
  return threads.filter((thread) => {
    const [line] = thread;
    if (thread.length > 1 || /holdout/i.test(`${line.labels.partition}`)) return true;
    if (!line.answer) return !answered.has(key(line));
    const isRetry = line.session && answered.has(key(line, line.session));
    for (const one of keys(line)) answered.add(one);
    return !isRetry;
  });
}

function lineId({ givenId, hash }: Line): string {
  return givenId ?? `call-${hash.slice(0, 12)}`;
}

function messagesOf(thread: Thread): RawMessage[] {
  const { request: { messages }, answer } = thread.at(-1)!;
  return answer ? [...messages, answer.message] : [];
}

/** Where a thread's own answers stand. Prompts come and go, so history is counted in answers. */
function answersOf(thread: Thread): number[] {
  const [{ request: { messages }, history }] = thread;
  return answerPositions(messagesOf(thread))
    .slice(answerPositions(messages.slice(0, history)).length);
}
