/** The cases that pass the filters, on paper and as a file. */

import { count, integer } from "../../../core/format.ts";
import { guarded } from "../../../formats/tables/spreadsheet_guard.ts";
import { caseHtml, caseLine } from "../../cases/case_html.ts";
import { hasText, type ListedCase, type Listing } from "../../cases/listing.ts";
import { type Html, html } from "../../html/markup.ts";

/** Changes are marked for this long, so that printing many long answers still starts. */
const MARKING_MILLISECONDS = 3000;

/** Each case whole if there is text to read, and otherwise on a line. */
export function printedHtml(listing: Listing, items: readonly ListedCase[]): Html {
  const deadline = performance.now() + MARKING_MILLISECONDS;
  const cases = hasText(listing)
    ? items.map((item) => caseHtml(listing, item, { isMarked: performance.now() < deadline }))
    : items.map((item) => html`<p class="line">${caseLine(listing, item)}</p>`);
  const filtered = items.length < listing.rows.length &&
    html`<p>Filtered to ${integer(items.length)} of ${count(listing.rows.length, "case")}.</p>`;
  return html`${filtered}${cases}`;
}

/** The columns of `report --out cases.csv`. `toCsv` would bring Arquero into every page. */
export function casesCsv({ rows: [first] }: Listing, items: readonly ListedCase[]): string {
  const cell = (value: unknown): unknown =>
    typeof value === "string" ? `"${guarded(value).replaceAll('"', '""')}"` : value;
  const lines = items.map(({ row }) => Object.values(row).map(cell));
  return [Object.keys(first), ...lines].map((cells) => `${cells.join(",")}\n`).join("");
}
