import { ParityError } from "../../core/error.ts";
import { ObjectWriter } from "../../table/build/object_writer.ts";
import type { Text } from "../bytes/content.ts";
import { loadLogReaders } from "../logs/readers.ts";
import type { LogFacts, LogReader, RowReader, Target } from "../target.ts";
import { jsonArrayParser } from "./array.ts";
import { rowsInside } from "./document.ts";
import { isObject, jsonLinesParser, parseJson, type TextParser } from "./lines.ts";

/** Whether the text starts as JSON does. A header such as `[provider] prompt` does not. */
export function isJson(head: string): boolean {
  return /^\s*(\{|\[\s*([[\]{]|$))/.test(head);
}

/** Streams JSON Lines, a JSON array, or a JSON document that holds rows, into a builder. */
export async function readJson(
  { head, chunks }: Text,
  target: Target,
): Promise<LogFacts | undefined> {
  const [firstLine, ...after] = head.trimStart().split("\n");
  const first = parseJson(firstLine);
  const isLines = isObject(first) && after.some((line) => line.trim() !== "");
  const rows = new Rows(target, await loadLogReaders(head, { ...target, isLines }));
  const parser = isLines
    ? jsonLinesParser(target.path, (value, line) => rows.add(value, line))
    : jsonArrayParser(head, (row) => rows.add(row), await documentParser(rows, target));
  for await (const chunk of chunks) parser.write(chunk);
  parser.end();
  return await rows.end();
}

/** Gives a file's objects to the reader that the first of them calls for. */
class Rows {
  readonly logReaders: readonly LogReader[];
  document: unknown;
  #reader: RowReader | undefined;
  #target: Target;

  constructor(target: Target, logReaders: readonly LogReader[]) {
    this.#target = target;
    this.logReaders = logReaders;
  }

  /** The harness that writes rows like this one, if any. */
  readerForRow(row: unknown): LogReader | undefined {
    if (!isObject(row) || "case_id" in row) return undefined;
    return this.logReaders.find(({ isRow }) => isRow?.(row));
  }

  /** The harness that writes documents like this one, if any. */
  readerForDocument(document: unknown): LogReader | undefined {
    return isObject(document)
      ? this.logReaders.find(({ isDocument }) => isDocument?.(document))
      : undefined;
  }

  /** Without a log's reader, the objects are the rows of a table. */
  start(log: LogReader | undefined): RowReader {
    if (this.#reader) return this.#reader;
    if (log) return this.#reader = log.open(this.#target);
    const { builder, path, mayBeWide, divert } = this.#target;
    const writer = new ObjectWriter(builder, { name: path, mayBeWide, divert });
    return this.#reader = {
      add: (row, line) => writer.add(row, line),
      end: () => void writer.flush(),
    };
  }

  add(row: unknown, line?: number): void {
    (this.#reader ?? this.start(this.readerForRow(row))).add(row, line);
  }

  end(): ReturnType<RowReader["end"]> {
    return this.#reader?.end(this.document);
  }
}

async function documentParser(rows: Rows, target: Target): Promise<TextParser> {
  const { path } = target;
  const { jsonStreamParser } = await import("./stream.ts");
  let isDocument = false;
  return jsonStreamParser(path, {
    item(value, list, root) {
      const log = list === ""
        ? undefined
        : rows.readerForDocument(root) ?? rows.readerForRow(value);
      if (list === "") rows.add(value);
      else if (log?.rowLists?.test(list)) rows.start(log).add(value);
      else return rows.logReaders.some(({ ignoredLists }) => ignoredLists?.test(list));
      isDocument = list !== "";
      return true;
    },
    whole(value) {
      if (Array.isArray(value)) return;
      if (rows.document !== undefined) {
        throw new ParityError(
          "malformed_file",
          `${path} goes on after its JSON ends. Keep one log in a file.`,
          { path },
        );
      }
      const log = rows.readerForDocument(value);
      if (log) rows.start(log);
      if (isDocument || log) rows.document = value;
      else if (!isObject(value) || rows.readerForRow(value)) rows.add(value);
      else for (const row of rowsInside(value, target)) rows.add(row);
    },
  });
}
