/** What a trial answered, and when two answers are the same. */

import type { ColumnChoice } from "../table/build/frame_builder.ts";
import { type Frame, labelColumn, textAt } from "../table/frame.ts";
import { ARMS } from "./pairing/arms.ts";
import type { Pairs } from "./pairing/pairs.ts";
import { hasAnswer, isOutputFailure } from "./schema/status.ts";
import { OUTPUT_NAMES } from "./schema/usual_columns.ts";
import { systemRows } from "./scoring/scored.ts";
import { parseToolsCalled, parseTranscript, type Turn } from "./transcript.ts";
import { turnKey, withoutPrompts } from "./turn_keys.ts";

/** Columns that hold or stand for a trial's answer. */
export const ANSWER_COLUMNS: ColumnChoice = [
  OUTPUT_NAMES,
  "transcript",
  "tools_called",
  "answer_id",
];

/** Where only answers that differ are labelled: the cases of each other kind in a bank that give its level. */
export const LEVEL_SAMPLE = 30;

/** Whether the trials say what was answered. */
export function hasAnswers({ columns }: Frame): boolean {
  return ["output", "transcript", "answer_id"].some((name) => columns.has(name));
}

/**
 * A function from a row to a text that is the same just where the answers are: their words, and every
 * turn and tool call that led to them. It is `null` where the answer is not on record, and so for
 * one that called tools and has no transcript.
 */
export function answerKeys(frame: Frame): (row: number) => string | null {
  const ids = labelColumn(frame, "answer_id");
  const tools = labelColumn(frame, "tools_called");
  const turnsAt = conversations(frame);
  return (row) => {
    if (ids?.at(row)) return `${ids.at(row)}`;
    const output = textAt(frame, "output", row)?.trim() ?? "";
    const turns = turnsAt(row);
    if (turns) return [output, ...turns.map(turnKey)].join("\0\0");
    const transcript = textAt(frame, "transcript", row);
    if (transcript !== null) return `${output}\0\0${transcript}`;
    const hasUnseenCalls = parseToolsCalled(`${tools?.at(row) ?? "none"}`).length > 0;
    return output === "" || hasUnseenCalls ? null : output;
  };
}

/** A function from a row to its answer as a reviewer reads it, without the system prompt. */
export function answerTexts(frame: Frame): (row: number) => string {
  const turnsAt = conversations(frame);
  return (row) => {
    const output = textAt(frame, "output", row) ?? "";
    const turns = turnsAt(row);
    if (!turns) return [textAt(frame, "transcript", row), output].filter(Boolean).join("\n\n");
    const endsInOutput = output.trim() === "" || turns.at(-1)?.content.trim() === output.trim();
    const shown: Turn[] = endsInOutput ? turns : [...turns, { role: "assistant", content: output }];
    return JSON.stringify(shown.map(({ tool_calls, ...turn }) => ({
      ...turn,
      tool_calls: tool_calls?.map((call) => ({ type: "function", function: call })),
    })));
  };
}

/**
 * Per case of the layout: 1 if each wording got the same answers from both systems, so that their
 * difference is exactly 0 however they are scored. Two output failures count as the same.
 */
export function identicalCases({ scored, systems }: Pick<Pairs, "scored" | "systems">): Uint8Array {
  const { frame, layout: { variants, cases } } = scored;
  const keyAt = answerKeys(frame);
  const surplus = new Map<string, number>();
  const isIdentical = new Uint8Array(cases.count).fill(1);
  for (const arm of ARMS) {
    for (const row of systemRows(scored, systems[arm])) {
      if (frame.lastAttempt[row] !== row) continue;
      const status = frame.status[row];
      const answer = isOutputFailure(status) ? "" : hasAnswer(status) ? keyAt(row) : null;
      if (answer === null) isIdentical[cases.codes[variants.codes[row]]] = 0;
      const key = `${variants.codes[row]} ${answer}`;
      surplus.set(key, (surplus.get(key) ?? 0) + (arm === "candidate" ? 1 : -1));
    }
  }
  for (const [key, more] of surplus) if (more !== 0) isIdentical[cases.codes[parseInt(key)]] = 0;
  return isIdentical;
}

function conversations(frame: Frame): (row: number) => Turn[] | null {
  const transcripts = labelColumn(frame, "transcript");
  return (row) => {
    const turns = transcripts ? parseTranscript(`${transcripts.at(row)}`) : null;
    return turns && withoutPrompts(turns);
  };
}
