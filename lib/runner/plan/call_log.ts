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
import {
  caseInput,
  caseLabels,
  type Line,
  loggedCalls,
  toConversations,
} from "../conversations/log_lines.ts";
import { answerPositions, isAssistant } from "../conversations/logged_request.ts";
import { type Case, parseCases, RUNNABLE_CASE_SCHEMA } from "./cases.ts";
import { answerText } from "./chat.ts";

const CARRIED = ["case_id", ...CASE_COLUMNS, "expected", "finding", "fixtures"];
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

/**
 * The cases in a JSON Lines log with a line for each chat call or each conversation. A conversation
 * is one case, and so is a request made twice. With `hasAnswers`, a bare list of messages is read
 * up to the assistant's last, since a user's parting words are no request.
 */
export async function readCallLog(
  path: string,
  { hasAnswers = false }: { hasAnswers?: boolean } = {},
): Promise<CallLog> {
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
    const isTalk = body === record && !record.response && (hasAnswers || "history" in record);
    const end = isTalk ? turns.findLastIndex(isAssistant) + 1 : 0;
    const messages = answerPositions(turns.slice(0, end)).length > 0 ? turns.slice(0, end) : turns;
    lines.push(toLine(record, { ...body, messages }, number));
  };
  await withFile(path, () => Promise.resolve(readJsonLines(textChunks(path), path, take)));
  if (lines.length === 0) throw new ParityError("no_rows", `${path} has no calls.`, { path });

  const conversations = toConversations(lines);
  const repeats = lines.length - conversations.flat(2).length;
  const builder = new FrameBuilder(RUNNABLE_CASE_SCHEMA);
  const writer = new ObjectWriter(builder, { name: path });
  const lastLines = conversations.map((threads) => threads.at(-1)!.at(-1)!);
  conversations.forEach((threads, i) => {
    const blank = Object.fromEntries(CARRIED.map((name) => [name, undefined]));
    const input = JSON.stringify(caseInput(threads));
    writer.add({ ...blank, ...caseLabels(threads), input }, lastLines[i].number);
  });
  writer.flush();
  const cases = parseCases(builder.finish());
  const takenIds = new Set(cases.map(({ id }) => id));
  return {
    cases: cases.map((item, i) => {
      const logged = lastLines[i].answer?.reply;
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
  const turns: any[] = body.messages;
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
    CARRIED.flatMap((name) => (all[name] ?? null) === null ? [] : [[name, all[name]]]),
  );
  const hash = hashJson(asked);
  const given = endsInAnswer ? { message: turns.at(-1) } : response;
  const answer = given ? loggedAnswer(given, { ...all, model: body.model }) : undefined;
  const session = all.conversation_id ?? all.session_id;
  return {
    number,
    request,
    hash,
    givenId: (all.case_id ?? all.custom_id)?.toString(),
    labels,
    session: session?.toString(),
    answer,
    history: endsInAnswer ? Math.min(Number(all.history) || 0, messages.length) : messages.length,
    turns: (answer && toTurns([...messages, answer.message])) ?? [],
  };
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
