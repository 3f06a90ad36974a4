import { checkOptions } from "../core/options.ts";
import { USAGE_COLUMN } from "../models/usage_fields.ts";
import {
  REQUEST_OPTIONS,
  REQUEST_SCHEMA,
  type RequestLog,
  type RequestOptions,
  toRequestLog,
} from "../choose/prompt_cache/request_log.ts";
import { readFrame } from "./read_file.ts";

/**
 * Reads a request log from one file or several: a `timestamp` for each request, and its `prompt`,
 * `messages` or `hash_ids`. Only hashes of the text are kept.
 *
 * ```ts
 * import { loadPrices, promptCache, readRequests } from "@parity-kit/parity";
 *
 * const log = await readRequests("data/candidates/requests.jsonl");
 * console.log(promptCache(log, { prices: await loadPrices(), models: ["gpt-5"] }).rows[0]);
 * ```
 */
export async function readRequests(
  paths: string | readonly string[],
  options: RequestOptions = {},
): Promise<RequestLog> {
  checkOptions("readRequests", options, REQUEST_OPTIONS);
  const only = [...Object.keys(REQUEST_SCHEMA.columns), USAGE_COLUMN];
  const { frame, warnings } = await readFrame([paths].flat(), REQUEST_SCHEMA, {
    column: options.column,
    decimal: options.decimal,
    only,
  });
  const log = toRequestLog(frame, options);
  return { ...log, warnings: [...warnings, ...log.warnings] };
}
