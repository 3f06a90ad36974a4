import type { HistoryResult, HistoryRow } from "../results/history.ts";
import { historyFigures } from "../views/history/figures.ts";
import { outcomeCell, runCells, setCell, toMinute, wordHistory } from "../views/history/words.ts";
import { type Html, html } from "../views/html/markup.ts";
import { listHtml, tableHtml } from "../views/html/section.ts";
import { figureHtml } from "../views/plots/figure.ts";
import { cellText } from "../views/wording.ts";
import { NO_REPORTS, pageLinks, reportUrl, sitePage } from "./site.ts";

/** One page of runs, each linked to its report, and the charts of all of them. */
export function historyPage(history: HistoryResult): string {
  const { rows, settings: { page }, denominators: { pages } } = history;
  const { headline, tables, notes } = wordHistory(history);
  if (rows.length === 0) return sitePage("History", headline, NO_REPORTS);
  const figures = historyFigures(history).map((figure) => figureHtml(figure, "report"));
  const numeric = ["Quality", "Cost", "Failed checks", "Set"];
  // With no script to turn its pages, a table shows only its first: the latest sets.
  const sets = tables.filter((table) => table.isDetail)
    .map((table) => tableHtml({ ...table, rows: table.rows.slice(-25) }));
  const content = html`
    <section class="runs">
      <div class="heading">
        <h2>Runs</h2>
        <a class="export" href="/history.json?page=${page}">JSON</a>
      </div>
      <div class="scroll" tabindex="0" role="group" aria-label="Runs">
        <table>
          <thead>
            <tr>
              <th scope="col">Run</th><th scope="col">Report</th><th scope="col">Outcome</th>
              ${numeric.map((name) => html`<th scope="col" class="n">${name}</th>`)}
            </tr>
          </thead>
          <tbody>${rows.map(runRow)}</tbody>
        </table>
      </div>
      ${pageLinks(page, pages)}
    </section>
    ${figures.length > 0 && html`<section><h2>Over time</h2>${figures} ${sets}</section>`}
    ${listHtml(notes, "notes")}
  `;
  return sitePage("History", headline, content);
}

function runRow(row: HistoryRow): Html {
  const outcome = outcomeCell(row);
  const figures = Object.values(runCells(row))
    .map(([figure, detail]) => html`<td class="n">${figure}<small>${detail}</small></td>`);
  return html`
    <tr class="figures">
      <td>${row.run}</td>
      <td class="title">
        <a href="${reportUrl(row.report, "html")}">${row.title || row.report}</a>
        <small>${toMinute(row.ranAt)} UTC</small>
      </td>
      <td class="${outcome.tone}">${cellText(outcome)}</td>
      ${figures}
      <td class="n">${setCell(row)}</td>
    </tr>
    <tr class="said">
      <td></td>
      <td colspan="6"><span>${row.headline}</span></td>
    </tr>
  `;
}
