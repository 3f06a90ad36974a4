import { integer } from "../../../core/format.ts";
import type { Filter, Menu } from "../../cases/filters.ts";
import { type Html, html } from "../../html/markup.ts";

/** What the explorer offers. */
export interface Controls {
  outcomes: (Filter & { cases: number })[];
  menus: Menu[];
  hasText: boolean;
  /** A notebook's address is not the explorer's to change, and it has no downloads. */
  isReport: boolean;
}

/** The parts of the explorer that never change. */
export function frameHtml({ outcomes, menus, hasText, isReport }: Controls): Html {
  const chips = outcomes.map(({ label, cases }, i) =>
    html`<button type="button" name="outcome" value="${i}">${label} <b>${
      integer(cases)
    }</b></button>`
  );
  const selects = menus.map(({ name, filters }) =>
    html`
      <select aria-label="${name}">
        <option value="">${name}: any</option>
        ${filters.map(({ label }, i) => html`<option value="${i}">${label}</option>`)}
      </select>
    `
  );
  const hint = hasText ? "Search ids, inputs, answers and reasons" : "Search ids and labels";
  return html`
    <div class="filters">
      <input type="search" aria-label="Search cases" placeholder="${hint}" autocomplete="off">
      <div role="group" aria-label="How the case went">${chips}</div>
      ${selects.length > 0 && html`<div class="menus">${selects}</div>`}
    </div>
    <div class="panes">
      <div class="list">
        <p class="bar">
          <span role="status" data-part="count"></span>
          ${isReport && html`
            <a data-part="csv" download="cases.csv"
              aria-label="CSV of these cases">CSV</a>
          `}
          <button type="button" name="page" value="-1" aria-label="Previous page">‹</button>
          <button type="button" name="page" value="1" aria-label="Next page">›</button>
        </p>
        <ul data-part="list"></ul>
      </div>
      <div class="opened">
        <p class="bar">
          <span class="keys"><kbd>j</kbd> <kbd>k</kbd> step, <kbd>/</kbd> search</span>
          ${hasText && html`<label><input type="checkbox" checked> Mark changes</label>`}
          ${isReport && html`<a data-part="link" aria-label="Link to this case">Link</a>`}
          <button type="button" name="step" value="-1">Previous</button>
          <button type="button" name="step" value="1">Next</button>
        </p>
        <div data-part="case"></div>
      </div>
    </div>
    <div class="printed" data-part="printed"></div>
  `;
}
