import type { Archive } from "../bytes/zip.ts";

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
export async function sheetLayouts({ sizes, text }: Archive): Promise<SheetLayout[]> {
  const links = tags(await text("xl/_rels/workbook.xml.rels"), "Relationship");
  const layouts: SheetLayout[] = [];
  for (const sheet of tags(await text("xl/workbook.xml"), "sheet")) {
    const link = links.find((link) => attribute(link, "Id") === attribute(sheet, "\\w+:id")) ?? "";
    if (!attribute(link, "Type")?.endsWith("/worksheet")) continue;
    const name = `xl/${attribute(link, "Target")?.replace(/^\/xl\//, "")}`;
    layouts.push(layoutOf(sizes.has(name) ? await text(name) : ""));
  }
  return layouts;
}

function layoutOf(xml: string): SheetLayout {
  let [rows, columns] = [0, 0];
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
