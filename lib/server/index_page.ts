import { count } from "../core/format.ts";
import { html } from "../views/html/markup.ts";
import { pageHtml } from "../views/html/page.ts";
import type { SavedReport } from "./report_folder.ts";

/** The address of a report's page or JSON. */
export function reportUrl(name: string, extension: "html" | "json"): string {
  return `/reports/${name.split("/").map(encodeURIComponent).join("/")}.${extension}`;
}

/** The list of reports. */
export function indexPage(reports: readonly Pick<SavedReport, "name" | "data">[]): string {
  const items = reports.map(({ name, data: { answer, created } }) =>
    html`
      <section>
        <div class="heading">
          <h2><a href="${reportUrl(name, "html")}">${answer.title}</a></h2>
          <a class="export" href="${reportUrl(name, "json")}">JSON</a>
        </div>
        <p class="eyebrow"><span>${name}.html</span> <time>${created.slice(0, 10)}</time></p>
        <p>${answer.headline} ${answer.summary}</p>
      </section>
    `
  );
  const body = html`
    <header>
      <p class="eyebrow"><b>Parity Kit</b></p>
      <h1>${count(reports.length, "report")}</h1>
    </header>
    <main>${items.length > 0
      ? items
      : html`<p>Write one into this folder with <code>parity report</code>.</p>`}</main>
  `;
  return pageHtml({ title: "Reports", body });
}
