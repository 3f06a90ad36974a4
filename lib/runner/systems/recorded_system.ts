import { ParityError, quote } from "../../core/error.ts";
import { readFrame } from "../../formats/read_file.ts";
import { parseCallTokens, type Usage, withServiceTier } from "../../models/usage.ts";
import { textRows } from "../../table/frame.ts";
import { INFRASTRUCTURE_FAILURES, OUTPUT_FAILURES } from "../../trials/schema/status.ts";
import { TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";
import { parseToolsCalled, parseTranscript } from "../../trials/transcript.ts";
import { addedUp, type Attempt, type Reply } from "../calls/call.ts";
import { type Case, ORIGINAL } from "../plan/cases.ts";
import type { Sources } from "../plan/sources.ts";
import type { PriceList } from "./pricing.ts";
import type { Setup, System } from "./system.ts";

/** Tables of answers by path, so that many systems can share one file and one reading of it. */
export type AnswerTables = Map<string, Promise<Record<string, string>[]>>;

const ANSWER_SCHEMA = {
  ...TRIAL_SCHEMA,
  noun: "answer",
  required: ["case_id", "output"],
  keepsTypedIds: true,
};

/** Answers that were given before: in the log of calls, or in a table. Replaying them is free. */
export async function recordedSystem(
  setup: Setup,
  context: { prices: PriceList; sources: Sources; tables: AnswerTables },
): Promise<System> {
  const { name, spec: { recorded, model } } = setup;
  const pricing = await context.prices(setup.spec);
  const table = recorded === true ? undefined : await answersIn(recorded!, name, context);
  const callsOf = (item: Case, trial: number): Attempt[] => {
    if (table) return [table.get(JSON.stringify([item.id, item.variant, trial])) ?? []].flat();
    if (trial > 1 || !item.logged) return [];
    const replies = item.calls?.flatMap((call) => call.isPaidLater ? [] : [call.reply]);
    return (replies ?? [item.logged]).map((reply) => ({
      at: "",
      latencyMs: reply?.latencyMs,
      reply,
    }));
  };
  return {
    ...setup,
    identity: { recorded, model },
    variables: [],
    warnings: pricing.warnings,
    price: pricing.price,
    problems: () => Promise.resolve([]),
    // Only a price tells what a call costs without making it, as it would for a live system.
    estimate: () => setup.spec.cost_per_call ?? null,
    answer(_caller, item, trial) {
      const calls = callsOf(item, trial)
        .map((call) => ({ ...call, cost: call.reply ? pricing.cost(call.reply) : null }));
      return Promise.resolve(calls.length === 0 ? [] : [addedUp(calls)]);
    },
  };
}

async function answersIn(
  file: string,
  system: string,
  { sources, tables }: { sources: Sources; tables: AnswerTables },
): Promise<Map<string, Attempt>> {
  const path = sources.path(file);
  if (!tables.has(path)) {
    tables.set(path, readFrame([path], ANSWER_SCHEMA).then(({ frame }) => textRows(frame)));
  }
  const rows = (await tables.get(path)!).filter((row) => (row.system ?? system) === system);
  if (rows.length === 0) {
    throw new ParityError(
      "no_rows",
      `${path} has no row whose system is ${quote(system)}. Check the name.`,
      { path, system },
    );
  }
  const answers = new Map<string, Attempt>();
  const repeats = new Map<string, number>();
  const latest = new Map<string, Record<string, string>>();
  // Of a trial's attempts the last counts, and trials are numbered in the order of the file.
  rows.forEach((row, i) => {
    const key = JSON.stringify([row.case_id, row.variant, row.trial ?? [i]]);
    const [before, now] = [latest.get(key), row].map((one) => one && Number(one.attempt ?? 1));
    if (before === now) {
      throw new ParityError(
        "duplicate_row",
        `${path} has two answers of ${quote(system)} to trial ${row.trial} of case ` +
          `${quote(row.case_id)}. Remove one, or number it as another trial.`,
        { path, system },
      );
    }
    if (!(before! > now!)) latest.set(key, row);
  });
  for (const row of latest.values()) {
    const wording = [row.case_id, row.variant ?? ORIGINAL];
    const trial = (repeats.get(JSON.stringify(wording)) ?? 0) + 1;
    repeats.set(JSON.stringify(wording), trial);
    answers.set(JSON.stringify([...wording, trial]), recordedAttempt(row));
  }
  return answers;
}

function recordedAttempt(row: Record<string, string>): Attempt {
  const number = (name: string): number | undefined => name in row ? Number(row[name]) : undefined;
  const fault = INFRASTRUCTURE_FAILURES.find((status) => status === row.status);
  const reply: Reply = {
    status: OUTPUT_FAILURES.find((status) => status === row.status) ?? "ok",
    text: row.output ?? "",
    costUsd: number("cost_model") ?? number("cost_usd"),
    model: row.model_used,
    responseId: row.response_id,
    transcript: parseTranscript(row.transcript ?? "") ?? undefined,
    toolsCalled: row.tools_called === undefined ? undefined : parseToolsCalled(row.tools_called),
    usage: {
      inputTokens: number("input_tokens"),
      cachedTokens: number("cached_tokens"),
      cacheWriteTokens: number("cache_write_tokens"),
      cacheWrite1hTokens: number("cache_write_1h_tokens"),
      outputTokens: number("output_tokens"),
      serviceTier: withServiceTier<Usage>({}, row.service_tier).serviceTier,
      calls: row.call_tokens === undefined ? undefined : parseCallTokens(row.call_tokens),
    },
  };
  // An answer that nobody has graded yet is an answer all the same.
  const failure = fault && (fault !== "ungraded" || row.output === undefined)
    ? { status: fault, message: "as recorded", canRetry: false, isFree: false }
    : undefined;
  return { at: row.timestamp ?? "", latencyMs: number("latency_ms"), reply, failure };
}
