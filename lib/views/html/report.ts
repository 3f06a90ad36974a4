import { analyse, type AnalyseOptions } from "../../analysis/analyse.ts";
import { ANALYSIS_OPTIONS } from "../../analysis/settings.ts";
import { type FrontEnd, warningsFor } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import type { Receipt } from "../../gate/records.ts";
import {
  type Answer,
  type AnyResult,
  JSON_START,
  REPORT_VERSION,
  type ReportData,
} from "../../results/report.ts";
import { type RunFacts, runFacts } from "../../results/run_facts.ts";
import { isTable, type Table } from "../../table/table.ts";
import { draw, reportAnswer, withReceiptsOpened, word } from "../kinds.ts";
import { expirySentence } from "../gate/expiry.ts";
import { answerWording, type Wording } from "../wording.ts";
import { answerHtml } from "./answer.ts";
import { dataUrl, type Html, html, raw } from "./markup.ts";
import { pageHtml } from "./page.ts";
import { foldedHtml, listHtml, sectionHtml } from "./section.ts";

/** Options for `renderReport`. Those of the analyses apply when it is given trials. */
export interface ReportOptions extends AnalyseOptions, ReportLabels {}

/**
 * One self-contained HTML page. Give it trials for the whole main job, or any results or a receipt,
 * one section each. It holds no private text unless `evidence` is set.
 *
 * ```ts
 * import { readTrials, renderReport } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * const page = renderReport(trials, { incumbent: "large", candidate: "small", reviewRate: 40 });
 * console.log(page.length);
 * ```
 */
export function renderReport(
  source: Table | AnyResult | Receipt | readonly (AnyResult | Receipt)[],
  options: ReportOptions = {},
): string {
  options = checkOptions("renderReport", options, [...ANALYSIS_OPTIONS, "title", "created"]);
  if (!isTable(source)) return reportHtml(reportData(withReceiptsOpened([source].flat()), options));
  const run = runFacts(source, options); // first, so that it shares the comparison's scoring
  return reportHtml(reportData(analyse(source, options), options, run));
}

/** The page of a report. */
export function reportHtml(data: ReportData, frontEnd: FrontEnd = "library"): string {
  const { answer, results } = data;
  const sections = results.map((result, i) => {
    const wording = word(result, frontEnd);
    const id = results.findIndex(({ kind }) => kind === result.kind) === i
      ? result.kind
      : `${result.kind}-${i}`;
    return {
      id,
      result,
      wording: i === 0 ? lessAnswer(wording, answer) : wording,
    };
  });
  const method = [...new Set(sections.flatMap(({ wording }) => wording.method))];
  const links = sections.map(({ id, wording }) => html`<a href="#${id}">${wording.title}</a>`);
  const day = data.created.slice(0, 10);
  const warnings = new Set(results.flatMap((result) => warningsFor(result, frontEnd)));
  const body = html`
    <header>
      <p class="eyebrow"><b>Parity Kit</b> <span>${answer.label}</span> <time>${day}</time></p>
      <h1>${answer.title}</h1>
      ${answerHtml(answer)}
      ${listHtml([...warnings], "warnings")}
    </header>
    <nav aria-label="Sections">
      ${links} ${method.length > 0 && html`<a href="#method">Method</a>`}
      <a class="export" data-json-export download="report.json" hidden>JSON</a>
    </nav>
    <main>
      ${sections.map(({ id, result, wording }, i) => {
        const layOut = wording.isDetail && i > 0 ? foldedHtml : sectionHtml;
        return html`
          <section id="${id}">
            <div class="heading"><h2>${wording.title}</h2>${csvLink(result)}</div>
            ${layOut(wording, draw(result, "report"))}
          </section>
        `;
      })}
      ${method.length > 0 && html`
        <section id="method">
          <div class="heading"><h2>Method</h2></div>
          ${method.map((paragraph) => html`<p>${paragraph}</p>`)}
        </section>
      `}
    </main>
  `;
  // With every < escaped, no text can close the element.
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  const head = raw(JSON_START + json + "</script>");
  return pageHtml({ title: answer.title, body, head, hasScript: true });
}

/** A section does not repeat what the first screen has said. */
function lessAnswer(wording: Wording, answer: Answer): Wording {
  const said = [
    ...answerWording(answer).findings,
    answer.expires && expirySentence(answer.expires),
  ];
  const rest = wording.findings.filter((finding) => !said.includes(finding));
  const headline = wording.headline === answer.headline ? "" : wording.headline;
  return { ...wording, headline, findings: rest };
}

/** The case explorer has its own, which follows its filters. */
function csvLink({ kind, rows }: AnyResult): Html | false {
  if (kind === "cases") return false;
  const url = raw(dataUrl("text/csv", toCsv(rows)));
  return html`
    <a class="export" download="${kind}.csv" href="${url}"
      aria-label="CSV of ${kind}">CSV</a>
  `;
}

/** How a report is labelled. */
export interface ReportLabels {
  /** Default: the two systems, or the first result's title. */
  title?: string;
  /** Default: now. */
  created?: Date;
}

/** The JSON of a report on these results. */
export function reportData(
  results: readonly AnyResult[],
  labels: ReportLabels = {},
  run?: RunFacts,
): ReportData {
  const answer = reportAnswer(results);
  const ranAt = run?.lastTrialAt ?? results[0].ranAt;
  return {
    format: "parity-report",
    version: REPORT_VERSION,
    created: (labels.created ?? new Date()).toISOString(),
    ...ranAt && { ranAt },
    answer: { ...answer, title: labels.title ?? answer.title },
    results,
    ...run && { run },
  };
}
