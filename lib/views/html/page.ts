import { createHash } from "node:crypto";
import script from "../browser/bundle.txt" with { type: "text" };
import { type Html, html, raw } from "./markup.ts";
import answer from "./styles/answer.css" with { type: "text" };
import cases from "./styles/cases.css" with { type: "text" };
import colors from "./styles/colors.css" with { type: "text" };
import pageStyles from "./styles/page.css" with { type: "text" };
import results from "./styles/results.css" with { type: "text" };

/** The styles of results, which apply only inside an element of class `pk`. */
export const RESULT_STYLES: Html = raw(
  "<style>" + (colors + results + answer + cases).replace(/\s+/g, " ") + "</style>",
);

/** The script behind sliders, pages and the JSON export. */
export const SCRIPT: Html = raw("<script>" + script + "</script>");

/** That script's hash, for a policy. */
export const SCRIPT_HASH: string = createHash("sha256").update(script).digest("base64");

/** What a page may do beyond showing itself. */
export interface Allowed {
  /** Of the one script that it runs. */
  scriptHash?: string;
  /** It sends a form to its own site. */
  hasForm?: boolean;
}

/** A policy that loads nothing. */
export function contentSecurityPolicy({ scriptHash, hasForm }: Allowed): string {
  const sendsForm = scriptHash && hasForm ? "connect-src 'self'; " : "";
  const scripts = scriptHash ? `script-src 'sha256-${scriptHash}'; ${sendsForm}` : "";
  return `default-src 'none'; ${scripts}style-src 'unsafe-inline'; img-src data:; ` +
    `base-uri 'none'; form-action '${hasForm ? "self" : "none"}'`;
}

/** A whole page that needs no network. It carries its own policy, so it outlives this script. */
export function pageHtml(
  page: { title: string; body: Html; head?: Html; hasScript?: boolean; hasForm?: boolean },
): string {
  const hash = page.hasScript ? SCRIPT_HASH : undefined;
  const policy = contentSecurityPolicy({ scriptHash: hash, hasForm: page.hasForm });
  return html`
    <!DOCTYPE html>
    <html lang="en">
      <head>
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="${raw(policy)}">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="referrer" content="no-referrer">
            <title>${page.title} · Parity Kit</title>
            <link rel="icon" href="data:,">
            ${page.head} ${RESULT_STYLES} ${raw("<style>" + pageStyles + "</style>")}
          </head>
      <body class="pk">${page.body} ${page.hasScript && SCRIPT}</body>
    </html>
  `.toString().trim() + "\n";
}
