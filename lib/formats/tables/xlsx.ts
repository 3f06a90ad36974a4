import readWorkbook from "read-excel-file/universal";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { count, integer } from "../../core/format.ts";
import { LIMITS } from "../../core/limits.ts";
import { option } from "../../core/notice.ts";
import { toCell } from "../../table/build/object_writer.ts";
import type { Cell } from "../../table/columns.ts";
import { requireUnpackedWithin } from "../bytes/text_chunks.ts";
import type { Archive } from "../bytes/zip.ts";
import { numberAsTyped } from "../json/lines.ts";
import type { Target } from "../target.ts";
import { findHeader, GridWriter, isEmpty, type Records } from "./grid.ts";

type Sheet = Records & { name: string };

/** Reads the sheet of a workbook that holds the table. Formulas give their saved values. */
export async function readXlsx(archive: Archive, target: Target): Promise<undefined> {
  const { path, builder, mayBeWide, onProgress } = target;
  const bytes = archive.sizes.values().reduce((sum, size) => sum + size, 0);
  requireUnpackedWithin(LIMITS.workbookBytes, bytes, path);
  const layouts = sheetLayouts(archive);
  // The reader fills in every blank up to the farthest value.
  if (layouts.reduce((sum, { rows, columns }) => sum + rows * columns, 0) > LIMITS.workbookCells) {
    const sizes = layouts.map((s) => `${count(s.rows, "row")} by ${count(s.columns, "column")}`);
    throw new ParityError(
      "over_limit",
      `${path} spans over ${integer(LIMITS.workbookCells)} cells, which is the limit: ` +
        `${listOf(sizes)}. Save the table as CSV, or clear any stray cell far outside it.`,
      { path },
    );
  }
  onProgress(0.1);
  const { buffer } = await Deno.readFile(path);
  const workbook = await readWorkbook(buffer, { parseNumber: numberAsTyped }).catch((cause) => {
    throw new ParityError(
      "malformed_file",
      `${path}: the workbook is damaged. Save it again, or as CSV.`,
      { path, cause },
    );
  });
  onProgress(0.9);

  const sheets = workbook.map(({ sheet: name, data }, index): Sheet => {
    const rows = data.map((row): Cell[] => row.map(toCell));
    // A cell merged down a column holds for each of its rows, as a family does for its cases.
    for (const { column, top, bottom } of layouts[index]?.merges ?? []) {
      for (const row of rows.slice(top + 1, bottom + 1)) row[column] = rows[top][column];
    }
    const lines = [...rows.keys()].filter((i) => !isEmpty(rows[i])).map((i) => i + 1);
    return { name, records: lines.map((line) => rows[line - 1]), lines };
  });
  const sheet = chooseSheet(sheets.filter(({ records }) => records.length > 0), target);
  if (!sheet) return;
  const name = sheets.length > 1 ? `${path}, sheet ${listOf([sheet.name])}` : path;
  const grid = new GridWriter(builder, { name, mayBeWide, divert: target.divert });
  grid.add(sheet);
  grid.end();
}

/** The one that the user names, or the only one that has the columns, or is named for the table. */
function chooseSheet(sheets: Sheet[], { path, builder, options }: Target): Sheet | undefined {
  const isNamed = (name: string) => (sheet: Sheet): boolean =>
    sheet.name.trim().toLowerCase() === name.trim().toLowerCase();
  const namesOf = (of: Sheet[]): string => listOf(of.map(({ name }) => name));
  if (options.sheet !== undefined) {
    const named = sheets.find(isNamed(options.sheet));
    if (named) return named;
    throw new ParityError(
      "unknown_name",
      `${path} has no sheet ${quote(options.sheet)} with rows. It has: ${namesOf(sheets)}.`,
      { path },
    );
  }
  const { noun, required } = builder.schema;
  const tables = sheets.map((sheet) => ({ ...sheet, ...findHeader(sheet.records, builder) }))
    .filter(({ known }) => known > 0);
  const complete = tables.filter(({ records, index }) => {
    const names = records[index].map((cell) => builder.meaningOf(`${cell}`));
    return required.every((name) => names.includes(name));
  });
  const found = complete.length > 0 ? complete : tables;
  if (found.length <= 1) return found[0] ?? sheets[0];
  const forCases = noun === "case" ? found.find(isNamed("cases")) : undefined;
  if (forCases) return forCases;
  throw new ParityError(
    "ambiguous_input",
    `${path} has ${found.length} sheets that could hold the ${noun}s: ${namesOf(found)}. ` +
      (noun === "trial"
        ? `Choose one with ${option("sheet", "NAME")}.`
        : noun === "case"
        ? "Name the right one Cases."
        : "Save the right one as a file of its own."),
    { path },
  );
}

/** Cells of one column that are merged into one. All three count from 0. */
interface MergedRange {
  column: number;
  top: number;
  bottom: number;
}

/** How far a sheet's values reach, and its merged cells. */
export interface SheetLayout {
  rows: number;
  columns: number;
  merges: MergedRange[];
}

const FILLED_CELL = /<(?:\w+:)?c\s(?:[^>]*?\s)??r="([A-Z]+)(\d+)"[^>]*(?<!\/)>(?!<\/)/g;
const MERGE = /<(?:\w+:)?mergeCell\s[^>]*?ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;

/** Each sheet's layout, in the workbook's order. The xlsx reader reports no merges. */
export function sheetLayouts({ sizes, text }: Archive): SheetLayout[] {
  const links = tags(text("xl/_rels/workbook.xml.rels"), "Relationship");
  const layouts: SheetLayout[] = [];
  for (const sheet of tags(text("xl/workbook.xml"), "sheet")) {
    const link = links.find((link) => attribute(link, "Id") === attribute(sheet, "\\w+:id")) ?? "";
    if (!attribute(link, "Type")?.endsWith("/worksheet")) continue;
    const name = `xl/${attribute(link, "Target")?.replace(/^\/xl\//, "")}`;
    layouts.push(parseLayout(sizes.has(name) ? text(name) : ""));
  }
  return layouts;
}

function parseLayout(xml: string): SheetLayout {
  let rows = 0;
  let columns = 0;
  for (const [, letters, row] of xml.matchAll(FILLED_CELL)) {
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, columnNumber(letters));
  }
  const merges = [...xml.matchAll(MERGE)].map(([, letters, top, bottom]) => (
    { column: columnNumber(letters) - 1, top: Number(top) - 1, bottom: Number(bottom) - 1 }
  ));
  return { rows, columns, merges };
}

/** `A` is 1 and `AA` is 27. */
function columnNumber(letters: string): number {
  return [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0);
}

function tags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(\\w+:)?${name}\\s[^>]*>`, "g")) ?? [];
}

function attribute(tag: string, name: string): string | undefined {
  return tag.match(new RegExp(`\\s${name}="([^"]*)"`))?.[1];
}
