/** What the server adds to a report's page. `verify` accepts a page that was saved with it. */

import { html, raw } from "./markup.ts";

/** What the server knows of a page on the day that it is read. */
export interface Served {
  /** The address of its receipt's files, if it has a receipt. */
  receiptUrl?: string;
  isExpired?: boolean;
}

const BODY = '<body class="pk">';

// A page of an earlier release has no styles for these, and its script marks no expiry.
const BAR_STYLES = ".served{display:flex;flex-wrap:wrap;gap:.3em 1.4em;margin:0 0 1.2em}" +
  "@media print{.served{display:none}}";
const EXPIRED_STYLES = "body.pk{--good:var(--muted)}" +
  ".lapsed{color:var(--bad);font-size:1.4em;margin:0 0 .8em}.expired .lapsed{display:none}";

/** The page with links back to the site above it, and a notice if it has expired. */
export function asServed(page: string, { receiptUrl, isExpired }: Served): string {
  const bar = html`
    ${raw("<style>" + BAR_STYLES + (isExpired ? EXPIRED_STYLES : "") + "</style>")}
    <aside aria-label="Site">
      <p class="served">
        <a href="/">← All reports</a> <a href="/history">History</a>
        ${receiptUrl && html`<a href="${receiptUrl}">Receipt, signatures and keys</a>`}
      </p>
      ${isExpired && html`<p class="lapsed"><b>This receipt has expired. Do not act on it.</b></p>`}
    </aside>
  `;
  return page.replace(BODY, () => BODY + bar);
}

/** Whether a file is this page, as it was written or as it was served. */
export function isCopyOf(copy: string, page: string): boolean {
  const text = copy.replaceAll("\r\n", "\n");
  const receiptUrl = text.match(/<a href="(\/receipts\/[^"<>]*)">/)?.[1].replaceAll("&#39;", "'");
  const original = page.replaceAll("\r\n", "\n");
  return text === original ||
    [false, true].some((isExpired) => text === asServed(original, { receiptUrl, isExpired }));
}
