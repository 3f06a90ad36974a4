import { trialsFrom } from "../../lib/trials/trials_from.ts";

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
