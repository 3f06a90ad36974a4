// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import type { FrameBuilder, RowSink } from "../trials/frame_builder.ts";
import { unguarded } from "./spreadsheet_guard.ts";
import { requireShortRecord } from "./text_chunks.ts";

/** Streams delimited text with a header row into a builder. */
export function readCsv(chunks: Iterable<string>, path: string, builder: FrameBuilder): void {
  let sink: RowSink | undefined;
  let width = 0;
  for (const { records, lines, delimiter } of csvRecords(chunks, path)) {
    if (!sink) {
      const header = records.shift();
      if (!header) continue;
      lines.shift();
      width = header.length;
      sink = builder.open({ name: path, decimalComma: delimiter === ";" }, header);
    }
    const ragged = records.findIndex((cells) => cells.length !== width);
    if (ragged >= 0) {
      throw new ParityError(
        `${path}, line ${lines[ragged]}: the row has ${count(records[ragged].length, "cell")}, ` +
          `but the header has ${width}. Put quotes around text that holds a separator, and keep ` +
          "the separators of blank cells.",
      );
    }
    sink(records, lines);
  }
}

/** Batches of non-empty records, with the line on which each starts. */
function* csvRecords(
  chunks: Iterable<string>,
  path: string,
): Generator<{ records: string[][]; lines: number[]; delimiter: string }> {
  let parser: Papa.Parser | undefined;
  let [pending, line, delimiter, retryAt] = ["", 1, ",", 0];

  const parse = (isLast: boolean): { records: string[][]; lines: number[]; delimiter: string } => {
    if (!parser) {
      const { meta } = Papa.parse(pending, { preview: 10, skipEmptyLines: "greedy" });
      delimiter = meta.delimiter;
      const newline = meta.linebreak === "\r" ? "\r" : "\n";
      parser = new Papa.Parser({ delimiter, newline, fastMode: false });
    }
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(pending, 0, !isLast);
    const [hasQuotes, hasGuards] = [pending.includes('"'), pending.includes("'")];
    const broken = errors.find((error) => error.row! < data.length)?.row;
    const [records, lines]: [string[][], number[]] = [[], []];
    for (let i = 0; i < data.length; i++) {
      const cells = data[i];
      if (i === broken) {
        throw new ParityError(
          `${path}, line ${line}: a quote is misplaced or never closed. Inside a quoted cell, ` +
            'write " as "".',
        );
      }
      if (cells.some((cell) => cell.trim() !== "")) {
        records.push(hasGuards ? cells.map(unguarded) : cells);
        lines.push(line);
      }
      line += hasQuotes ? cells.join("").split("\n").length : 1;
    }
    pending = pending.slice(meta.cursor);
    retryAt = 2 * pending.length; // keeps one very long record from being parsed over and over
    requireShortRecord(pending, path, line);
    return { records, lines, delimiter };
  };

  for (const chunk of chunks) {
    pending += chunk;
    if (pending.length > retryAt) yield parse(false);
  }
  yield parse(true);
}
