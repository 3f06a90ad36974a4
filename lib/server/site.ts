import { type Html, html, raw } from "../views/html/markup.ts";
import { pageHtml } from "../views/html/page.ts";
import styles from "./server.css" with { type: "text" };

const PAGES = { Reports: "/", History: "/history" } as const;

/** The address of a report's page or JSON. */
export function reportUrl(name: string, extension: "html" | "json"): string {
  return `/reports/${name.split("/").map(encodeURIComponent).join("/")}.${extension}`;
}

/** One of the server's own pages. They run no script. */
export function sitePage(title: keyof typeof PAGES, lead: string, content: Html): string {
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
  return pageHtml({ title, body, head: raw("<style>" + styles + "</style>") });
}

/** Links to the newer and the older page; nothing if there is one page. */
export function pageLinks(page: number, pages: number): Html | false {
  return pages > 1 && html`
    <nav class="pages" aria-label="Pages">
      ${page > 1 && html`<a href="?page=${page - 1}" rel="prev">← Newer</a>`}
      <span>Page ${page} of ${pages}</span>
      ${page < pages && html`<a href="?page=${page + 1}" rel="next">Older →</a>`}
    </nav>
  `;
}

/** What an empty folder shows. */
export const NO_REPORTS: Html = html`
  <p>Write one into this folder, then reload:
    <code>parity report old.csv new.csv --out FOLDER/report.html</code></p>
`;
