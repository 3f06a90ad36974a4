import { count } from "../../core/format.ts";
import {
  cellText,
  type CellView,
  numericColumns,
  type TableView,
  type Wording,
} from "../wording.ts";
import { type Html, html } from "./markup.ts";

const PAGE_ROWS = 25;
const MOST_ROWS = 1000;
/** Cells longer than this wrap; shorter ones stay on one line. */
const LONG_CELL = 44;

/** A wording and its figures as markup: the answer, then the evidence, then the caveats. */
export function sectionHtml(wording: Wording, figures: readonly Html[]): Html {
  const { headline, tone, findings, tables, notes, commands = [] } = wording;
  return html`
    ${headline && html`<p class="headline ${tone}"><strong>${headline}</strong></p>`}
    ${listHtml(findings, "findings")}
    ${figures}
    ${tables.filter((table) => !table.isDetail).map(tableHtml)}
    ${tables.filter((table) => table.isDetail).map(tableHtml)}
    ${listHtml([...notes, ...commands.map((command) => `Next: ${command}`)], "notes")}
  `;
}

/** The same, with all but its headline shown on request. */
export function foldedHtml(wording: Wording, figures: readonly Html[]): Html {
  const rest = sectionHtml({ ...wording, headline: "" }, figures);
  return html`<details class="fold"><summary>${wording.headline}</summary>${rest}</details>`;
}

/** A list of sentences; nothing if there are none. */
export function listHtml(items: readonly string[], kind: string): Html | false {
  return items.length > 0 &&
    html`<ul class="${kind}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** A table that scrolls sideways past its names on a phone, and turns pages when it is long. */
export function tableHtml(table: TableView): Html {
  const rows = table.rows.slice(0, MOST_ROWS);
  const isNumeric = numericColumns({ ...table, rows });
  const cellHtml = (cell: CellView, i: number): Html => {
    const text = cellText(cell);
    const kind = typeof cell !== "string"
      ? cell.tone
      : isNumeric[i]
      ? "n"
      : text.length > LONG_CELL && "long";
    return kind ? html`<td class="${kind}">${text}</td>` : html`<td>${text}</td>`;
  };
  const pages = Array.from(Array(Math.ceil(rows.length / PAGE_ROWS)), (_, page) => {
    const lines = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS).map((row) =>
      html`<tr>${row.map(cellHtml)}</tr>`
    );
    return page === 0 ? html`<tbody>${lines}</tbody>` : html`<tbody hidden>${lines}</tbody>`;
  });
  const header = table.header.map((name, i) =>
    html`<th scope="col" class="${isNumeric[i] ? "n" : ""}">${name}</th>`
  );
  const names = nameColumns(rows, isNumeric);
  const nameWidth = Math.max(
    ...[table.header, ...rows].map((row) => cellText(row[names - 1]).length),
  );
  const grid = html`
    <div class="scroll" tabindex="0" role="group" aria-label="${table.caption}">
      <table class="${names === 2 && "two-names"}" style="--name-width: ${nameWidth + 2}ch">
        <thead><tr>${header}</tr></thead>${pages}
      </table>
    </div>
  `;
  const beyond = table.rows.length - rows.length;
  const body = pages.length <= 1 ? grid : html`
    <div data-pages>
      ${grid}
      <p class="pager">
        <button type="button" disabled>Previous</button>
        <output>Page 1 of ${pages.length}</output>
        <button type="button" disabled>Next</button>
        ${beyond > 0 && `The JSON has ${count(beyond, "more row")}.`}
      </p>
    </div>
  `;
  return table.isDetail
    ? html`<details><summary>${table.caption}</summary>${body}</details>`
    : html`<div class="table"><h3>${table.caption}</h3>${body}</div>`;
}

/** How many columns name a row: two where the first repeats, as a bank does for each system. */
function nameColumns(rows: readonly CellView[][], isNumeric: readonly boolean[]): 1 | 2 {
  const isRepeated = new Set(rows.map(([name]) => cellText(name))).size < rows.length;
  return isRepeated && isNumeric.length > 2 && !isNumeric[1] ? 2 : 1;
}
