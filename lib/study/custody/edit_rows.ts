// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { unguarded } from "../../formats/tables/spreadsheet_guard.ts";

/** A row's cells by header. In JSON Lines, a nested field's header has dots. */
export type Cells = Map<string, string>;

/**
 * The cells to set in a row, where `""` blanks one; `"remove"` to drop the row; or `undefined` to
 * leave it.
 */
export type RowEdit = (cells: Cells) => Cells | "remove" | undefined;

/** How to edit a table. */
export interface TableEdit {
  /** The edit for rows under this header; `undefined` if it is no header that is of interest. */
  editFor(header: string[]): RowEdit | undefined;
  /** A column that an edit may set, which is added if need be. */
  added?: string;
}

/** A title above a CSV's header has at most this many lines. */
const TITLE_LINES = 10;

/** CSV or JSON Lines text with some rows edited, and how many. The other rows keep their text. */
export function editRows(text: string, edit: TableEdit): { text: string; rows: number } {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text.slice(mark.length);
  const edited = (body.trimStart().startsWith("{") ? inJsonLines : inCsv)(body, edit);
  return { ...edited, text: mark + edited.text };
}

function inCsv(text: string, { editFor, added }: TableEdit): { text: string; rows: number } {
  for (const delimiter of [",", ";", "\t", "|"]) {
    const { data: opening } = Papa.parse<string[]>(text, { delimiter, preview: TITLE_LINES });
    const headerAt = opening.findIndex((cells) => cells.length > 1 && editFor(cells));
    if (headerAt < 0) continue;
    const header = opening[headerAt];
    const edit = editFor(header)!;
    const isWidened = added !== undefined && !header.includes(added);
    const names = isWidened ? [...header, added] : header;
    const pieces: string[] = [];
    let start = 0;
    let rows = 0;
    Papa.parse<string[]>(text, {
      delimiter,
      step({ data: cells, errors, meta: { cursor } }) {
        // A quote that is never closed would make the rest of the file one cell.
        if (errors.some(({ code }) => code === "MissingQuotes")) throw new SyntaxError("a quote");
        const whole = text.slice(start, cursor);
        const line = whole.replace(/\r?\n$|\r$/, "");
        const end = whole.slice(line.length);
        start = cursor;
        if (pieces.length < headerAt || line.trim() === "") return void pieces.push(whole);
        const isHeader = pieces.length === headerAt;
        const changes = isHeader
          ? undefined
          : edit(new Map(header.map((name, i) => [name, unguarded(cells[i] ?? "")])));
        if (changes === undefined) {
          const extra = isWidened ? delimiter + (isHeader ? added : "") : "";
          return void pieces.push(line + extra + end);
        }
        rows++;
        if (changes === "remove") return;
        const edited = names.map((name, i) => changes.get(name) ?? cells[i] ?? "");
        pieces.push(Papa.unparse([edited], { delimiter }) + end);
      },
    });
    return { text: pieces.join(""), rows };
  }
  return { text, rows: 0 };
}

const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): boolean;
};

function inJsonLines(text: string, { editFor, added }: TableEdit): { text: string; rows: number } {
  const asTyped = (_: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === "number" ? rawJSON(context!.source) : value;
  let rows = 0;
  const edited = text.replace(/([^\r\n]+)(\r?\n)?/g, (whole, line, end = "") => {
    if (line.trim() === "") return whole;
    const object = JSON.parse(line, asTyped);
    const cells: Cells = new Map();
    mapLeaves(object, "", (name, value) => {
      cells.set(name, typeof value === "string" ? value : JSON.stringify(value ?? undefined) ?? "");
    });
    const changes = editFor([...cells.keys()])?.(cells);
    if (changes === undefined) return whole;
    rows++;
    if (changes === "remove") return "";
    const kept = mapLeaves(
      object,
      "",
      (name, value) => changes.has(name) ? changes.get(name) || undefined : value,
    );
    return JSON.stringify({ ...kept, ...added && { [added]: changes.get(added) } }) + end;
  });
  return { text: edited, rows };
}

/** The object with each leaf replaced. An object that has no leaf left goes too, with its keys. */
function mapLeaves(
  object: object,
  prefix: string,
  replace: (name: string, value: unknown) => unknown,
): object | undefined {
  const entries = Object.entries(object).map(([key, value]) => {
    const isLeaf = Object(value) !== value || Array.isArray(value) || isRawJSON(value);
    const name = prefix + key;
    return [key, isLeaf ? replace(name, value) : mapLeaves(value, `${name}.`, replace)];
  }).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
