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
import { type Case, parseCases, RUNNABLE_CASE_SCHEMA } from "./cases.ts";
import { answerText } from "./chat.ts";

const CARRIED = [...CASE_COLUMNS, "expected", "finding", "fixtures"];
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
 * The cases in a JSON Lines log of chat calls. A request made twice is one case, and the turns of
 * one conversation are one family.
 */
export async function readCallLog(path: string): Promise<CallLog> {
  const builder = new FrameBuilder(RUNNABLE_CASE_SCHEMA);
  const writer = new ObjectWriter(builder, { name: path });
  const answers: (Reply | undefined)[] = [];
  const seen = new Set<string>();
  const columns: CallLog["columns"] = {};
  let repeats = 0;
  const take = (record: any, line: number): void => {
    const within = ["request", "body"].filter((key) => record?.[key] ?? record?.request?.[key]);
    const body = within.reduce((outer, key) => outer[key] ?? outer, record);
    const turns = body?.messages ?? body?.contents;
    if (!Array.isArray(turns) || turns.length === 0) {
      throw new ParityError(
        "malformed_file",
        `${path}, line ${line}: there are no messages here. Each line is one chat call: ` +
          '{"messages": [...]}, or {"request": {...}, "response": {...}}.',
        { path, line },
      );
    }
    for (const [field, column] of Object.entries(REQUEST_PARTS)) {
      const at = [...within, field].join(".");
      const isGiven = field.split(".").reduce((outer, key) => outer?.[key], body);
      if (isGiven && at !== column && at !== "messages") columns[column] = at;
    }
    const response = record.response?.body ?? record.response;
    const endsInAnswer = !response && /^(assistant|model)$/.test(turns.at(-1)?.role);
    const messages = (endsInAnswer ? turns.slice(0, -1) : turns)
      .map((turn) => ({ role: "user", ...turn }));
    const system = body.system ?? body.systemInstruction?.parts;
    const request = { system, messages, tools: body.tools, response_format: body.response_format };
    const labels = { ...record.metadata, ...record };
    const given = labels.case_id ?? labels.custom_id;
    const hash = hashJson(request);
    // A repeat that is marked as holdout stays, so that its twins are held out too.
    const key = `${given} ${hash} ${labels.partition}`;
    if (seen.has(key)) return void repeats++;
    seen.add(key);
    const opening = messages.find(({ role }) => role === "user") ?? messages;
    writer.add({
      ...Object.fromEntries(CARRIED.map((name) => [name, labels[name]])),
      case_id: given ?? `call-${hash.slice(0, 12)}`,
      family: labels.family ?? labels.conversation_id ?? labels.session_id ??
        `chat-${hashJson(opening).slice(0, 12)}`,
      input: JSON.stringify(request),
    }, line);
    const answer = endsInAnswer ? { message: turns.at(-1) } : response;
    answers.push(answer ? loggedReply(answer, { ...labels, model: body.model }) : undefined);
  };
  await withFile(path, () => Promise.resolve(readJsonLines(textChunks(path), path, take)));
  writer.flush();
  if (answers.length === 0) throw new ParityError("no_rows", `${path} has no calls.`, { path });
  return {
    cases: parseCases(builder.finish()).map((item, i) => ({ ...item, logged: answers[i] })),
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

function loggedReply(response: any, record: any): Reply | undefined {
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
  return {
    status: /length|max_tokens|context_window/i.test(ending)
      ? "truncated"
      : isRefused
      ? "refused"
      : "ok",
    text,
    toolsCalled: calledTools(toTurns([{ ...message, role: "assistant" }])!),
    model: response.model ?? response.modelVersion ?? record.model,
    responseId: response.id ?? response.responseId,
    usage: withServiceTier(
      normalizeUsage(response.usage ?? response.usageMetadata ?? record.usage ?? {}),
      response.service_tier,
    ),
    costUsd: typeof cost === "number" ? cost : undefined,
    latencyMs: typeof record.latency_ms === "number" ? record.latency_ms : undefined,
  };
}
