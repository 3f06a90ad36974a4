import { basename } from "node:path";
import { closest } from "fastest-levenshtein";
import { suggest } from "../core/suggest.ts";
import { type Html, html, raw } from "../views/html/markup.ts";
import { pageHtml } from "../views/html/page.ts";
import styles from "./server.css" with { type: "text" };

const PAGES = { Reports: "/", History: "/history" } as const;

/** The address of a report's page or JSON. */
export function reportUrl(name: string, extension: "html" | "json"): string {
  return `/reports/${encodePath(name)}.${extension}`;
}

/** The address of the list of a receipt's files. */
export function receiptUrl(name: string): string {
  return `/receipts/${encodePath(name)}`;
}

function encodePath(name: string): string {
  return name.split("/").map(encodeURIComponent).join("/");
}

/** One of the server's own pages. They run no script. */
export function sitePage(title: string, lead: string, content: Html): string {
  const links = Object.entries(PAGES).map(([name, url]) =>
    html`<a href="${url}" ${name === title && raw('aria-current="page"')}>${name}</a>`
  );
  const body = html`
    <header>
      <nav class="site" aria-label="Site"><b>Parity Kit</b> ${links}</nav>
      <h1>${title}</h1>
      <p class="lead">${lead}</p>
    </header>
    <main>${content}</main>
  `;
  return pageHtml({ title, body, head: raw("<style>" + styles + "</style>"), hasForm: true });
}

/** The search of the index. */
export function searchForm(search: string): Html {
  return html`
    <form class="search" role="search" action="/">
      <input type="search" name="q" value="${search}" aria-label="Search the reports"
        placeholder="System, answer or date">
      <button>Search</button>
    </form>
  `;
}

/** Links to the newer and the older page; nothing if there is one page. */
export function pageLinks(page: number, pages: number, search = ""): Html | false {
  const to = (page: number): string =>
    `?page=${page}${search && `&q=${encodeURIComponent(search)}`}`;
  return pages > 1 && html`
    <nav class="pages" aria-label="Pages">
      ${page > 1 && html`<a href="${to(page - 1)}" rel="prev">← Newer</a>`}
      <span>Page ${page} of ${pages}</span>
      ${page < pages && html`<a href="${to(page + 1)}" rel="next">Older →</a>`}
    </nav>
  `;
}

/** What an address that leads nowhere shows: the report that it may mean, and the way back. */
export function notFoundPage(path: string, names: readonly string[]): string {
  const typed = path.replace(/^\/(reports\/|receipts\/)?|\.(html|json)$/g, "").slice(0, 200);
  const moved = names.find((name) => basename(name) === basename(typed));
  const meant = moved ?? (suggest(typed, names) && closest(typed, names));
  const content = html`
    ${meant && html`<p>Did you mean <a href="${reportUrl(meant, "html")}">${meant}.html</a>?</p>`}
    ${searchForm("")}
    <p><a href="/">See all reports</a></p>
  `;
  const lead = "There is no such page. A report may have been moved, deleted or damaged, and " +
    "only pages that Parity Kit wrote are served.";
  return sitePage("Not found", lead, content);
}

/** What an empty folder shows. */
export const NO_REPORTS: Html = html`
  <p>Write one into this folder, then reload:
    <code>parity report old.csv new.csv --out FOLDER/report.html</code></p>
`;
