import type { Archive } from "./zip.ts";

/** Cells of one column that are merged into one. All three count from 0. */
export interface MergedRange {
  column: number;
  top: number;
  bottom: number;
}

const MERGE = /<(?:\w+:)?mergeCell\s[^>]*?ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;

/** The merged cells of each sheet, in the workbook's order. The xlsx reader reports none. */
export async function mergedRanges({ sizes, text }: Archive): Promise<MergedRange[][]> {
  const links = tags(await text("xl/_rels/workbook.xml.rels"), "Relationship");
  const ranges: MergedRange[][] = [];
  for (const sheet of tags(await text("xl/workbook.xml"), "sheet")) {
    const link = links.find((link) => attribute(link, "Id") === attribute(sheet, "\\w+:id")) ?? "";
    if (!attribute(link, "Type")?.endsWith("/worksheet")) continue;
    const name = `xl/${attribute(link, "Target")?.replace(/^\/xl\//, "")}`;
    const xml = sizes.has(name) ? await text(name) : "";
    ranges.push([...xml.matchAll(MERGE)].map(([, letters, top, bottom]) => ({
      column: [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1,
      top: Number(top) - 1,
      bottom: Number(bottom) - 1,
    })));
  }
  return ranges;
}

function tags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(\\w+:)?${name}\\s[^>]*>`, "g")) ?? [];
}

function attribute(tag: string, name: string): string | undefined {
  return tag.match(new RegExp(`\\s${name}="([^"]*)"`))?.[1];
}
