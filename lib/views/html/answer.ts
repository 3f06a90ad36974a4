import type { Answer } from "../../results/report.ts";
import { answerWording } from "../wording.ts";
import { type Html, html } from "./markup.ts";
import { listHtml } from "./section.ts";

/** The first screen of a report. */
export function answerHtml(answer: Answer): Html {
  const { headline, tone, summary, figures, findings = [], next, expires } = answer;
  const tiles = figures.map(({ label, value, detail, tone }) =>
    html`
      <div>
        <dt>${label}</dt>
        <dd class="value ${tone}">${value}</dd>
        <dd>${detail}</dd>
      </div>
    `
  );
  return html`
    <div class="answer ${tone}" ${expires && html`data-expires="${expires}"`}>
      <p class="verdict"><strong>${headline}</strong></p>
      ${summary && html`<p>${summary}</p>`} ${listHtml(findings, "findings")}
      ${next && html`<p class="next"><b>Next:</b> ${next}</p>`}
      ${tiles.length > 0 && html`<dl>${tiles}</dl>`}
    </div>
  `;
}

/** The same as plain text. */
export function answerText(answer: Answer): string {
  const { headline, findings } = answerWording(answer);
  return [headline, ...findings].join(" ");
}
