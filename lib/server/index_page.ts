import { count } from "../core/format.ts";
import { requireNumber } from "../core/options.ts";
import { type Html, html } from "../views/html/markup.ts";
import { toMinute } from "../views/history/words.ts";
import type { ListedReport } from "./report_folder.ts";
import { NO_REPORTS, pageLinks, reportUrl, sitePage } from "./site.ts";

const PER_PAGE = 20;

/** One page of the list of reports, each with its answer. */
export function indexPage(reports: readonly ListedReport[], page = 1): string {
  if (reports.length === 0) return sitePage("Reports", "There are no reports yet.", NO_REPORTS);
  const pages = Math.ceil(reports.length / PER_PAGE);
  requireNumber("page", page, { least: 1, most: pages, whole: true });
  const cards = reports.slice((page - 1) * PER_PAGE, page * PER_PAGE).map(card);
  const lead = `${count(reports.length, "report")}, newest first.`;
  return sitePage("Reports", lead, html`${cards} ${pageLinks(page, pages)}`);
}

function card({ name, data: { answer, created } }: ListedReport): Html {
  const figures = answer.figures.map(({ label, value }) =>
    html`
      <div>
        <dt>${label}</dt>
        <dd>${value}</dd>
      </div>
    `
  );
  return html`
    <article class="card ${answer.tone}">
      <div class="heading">
        <h2><a href="${reportUrl(name, "html")}">${answer.title || name}</a></h2>
        <a class="export" href="${reportUrl(name, "json")}" aria-label="JSON of ${name}">JSON</a>
      </div>
      <p class="eyebrow">
        <time datetime="${created}" style="margin: 0">${toMinute(created)} UTC</time>
        <span>${answer.label}</span> <span>${name}.html</span>
      </p>
      <p>${answer.headline}</p>
      ${figures.length > 0 && html`<dl>${figures}</dl>`}
    </article>
  `;
}
