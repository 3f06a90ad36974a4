import { deepEqual, equal, ok } from "node:assert/strict";
import { parseHTML } from "linkedom";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
import { renderReport } from "../../lib/views/html/report.ts";
import { word } from "../../lib/views/kinds.ts";
import { terminalText } from "../../lib/views/terminal/terminal.ts";

/** Trials in which `systems[name](case, trial)` gives each row's columns; `null` leaves it out. */
export function field(cases, systems, { trials = 1, of = (_) => ({}) } = {}) {
  return trialsFrom(fieldRows(cases, systems, { trials, of }));
}

export function fieldRows(cases, systems, { trials = 1, of = (_) => ({}) } = {}) {
  const rows = [];
  for (let i = 0; i < cases; i++) {
    for (const [system, answer] of Object.entries(systems)) {
      for (let t = 0; t < trials; t++) {
        const more = answer(i, t);
        if (more) rows.push({ case_id: `c${i}`, system, score: 1, ...of(i), ...more });
      }
    }
  }
  return rows;
}

/** A system that always passes, at this cost. */
export const costing = (cost_usd) => () => ({ cost_usd });

/** Fails on jargon, a bare sign, a second confidence, or a first table wider than a terminal. */
export function requirePlainWords(result) {
  const wording = word(result, "terminal");
  const { document } = parseHTML(renderReport(result));
  const text = [...document.querySelectorAll("header, main")]
    .map((part) => part.innerHTML.replace(/<[^>]*>/g, " ")).join(" ");
  const banned = /\b(rows?|arms?|alpha|inferior|inconclusive|famil(y|ies)|Pareto)\b|\s[+-]\d/i;
  equal(text.match(banned)?.[0], undefined);
  deepEqual(text.match(/[\d.]+% confidence/g), ["95% confidence"]);
  const screen = terminalText({ ...wording, tables: wording.tables.slice(0, 1) });
  ok(screen.split("\n").every((line) => line.length <= 100), screen);
}
