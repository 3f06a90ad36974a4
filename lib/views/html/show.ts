import { checkOptions } from "../../core/options.ts";
import type { Receipt } from "../../gate/records.ts";
import type { AnyResult } from "../../results/report.ts";
import { isTable, type Table } from "../../table/table.ts";
import { draw, reportAnswer, withReceiptsOpened, word } from "../kinds.ts";
import { terminalText } from "../terminal/terminal.ts";
import { answerHtml, answerText } from "./answer.ts";
import { display, type Shown } from "./display.ts";
import { type Html, html } from "./markup.ts";
import { listHtml, sectionHtml } from "./section.ts";
import { wordTable } from "./table_wording.ts";

export type { Shown };

/** Whatever `show` can draw. */
export type Showable = Table | AnyResult | Receipt | readonly (AnyResult | Receipt)[];

/** Options for `show`. */
export interface ShowOptions {
  /** The most rows of a table to show. Default: 10. */
  limit?: number;
  /** Show a table's private text. Default: false. */
  evidence?: boolean;
  /** The file that the value comes from, to name above it. */
  source?: string;
}

/**
 * Draws any result, receipt or Arquero table in a notebook; of a list of results, what they add up
 * to. Outside a notebook it draws nothing, and returns the HTML and the text.
 *
 * ```ts
 * import { show, sizeHoldout } from "@parity-kit/parity";
 *
 * show(sizeHoldout({ sd: 0.15, margin: 0.05 }));
 * ```
 */
export function show(value: Showable, options: ShowOptions = {}): Shown | undefined {
  checkOptions("show", options, ["limit", "evidence", "source"]);
  const { body, text } = Array.isArray(value)
    ? answerView(withReceiptsOpened(value))
    : isTable(value)
    ? tableView(value, options)
    : resultView(withReceiptsOpened([value as AnyResult | Receipt])[0]);
  if (!options.source) return display(body, text);
  const source = `From ${options.source}`;
  return display(html`<p class="source">${source}</p>${body}`, `${source}\n${text}`);
}

/** The rows of a table in an output's plain text. */
const TEXT_ROWS = { rows: 50 };

interface View {
  body: Html;
  text: string;
}

function answerView(results: readonly AnyResult[]): View {
  const answer = reportAnswer(results);
  const warnings = [...new Set(results.flatMap((result) => result.warnings))];
  return {
    body: html`${answerHtml(answer)}${listHtml(warnings, "warnings")}`,
    text: [answerText(answer), ...warnings].join("\n"),
  };
}

function tableView(table: Table, { limit = 10, evidence = false }: ShowOptions): View {
  const wording = wordTable(table, { limit, evidence });
  return { body: sectionHtml(wording, []), text: terminalText(wording, TEXT_ROWS) };
}

function resultView(result: AnyResult): View {
  const wording = word(result);
  const section = sectionHtml(wording, draw(result, "notebook"));
  return {
    body: html`${section}${listHtml(result.warnings, "warnings")}`,
    text: terminalText({ ...wording, notes: [...result.warnings, ...wording.notes] }, TEXT_ROWS),
  };
}
