/** From files to the records that a reader knows. */

import { basename, dirname, join, resolve } from "node:path";
import { withFile } from "../../io/files.ts";
import { type OnProgress, readContent, type Text } from "../bytes/content.ts";
import { listResultFiles } from "../inputs.ts";
import { type Fields, isObject, jsonLinesParser, parseJson } from "../json/lines.ts";
import { jsonStreamParser } from "../json/stream.ts";
import { TRACE_READERS } from "./readers/readers.ts";
import type { TraceReader } from "./span.ts";

/** A file of traces, or a request's body with the file of its response. */
export interface TraceFile {
  path: string;
  responsePath?: string;
}

/** What to do with a file's records. */
export interface RecordHandlers {
  take(record: Fields, reader: TraceReader): void;
  /** `line` is known in JSON Lines. */
  skip(reason: string, line?: number): void;
  onProgress?: OnProgress;
  /** Asked after each piece of text, with the characters read so far. */
  isDone?(characters: number): boolean;
}

/** The keys under which exports and APIs keep their records. */
const WRAPPERS = ["data", "runs", "spans", "traces", "trace", "conversations", "logs", "calls"];
const OTLP_SPANS = /(scopeSpans|instrumentationLibrarySpans)\.\d+\.spans$/;
/** The depth of a span in a wrapped OTLP envelope. */
const DEEPEST_LIST = 7;

/** Each file once. `x-request.json` and `x-response.json` beside it are one call. */
export async function listTraceFiles(paths: readonly string[]): Promise<TraceFile[]> {
  const files = new Map<string, TraceFile>();
  for (const given of paths) {
    for (const path of await listResultFiles(given)) files.set(resolve(path), { path });
  }
  for (const [path, file] of files) {
    if (!/request[^/\\]*\.json$/.test(basename(path))) continue;
    const other = join(dirname(path), basename(path).replace(/(.*)request/, "$1response"));
    file.responsePath = files.get(other)?.path;
    files.delete(other);
  }
  return [...files.values()];
}

/** Streams a file's records: JSON Lines, a list, or a document that holds them. */
export async function readRecords(file: TraceFile, handlers: RecordHandlers): Promise<void> {
  const add = (value: unknown, line?: number): void => {
    if (Array.isArray(value)) return value.forEach((item) => add(item, line));
    const record = isObject(value) ? value : {};
    const reader = readerFor(record);
    if (reader) return handlers.take(record, reader);
    const key = WRAPPERS.find((key) => typeof record[key] === "object" && record[key]);
    if (key) add(record[key], line);
    else handlers.skip("a record is in no known trace format", line);
  };
  if (!file.responsePath) return await readValues(file.path, add, handlers);
  const requests: unknown[] = [];
  const responses: unknown[] = [];
  await readValues(file.path, (body) => requests.push(body), handlers);
  await readValues(file.responsePath, (body) => responses.push(body), handlers);
  if (requests.length !== 1 || responses.length !== 1) return add([requests, responses]);
  add({ request: requests[0], response: responses[0] });
}

function readerFor(record: Fields): TraceReader | undefined {
  return TRACE_READERS.find((reader) => reader.isRecord(record));
}

function readValues(
  path: string,
  add: (value: unknown, line?: number) => void,
  { skip, onProgress = () => {}, isDone }: RecordHandlers,
): Promise<void> {
  const notJson = (): Promise<void> => Promise.resolve(skip("a file is not JSON"));
  const text = async ({ head, chunks }: Text): Promise<void> => {
    const isLines = isJsonLines(head, path);
    if (!isLines && !/^\s*[[{]/.test(head)) return notJson();
    const parser = isLines
      ? jsonLinesParser(path, add, (line) => skip("a line is not valid JSON", line))
      : jsonStreamParser(path, {
        deepestList: DEEPEST_LIST,
        whole: add,
        item(value, list) {
          const isRecord = list === "" || OTLP_SPANS.test(list) ||
            (WRAPPERS.includes(list) && isObject(value) && readerFor(value) !== undefined);
          if (isRecord) add(value);
          return isRecord;
        },
      });
    let characters = 0;
    for await (const chunk of chunks) {
      parser.write(chunk);
      if (isDone?.(characters += chunk.length)) return;
    }
    parser.end();
  };
  return withFile(
    path,
    () => readContent(path, { text, zip: notJson, parquet: notJson }, onProgress),
  );
}

/** The first line may be longer than the head, or cut off where a log was rotated. */
function isJsonLines(head: string, path: string): boolean {
  const lines = head.trimStart().split("\n", 2);
  if (/^(\[|\{\s*$)/.test(lines[0])) return false;
  return /\.(jsonl|ndjson)(\.gz)?$/i.test(path) || lines.some((line) => isObject(parseJson(line)));
}
