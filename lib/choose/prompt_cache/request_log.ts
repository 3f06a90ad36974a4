import { listOf, ParityError, quote } from "../../core/error.ts";
import { count, duration, integer } from "../../core/format.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { checkOptions, optionNames, requireNumber } from "../../core/options.ts";
import { hashText } from "../../core/random.ts";
import { FrameBuilder, type MappingOptions } from "../../table/build/frame_builder.ts";
import { plainNumber } from "../../table/cells.ts";
import type { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import type { TableSchema } from "../../table/schema.ts";
import { frameFromObjects } from "../../table/table.ts";
import { parseTime } from "../../table/times.ts";
import { requireFilled } from "../../trials/check/trial_frame.ts";
import { rowUsageReader } from "../../trials/cost/row_usage.ts";
import { AMOUNT } from "../../trials/schema/trial_schema.ts";

/** One row per request. */
export const REQUEST_SCHEMA: TableSchema = {
  noun: "request",
  required: ["timestamp"],
  columns: {
    timestamp: { type: "label", aliases: ["time", "created", "created_at", "start_time"] },
    hash_ids: { type: "label", aliases: ["block_hashes", "blocks"] },
    system: { type: "label", isPrivate: true, aliases: ["system_prompt", "instructions"] },
    tools: { type: "label", isPrivate: true },
    prompt: { type: "label", isPrivate: true, aliases: ["messages", "input"] },
    input_tokens: { ...AMOUNT, aliases: ["input_length"] },
    output_tokens: {
      ...AMOUNT,
      aliases: ["output_length"],
    },
  },
};

/** How to read a request log. */
export interface RequestOptions extends Pick<MappingOptions, "column" | "decimal"> {
  /** Tokens in each block of `hash_ids`. Default: 512. */
  blockTokens?: number;
  /** `s`, `ms`, `us` or `ns`, for timestamps that are numbers. Unix times need none. */
  timeUnit?: string;
}

export const REQUEST_OPTIONS: readonly string[] = optionNames<RequestOptions>()(
  "column",
  "decimal",
  "blockTokens",
  "timeUnit",
);

/** One request, with no text left in it. */
export interface LoggedRequest {
  /** Milliseconds. */
  time: number;
  inputTokens: number;
  /** NaN if unknown. */
  outputTokens: number;
  /** For each block, a number that stands for the whole prompt up to the end of that block. */
  prefixes: Int32Array;
  blockTokens: number;
}

/** Requests in order of time. */
export interface RequestLog {
  /** In the order in which they were made. */
  requests: LoggedRequest[];
  /** How many different prefixes there are. */
  prefixes: number;
  /** Requests whose tokens were estimated from their characters or blocks. */
  estimated: number;
  /** From reading the log. */
  warnings: Notice[];
}

const CHARACTERS_PER_TOKEN = 4;
const BLOCK_CHARACTERS = 128;

/**
 * A request log from objects, with the same checks as a file.
 *
 * ```ts
 * import { loadPrices, promptCache, requestsFrom } from "@parity-kit/parity";
 *
 * const prompt = "Sort this ticket. ".repeat(500);
 * const log = requestsFrom([
 *   { timestamp: "2027-01-04T09:00:00Z", prompt },
 *   { timestamp: "2027-01-04T09:01:00Z", prompt },
 * ]);
 * console.log(promptCache(log, { prices: await loadPrices(), models: ["gpt-5"] }).rows[0]);
 * ```
 */
export function requestsFrom(objects: Iterable<object>, options: RequestOptions = {}): RequestLog {
  checkOptions("requestsFrom", options, REQUEST_OPTIONS);
  return toRequestLog(
    frameFromObjects(objects, new FrameBuilder(REQUEST_SCHEMA, options)),
    options,
  );
}

/** Checks a frame of requests, and cuts each prompt into blocks. */
export function toRequestLog(frame: Frame, options: RequestOptions): RequestLog {
  if (frame.length === 0) {
    throw new ParityError("no_rows", "There are no requests: the log has no rows.");
  }
  const size = requireNumber(option("blockTokens"), options.blockTokens ?? 512, {
    least: 1,
    whole: true,
  });
  const { times, warnings } = requestTimes(frame, requireFilled(frame, "timestamp"), options);
  const usageOf = rowUsageReader(frame);
  const [hashes, ...texts] = ["hash_ids", "tools", "system", "prompt"].map((name) =>
    labelColumn(frame, name)
  );
  const numbered = new Map<number, number>();
  let estimated = 0;

  const requests = Array.from(times, (time, row): LoggedRequest => {
    const ids = hashes?.at(row) ?? null;
    if (ids === null && (texts[2]?.at(row) ?? null) === null) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: the request has no prompt, messages or hash_ids, so its prefix is ` +
          `unknown. If another column holds it, say so with ${option("column", "prompt=THEIRS")}.`,
      );
    }
    const text = ids === null ? texts.map((column) => column?.at(row) ?? "").join("") : "";
    const blocks = ids === null ? textBlocks(text) : `${ids}`.match(/[^\s,;|[\]"']+/g) ?? [];
    const usage = usageOf(row).counts;
    const given = usage.inputTokens || undefined;
    if (given === undefined) estimated++;
    else if (ids !== null && Math.abs(blocks.length - given / size) >= 1) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: ${count(blocks.length, "block")} of ${size} tokens cannot ` +
          `make an input of ${quote(given)} tokens. Give the size of a block with ` +
          `${option("blockTokens")}.`,
        { given },
      );
    }
    const inputTokens = given ??
      (ids === null ? Math.ceil(text.length / CHARACTERS_PER_TOKEN) : blocks.length * size);
    return {
      time,
      inputTokens,
      outputTokens: usage.outputTokens,
      prefixes: numberPrefixes(blocks, numbered),
      blockTokens: ids === null ? inputTokens * BLOCK_CHARACTERS / text.length : size,
    };
  });
  requests.sort((a, b) => a.time - b.time);
  return { requests, prefixes: numbered.size, estimated, warnings };
}

function textBlocks(text: string): string[] {
  const length = Math.ceil(text.length / BLOCK_CHARACTERS);
  return Array.from({ length }, (_, i) => text.substr(i * BLOCK_CHARACTERS, BLOCK_CHARACTERS));
}

/** Chains a 53-bit hash along the blocks, so that a block after a different start is different. */
function numberPrefixes(blocks: readonly string[], numbered: Map<number, number>): Int32Array {
  const prefixes = new Int32Array(blocks.length);
  let high = 1;
  let low = 2;
  for (let i = 0; i < blocks.length; i++) {
    [high, low] = [hashText(blocks[i], high + Math.imul(low, 31)), hashText(blocks[i], low)];
    const key = (high >>> 11) * 2 ** 32 + low;
    let prefix = numbered.get(key);
    if (prefix === undefined) numbered.set(key, prefix = numbered.size);
    prefixes[i] = prefix;
    if (prefix < LIMITS.distinctLabels) continue;
    throw new ParityError(
      "over_limit",
      `The log has over ${integer(LIMITS.distinctLabels)} different blocks, which is the limit. ` +
        "Replay a shorter period.",
    );
  }
  return prefixes;
}

const MILLISECONDS = new Map([["s", 1000], ["ms", 1], ["us", 1e-3], ["ns", 1e-6]]);

/** Unix times from 2001 to 2286, in milliseconds. A number fits them in one unit at most. */
const UNIX_TIMES = [1e12, 1e13];

/** Each row's time in milliseconds, from ISO 8601 text, Unix times or offsets from a start. */
export function requestTimes(
  frame: Frame,
  column: Labels,
  { timeUnit }: { timeUnit?: string },
): { times: Float64Array; warnings: Notice[] } {
  if (timeUnit !== undefined && !MILLISECONDS.has(timeUnit)) {
    throw new ParityError(
      "invalid_option",
      `${option("timeUnit")} is ${quote(timeUnit)}. Write one of ` +
        `${listOf([...MILLISECONDS.keys()])}.`,
      { timeUnit },
    );
  }
  const first = plainNumber(`${column.at(0)}`);
  const isNumeric = !Number.isNaN(first);
  const isUnix = (time: number): boolean => time >= UNIX_TIMES[0] && time < UNIX_TIMES[1];
  const unixUnit = [...MILLISECONDS.values()].find((unit) => isUnix(first * unit));
  const unit = MILLISECONDS.get(timeUnit!) ?? unixUnit;
  // A day with no time would put all its requests at one instant.
  const clockTime = (text: string): number => text.includes(":") ? parseTime(text) : NaN;
  const values = column.values.map((value) =>
    isNumeric ? plainNumber(`${value}`) * (unit ?? 1) : clockTime(`${value}`)
  );
  const isAssumed = isNumeric && unit === undefined;

  let earliest = Infinity;
  let latest = -Infinity;
  const times = Float64Array.from(column.codes, (code, row) => {
    const time = values[code];
    const wayOut = Number.isNaN(time) || (unixUnit && !timeUnit && !isUnix(time))
      ? "Write every time alike: as 2026-10-15T09:30:00Z, or as a number in one unit."
      : isAssumed && !Number.isInteger(time) &&
        `Say its unit with ${option("timeUnit", "s")} or ms.`;
    if (wayOut) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: timestamp is ${quote(column.at(row))}. ${wayOut}`,
      );
    }
    [earliest, latest] = [Math.min(earliest, time), Math.max(latest, time)];
    return time;
  });
  const warning = notice(
    "assumed_time_unit",
    "The timestamps are read as milliseconds, so the log spans " +
      `${duration(latest - earliest)}. If they are seconds, say ${option("timeUnit", "s")}.`,
  );
  return { times, warnings: isAssumed ? [warning] : [] };
}
