import { ParityError } from "../../core/error.ts";
import { ObjectWriter } from "../../table/build/object_writer.ts";
import type { Text } from "../bytes/content.ts";
import { rowsInside } from "./document.ts";
import { jsonLinesParser, parseJson, type TextParser } from "./lines.ts";
import { harnessOfRow, isInspectLog, isObject, mentionsHarness } from "../logs/recognise.ts";
import type { LogFacts, Target } from "../target.ts";

/** Takes the objects of one file. */
export interface RowReader {
  add(row: unknown, line?: number): void;
  /** `document` is what stood around the rows, if anything. */
  end(document?: unknown): LogFacts | undefined | Promise<LogFacts | undefined>;
}

type Harnesses = typeof import("../logs/harnesses.ts").HARNESSES;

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
  const harnesses = isLines && !mentionsHarness(head)
    ? undefined
    : (await import("../logs/harnesses.ts")).HARNESSES;

  const rows = new Rows(target, harnesses);
  const parser = isLines
    ? jsonLinesParser(target.path, (value, line) => rows.add(value, line))
    : await documentParser(rows, target);
  for await (const chunk of chunks) parser.write(chunk);
  parser.end();
  return await rows.end();
}

/** Gives a file's objects to the reader that the first of them calls for. */
class Rows {
  document: unknown;
  #reader: RowReader | undefined;
  #target: Target;
  #harnesses: Harnesses | undefined;

  constructor(target: Target, harnesses: Harnesses | undefined) {
    this.#target = target;
    this.#harnesses = harnesses;
  }

  start(harness: keyof Harnesses | undefined): RowReader {
    if (this.#reader) return this.#reader;
    if (harness && this.#harnesses) return this.#reader = this.#harnesses[harness](this.#target);
    const { builder, path, mayBeWide } = this.#target;
    const writer = new ObjectWriter(builder, { name: path, mayBeWide });
    return this.#reader = {
      add: (row, line) => writer.add(row, line),
      end: () => void writer.flush(),
    };
  }

  add(row: unknown, line?: number): void {
    (this.#reader ?? this.start(harnessOfRow(row))).add(row, line);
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
      if (isInspectLog(root) && list === "samples") rows.start("inspect").add(value);
      else if (list === "") rows.add(value);
      else if (/^(results\.)?results$/.test(list) && harnessOfRow(value)) rows.add(value);
      else return /^(reductions|(results\.)?table\.body)$/.test(list);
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
      if (isInspectLog(value)) rows.start("inspect");
      if (isDocument || isInspectLog(value)) rows.document = value;
      else if (!isObject(value) || harnessOfRow(value)) rows.add(value);
      else for (const row of rowsInside(value, target)) rows.add(row);
    },
  });
}
