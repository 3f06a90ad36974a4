// deno-lint-ignore-file no-explicit-any -- a log's lines are JSON of several providers' shapes
import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { withFile } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";
import { readJsonLines } from "../../formats/json/lines.ts";
import { textChunks } from "../../formats/bytes/text_chunks.ts";
import { normalizeUsage, withServiceTier } from "../../models/usage.ts";
import { FrameBuilder } from "../../table/build/frame_builder.ts";
import { ObjectWriter } from "../../table/build/object_writer.ts";
import { CASE_COLUMNS } from "../../trials/schema/trial_schema.ts";
import { calledTools, toTurns } from "../../trials/transcript.ts";
import type { Reply } from "../calls/call.ts";
import { type Joinable, joinCalls } from "../conversations/join_calls.ts";
import { answerPositions, isAssistant } from "../conversations/logged_steps.ts";
import { type Case, type LoggedCall, parseCases, RUNNABLE_CASE_SCHEMA } from "./cases.ts";
import { answerText } from "./chat.ts";

const CARRIED = [...CASE_COLUMNS, "expected", "finding", "fixtures"];
/** Calls that differ in one of these were meant as cases of their own. */
const OWN_LABELS = ["case_id", "expected", "finding", "family"];
/** Settings that are replayed, and are no part of a case's id. */
const MINOR_SETTINGS = ["parallel_tool_calls", "stop", "stop_sequences"];
const REQUEST_PARTS = {
  "messages": "prompt",
  "contents": "prompt",
  "system": "system",
  "systemInstruction.parts": "system",
  "tools": "tools",
};

/** The cases of a log. */
export interface CallLog {
  cases: Case[];
  /** Where `prompt-cache` finds the parts of a request, such as `prompt: "request.messages"`. */
  columns: Record<string, string>;
  warnings: Notice[];
}

/** One line of a log. */
interface Line extends Joinable {
  number: number;
  request: { messages: any[]; history?: number };
  hash: string;
  /** Its id as a case of its own. */
  id: string;
  labels: Record<string, any>;
  answer?: { message: object; reply: Reply };
  /** Where its own answers start: at its response or, in a bare list of messages, its `history`. */
  history: number;
}

/**
 * The cases in a JSON Lines log with a line for each chat call or each conversation. A conversation
 * is one case, and so is a request made twice.
 */
export async function readCallLog(path: string): Promise<CallLog> {
  const lines: Line[] = [];
  const columns: CallLog["columns"] = {};
  const take = (record: any, number: number): void => {
    const within = ["request", "body"].filter((key) => record?.[key] ?? record?.request?.[key]);
    const body = within.reduce((outer, key) => outer[key] ?? outer, record);
    const turns = body?.messages ?? body?.contents;
    if (!Array.isArray(turns) || turns.length === 0) {
      throw new ParityError(
        "malformed_file",
        `${path}, line ${number}: there are no messages here. Each line is one chat call: ` +
          '{"messages": [...]}, or {"request": {...}, "response": {...}}.',
        { path, line: number },
      );
    }
    for (const [field, column] of Object.entries(REQUEST_PARTS)) {
      const at = [...within, field].join(".");
      const isGiven = field.split(".").reduce((outer, key) => outer?.[key], body);
      if (isGiven && at !== column && at !== "messages") columns[column] = at;
    }
    lines.push(toLine(record, body, number));
  };
  await withFile(path, () => Promise.resolve(readJsonLines(textChunks(path), path, take)));
  if (lines.length === 0) throw new ParityError("no_rows", `${path} has no calls.`, { path });

  const conversations = withoutRepeats(joinLines(lines));
  const repeats = lines.length - conversations.flat().length;
  const builder = new FrameBuilder(RUNNABLE_CASE_SCHEMA);
  const writer = new ObjectWriter(builder, { name: path });
  for (const conversation of conversations) {
    writer.add(caseRow(conversation), conversation.at(-1)!.number);
  }
  writer.flush();
  const takenIds = new Set(conversations.map((conversation) => conversation.at(-1)!.id));
  return {
    cases: parseCases(builder.finish()).map((item, i) => {
      const logged = conversations[i].at(-1)!.answer?.reply;
      const fields = logged ? { ...item.fields, logged: logged.text } : item.fields;
      return { ...item, fields, logged, calls: loggedCalls(conversations[i], takenIds) };
    }),
    columns,
    warnings: repeats === 0 ? [] : [
      notice(
        "repeated_calls",
        `${count(repeats, "logged call repeats", "logged calls repeat")} an earlier request, and ` +
          "each request is replayed as one case.",
        { repeats },
      ),
    ],
  };
}

function toLine(record: any, body: any, number: number): Line {
  const turns: any[] = body.messages ?? body.contents;
  const response = record.response?.body ?? record.response;
  const endsInAnswer = !response && isAssistant(turns.at(-1));
  const messages = (endsInAnswer ? turns.slice(0, -1) : turns)
    .map((turn) => ({ role: "user", ...turn }));
  const system = body.system ?? body.systemInstruction?.parts;
  const settings = (keys: string[]): object =>
    Object.fromEntries(keys.map((key) => [key, body[key] ?? undefined]));
  const { tools, response_format } = body;
  const asked = {
    system,
    messages,
    tools,
    response_format,
    ...settings(["tool_choice", "cache_control"]),
  };
  // A request may end in the first words of its answer, which are then no logged step.
  const history = isAssistant(messages.at(-1)) ? messages.length : undefined;
  const request = { ...asked, ...settings(MINOR_SETTINGS), history };
  const all = { ...record.metadata, ...record };
  const labels = Object.fromEntries(
    ["case_id", ...CARRIED].flatMap((name) =>
      (all[name] ?? null) === null ? [] : [[name, all[name]]]
    ),
  );
  const hash = hashJson(asked);
  const given = endsInAnswer ? { message: turns.at(-1) } : response;
  const answer = given ? loggedAnswer(given, { ...all, model: body.model }) : undefined;
  const session = all.conversation_id ?? all.session_id;
  return {
    number,
    request,
    hash,
    id: `${all.case_id ?? all.custom_id ?? `call-${hash.slice(0, 12)}`}`,
    labels,
    session: session?.toString(),
    answer,
    history: endsInAnswer ? Math.min(Number(all.history) || 0, messages.length) : messages.length,
    turns: (answer && toTurns([...messages, answer.message])) ?? [],
  };
}

/** The lines of each conversation. A call with no answer is a case of its own, and comes last. */
function joinLines(lines: readonly Line[]): Line[][] {
  const answered = lines.filter(({ turns }) => turns.length > 0);
  const mayFollow = ({ labels: earlier }: Line, { labels: later }: Line): boolean =>
    OWN_LABELS.every((name) => !(name in earlier) || earlier[name] === later[name]);
  const joined = joinCalls(answered, mayFollow);
  // In a log of whole conversations few lines continue another, and those are users who open alike.
  const isWhole = (line: Line): boolean => !line.session && answersOf([line]).length > 1;
  const opening = joined.filter(([first]) => isWhole(first)).length;
  const conversations = 2 * opening > answered.filter(isWhole).length
    ? joinCalls(answered, (earlier, later) => !isWhole(later) && mayFollow(earlier, later))
    : joined;
  return [
    ...conversations.sort((a, b) => a[0].number - b[0].number),
    ...lines.filter(({ turns }) => turns.length === 0).map((line) => [line]),
  ];
}

/** Drops a conversation that is there twice, and a call that failed or was made again within one. */
function withoutRepeats(conversations: readonly Line[][]): Line[][] {
  const steps = conversations.filter(({ length }) => length > 1).flat();
  const answered = new Set(steps.map(({ id, hash }) => `${id} ${hash}`));
  const inSessions = new Set(steps.map(({ id, hash, session }) => `${id} ${hash} ${session}`));
  const seen = new Set<string>();
  return conversations.filter((conversation) => {
    const { id, hash, session, answer } = conversation.at(-1)!;
    const partition = partitionOf(conversation);
    const isMadeAgain = conversation.length === 1 && partition !== "holdout" &&
      (answer
        ? session && inSessions.has(`${id} ${hash} ${session}`)
        : answered.has(`${id} ${hash}`));
    // A repeat that is marked as holdout stays, so that its twins are held out too.
    const key = `${id} ${hash} ${partition}`;
    return !isMadeAgain && !seen.has(key) && seen.add(key);
  });
}

/** A conversation is in the holdout if any of its calls is. */
function partitionOf(conversation: readonly Line[]): string | undefined {
  const named = conversation.flatMap(({ labels }) => labels.partition ?? []);
  return named.some((name) => /holdout/i.test(name)) ? "holdout" : named.at(-1);
}

/** Where the answers of a conversation stand among its messages. */
function answersOf(conversation: readonly Line[]): number[] {
  const [first] = conversation;
  const { request: { messages }, answer } = conversation.at(-1)!;
  if (!answer) return [];
  const all = answerPositions([...messages, answer.message]);
  // System prompts may come and go between calls, so the history is counted in answers.
  return all.slice(answerPositions(first.request.messages.slice(0, first.history)).length);
}

function caseRow(conversation: readonly Line[]): Record<string, unknown> {
  const { id, session, request, answer } = conversation.at(-1)!;
  const { messages } = request;
  const labels = Object.assign({}, ...conversation.map(({ labels }) => labels));
  const opening = messages.find(({ role }) => role === "user") ?? messages;
  const answers = answersOf(conversation);
  const history = answers[0] === answerPositions(messages)[0] ? undefined : answers[0];
  return {
    ...Object.fromEntries(CARRIED.map((name) => [name, labels[name]])),
    case_id: id,
    family: labels.family ?? session ?? `chat-${hashJson(opening).slice(0, 12)}`,
    partition: partitionOf(conversation),
    input: JSON.stringify(
      answers.length > 1
        ? { ...request, messages: [...messages, answer!.message], history }
        : request,
    ),
  };
}

/**
 * Each answer's own line. A line keeps the id that it would have as a case, for the journal, unless
 * another conversation has taken that: two conversations must not share one draw of an answer.
 */
function loggedCalls(conversation: readonly Line[], takenIds: Set<string>): Case["calls"] {
  const { length } = answersOf(conversation);
  if (length <= 1) return undefined;
  const calls: (LoggedCall | undefined)[] = Array(length).fill(undefined);
  let from = 0;
  for (const line of conversation) {
    const at = answersOf([conversation[0], line]).length - 1;
    if (at < from) continue;
    calls.fill({ isPaidLater: true }, Math.max(from, at + 1 - answersOf([line]).length), at);
    const journalId = takenIds.has(line.id) ? undefined : line.id;
    const input = line.request.history ? undefined : JSON.stringify(line.request);
    calls[at] = { input, reply: line.answer!.reply, journalId };
    takenIds.add(line.id);
    from = at + 1;
  }
  return calls;
}

function loggedAnswer(response: any, record: any): Line["answer"] {
  const choice = response.choices?.[0] ?? response.candidates?.[0] ?? response;
  const message = typeof response === "string"
    ? { content: response }
    : choice.message ?? (response.candidates ? choice.content ?? {} : response);
  const ending = choice.finish_reason ?? choice.finishReason ?? choice.stop_reason ?? "";
  const isRefused = message.refusal || response.promptFeedback?.blockReason ||
    /content_filter|refusal|SAFETY|RECITATION|PROHIBITED|BLOCKLIST|SPII/.test(ending);
  const text = answerText(message);
  // An error, or a shape that is not known, is no answer: it must not score as an empty one.
  const hasAnswer = ending || isRefused || "content" in Object(message) || text;
  if (text === undefined || response.error || !hasAnswer) return undefined;
  const cost = record.cost_usd ?? record.cost;
  const { content, parts, tool_calls, function_call } = Object(message);
  const said = { role: "assistant", content, parts, tool_calls, function_call };
  const ownTurns = toTurns([said])!;
  const reply: Reply = {
    status: /length|max_tokens|context_window/i.test(ending)
      ? "truncated"
      : isRefused
      ? "refused"
      : "ok",
    text,
    ownTurns,
    toolsCalled: calledTools(ownTurns),
    model: response.model ?? response.modelVersion ?? record.model,
    responseId: response.id ?? response.responseId,
    usage: withServiceTier(
      normalizeUsage(response.usage ?? response.usageMetadata ?? record.usage ?? {}),
      response.service_tier,
    ),
    costUsd: typeof cost === "number" ? cost : undefined,
    latencyMs: typeof record.latency_ms === "number" ? record.latency_ms : undefined,
  };
  return { message: said, reply };
}
