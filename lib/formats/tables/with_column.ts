// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { columnName } from "../../table/header.ts";
import { HEADER_ROWS } from "./grid.ts";

/**
 * CSV or JSON Lines text with one column set, or added. `values` has an item per row, and
 * `undefined` leaves that row's cell alone. Headers, other cells and any title keep their text.
 */
export function withColumn(
  text: string,
  name: string,
  values: readonly (string | undefined)[],
): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text.slice(mark.length);
  const isName = (key: string): boolean => columnName(key) === columnName(name);
  return mark +
    (body.trimStart().startsWith("{") ? inJsonLines : inCsv)(body, { name, isName, values });
}

interface Change {
  name: string;
  isName(key: string): boolean;
  values: readonly (string | undefined)[];
}

function inCsv(text: string, { name, isName, values }: Change): string {
  // A title would mislead a guess from the first lines, so the separator is the one that splits most.
  const cellsIn = ({ data, errors }: Papa.ParseResult<string[]>): number =>
    errors.length > 0 ? 0 : data.flat().length;
  const { delimiter, linebreak } = [",", ";", "\t", "|"]
    .map((delimiter) =>
      Papa.parse<string[]>(text.slice(0, 2 ** 22), {
        delimiter,
        preview: 2 * HEADER_ROWS,
        fastMode: false,
      })
    )
    .reduce((best, parsed) => cellsIn(parsed) > cellsIn(best) ? parsed : best).meta;
  const { data } = Papa.parse<string[]>(text, { delimiter, fastMode: false });
  const [header, ...rows] = data.filter((cells) => cells.some((cell) => cell.trim() !== "")).slice(
    -values.length - 1,
  );
  const field = header.some(isName) ? header.findIndex(isName) : header.push(name) - 1;
  rows.forEach((cells, row) => cells[field] = values[row] ?? cells[field] ?? "");
  return Papa.unparse(data, { delimiter, newline: linebreak });
}

function inJsonLines(text: string, { name, isName, values }: Change): string {
  const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };
  const asTyped = (_: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === "number" ? rawJSON(context!.source) : value;
  let row = 0;
  return text.replace(/^[^\S\r\n]*\S[^\r\n]*/gm, (line) => {
    const value = values[row++];
    if (value === undefined) return line;
    const object = JSON.parse(line, asTyped);
    return JSON.stringify({ ...object, [Object.keys(object).find(isName) ?? name]: value });
  });
}
