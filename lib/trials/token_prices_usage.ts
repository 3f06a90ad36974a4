import { ParityError, quote } from "../core/error.ts";
import { plainNumber } from "./cells.ts";
import { Numbers } from "./columns.ts";
import type { Frame } from "./frame.ts";
import { columnName } from "./header.ts";
import type { Usage } from "./token_prices.ts";

const details = (name: string): string[] =>
  ["prompt_tokens_details", "input_tokens_details"].map((parent) => `${parent}.${name}`);
const google = (name: string): string[] => [name, name.replaceAll("_", "")];

/** What the kit, OpenAI, Anthropic and Google call each count. */
const FIELDS = {
  input: ["input_tokens"],
  prompt: ["prompt_tokens", ...google("prompt_token_count")],
  toolPrompt: google("tool_use_prompt_token_count"),
  read: ["cached_tokens", ...details("cached_tokens"), ...google("cached_content_token_count")],
  written: ["cache_write_tokens", ...details("cache_write_tokens")],
  readBeside: ["cache_read_input_tokens"],
  writtenBeside: ["cache_creation_input_tokens"],
  written1h: ["cache_write_1h_tokens", "cache_creation.ephemeral_1h_input_tokens"],
  output: ["output_tokens", "completion_tokens", ...google("candidates_token_count")],
  thoughts: google("thoughts_token_count"),
  reasoning: ["reasoning_tokens"],
};
type Field = keyof typeof FIELDS;

const spellings = (field: Field): string[] =>
  ["", "usage.", "usagemetadata.", "usage_metadata."]
    .flatMap((prefix) => FIELDS[field].map((name) => prefix + name));

/** Every column that can hold a token count, a provider's own `usage` object included. */
export const TOKEN_COLUMNS: readonly string[] = (Object.keys(FIELDS) as Field[]).flatMap(spellings);

/** A call's usage with every field present; NaN is unknown. */
export type Counts = Record<keyof Usage | "reasoningTokens", number>;

/**
 * A provider's own `usage` object in the kit's terms. OpenAI counts cache reads within the input and
 * reasoning within the output; Anthropic counts the cache beside the input, and Google thoughts
 * beside the output.
 *
 * ```ts
 * import { normalizeUsage } from "@parity-kit/parity";
 *
 * const usage = { input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 50 };
 * console.log(normalizeUsage(usage).inputTokens); // 1000
 * ```
 */
export function normalizeUsage(usage: object): Required<Usage> {
  const flat = new Map(numbersIn(usage, ""));
  const { reasoningTokens: _, ...counts } = countsOf((field) =>
    spellings(field).map((name) => flat.get(name)).find((value) => value !== undefined) ?? NaN
  );
  const entries = Object.entries(counts).map(([key, n]) => [key, Number.isNaN(n) ? null : n]);
  return Object.fromEntries(entries);
}

/** Reads each row's usage from whichever token columns the frame has. */
export function usageReader(frame: Frame): (row: number) => Counts {
  const columns = Object.fromEntries((Object.keys(FIELDS) as Field[]).map((field) => [
    field,
    spellings(field).filter((name) => frame.columns.has(name)).map((name) => tokens(frame, name)),
  ]));
  return (row) =>
    countsOf((field) => {
      for (const values of columns[field]) if (!Number.isNaN(values[row])) return values[row];
      return NaN;
    });
}

function countsOf(get: (field: Field) => number): Counts {
  const either = (a: number, b: number): number => Number.isNaN(a) ? b : a;
  const [read, written] = [get("read"), get("written")];
  const [readBeside, writtenBeside] = [get("readBeside") || 0, get("writtenBeside") || 0];
  // A gateway that gives both kinds of count has added Anthropic's to the input already.
  const beside = Number.isNaN(read) && Number.isNaN(written) ? readBeside + writtenBeside : 0;
  const thoughts = get("thoughts");
  return {
    inputTokens: either(get("prompt"), get("input") + beside) + (get("toolPrompt") || 0),
    cachedTokens: either(read, readBeside),
    cacheWriteTokens: either(written, writtenBeside || get("written1h") || 0),
    cacheWrite1hTokens: get("written1h") || 0,
    outputTokens: either(get("output") + (thoughts || 0), thoughts),
    reasoningTokens: Number.isNaN(thoughts) ? get("reasoning") || 0 : 0,
  };
}

function tokens(frame: Frame, name: string): Float64Array {
  const column = frame.columns.get(name)!;
  if (column instanceof Numbers) return column.values;
  const values = column.values.map((value) => value === null ? NaN : plainNumber(`${value}`));
  return Float64Array.from(column.codes, (code, row) => {
    if (code === 0 || values[code] >= 0) return values[code];
    throw new ParityError(
      `${frame.where(row)}: ${name} is ${quote(column.at(row))}. Write a count of tokens, or ` +
        "leave the cell blank if it is unknown.",
    );
  });
}

function numbersIn(object: object, prefix: string): [string, number][] {
  return Object.entries(object).flatMap(([key, value]): [string, number][] => {
    const name = prefix + columnName(key);
    if (typeof value === "number") return [[name, value]];
    return typeof value === "object" && value !== null ? numbersIn(value, `${name}.`) : [];
  });
}
