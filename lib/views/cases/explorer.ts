import type { CasesResult } from "../../analysis/cases/paired_cases.ts";
import { type Html, html, raw } from "../html/markup.ts";
import type { Medium } from "../plots/figure.ts";
import { caseHtml } from "./case_html.ts";
import { hasText, listCases, type Listing } from "./listing.ts";

/** Drawn in advance, for where scripts do not run. The wording's table lists more. */
const DRAWN_CASES = 3;

/** The case explorer. In a report it reads the page's JSON; in a notebook it carries its data. */
export function caseExplorer(result: CasesResult, medium: Medium = "notebook"): Html[] {
  const { rows, settings, details } = result;
  if (rows.length === 0) return [];
  const listing: Listing = { rows, settings, details };
  const first = details ? listCases(listing).slice(0, DRAWN_CASES) : [];
  const data = medium === "notebook" ? attributeJson(listing) : "";
  return [html`
    <div class="cases ${hasText(listing) && "with-text"}" ${raw(`data-cases='${data}'`)}
      data-lm-suppress-shortcuts="true">
      ${first.map((item) => caseHtml(listing, item))}
      <p class="muted">Where scripts run, every listed case can be searched and opened here.</p>
    </div>
  `];
}

/** JSON for an attribute in single quotes, which leaves its many double quotes unescaped. */
function attributeJson(value: unknown): string {
  const escape = (sign: string): string => `\\u00${sign.charCodeAt(0).toString(16)}`;
  return JSON.stringify(value).replace(/['&<>]/g, escape);
}
