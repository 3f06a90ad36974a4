import { count, integer } from "../core/format.ts";
import { requireNumber } from "../core/options.ts";
import { pendingExpiry } from "../results/receipt.ts";
import type { Answer } from "../results/report.ts";
import { expiredAnswer, hasExpired } from "../views/gate/expiry.ts";
import { type Html, html } from "../views/html/markup.ts";
import { toMinute } from "../views/history/words.ts";
import type { ListedReport } from "./report_folder.ts";
import { NO_REPORTS, pageLinks, receiptUrl, reportUrl, searchForm, sitePage } from "./site.ts";

const PER_PAGE = 20;

/** One page of the reports that have every word of `search`, each with its answer as of `now`. */
export function indexPage(
  reports: readonly ListedReport[],
  { page, search, now }: { page: number; search: string; now: Date },
): string {
  if (reports.length === 0) return sitePage("Reports", "There are no reports yet.", NO_REPORTS);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = reports.map((report) => ({ ...report, answer: answerOn(now, report) }))
    .filter((report) => {
      const text = searchedText(report, report.answer);
      return words.every((word) => text.includes(word));
    });
  const pages = Math.max(1, Math.ceil(found.length / PER_PAGE));
  requireNumber("page", page, { least: 1, most: pages, whole: true });
  const cards = found.slice((page - 1) * PER_PAGE, page * PER_PAGE)
    .map((report) => card(report, report.answer));
  const all = count(reports.length, "report");
  const lead = words.length === 0
    ? `${all}, newest first.`
    : `${integer(found.length)} of ${all} ${found.length === 1 ? "has" : "have"} “${search}”.`;
  const content = html`${searchForm(search)} ${cards} ${pageLinks(page, pages, search)}`;
  return sitePage("Reports", lead, content);
}

function answerOn(day: Date, { data }: ListedReport): Answer {
  const expires = pendingExpiry(data);
  return expires && hasExpired(expires, day) ? expiredAnswer(data.answer, expires) : data.answer;
}

function searchedText({ name, data }: ListedReport, answer: Answer): string {
  const { title, label, headline, summary, findings } = answer;
  const kind = data.results[0]?.kind;
  return [
    `${name}.html`,
    data.created.slice(0, 10),
    kind,
    title,
    label,
    headline,
    summary,
    findings,
  ]
    .join(" ").toLowerCase();
}

function card({ name, data: { created }, hasReceipt }: ListedReport, answer: Answer): Html {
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
        ${hasReceipt && html`<a href="${receiptUrl(name)}">Receipt, signatures and keys</a>`}
      </p>
      <p>${answer.headline}</p>
      ${figures.length > 0 && html`<dl>${figures}</dl>`}
    </article>
  `;
}
