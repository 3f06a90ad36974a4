import { analyseVerdicts, verdictsFrom } from "../../lib/mod.ts";

/** One row per verdict, each on a case of its own; `more(i)` adds columns. */
export const rowsOf = (verdicts, more = () => ({})) =>
  verdicts.map((verdict, i) => ({ case_id: `c${i}`, judge: "j", verdict, ...more(i) }));

/** Each case is `[verdict in order AB, verdict in order BA]`. */
export const swappedRows = (cases, more = () => ({})) =>
  ["AB", "BA"].flatMap((order, o) =>
    rowsOf(cases.map((verdicts) => verdicts[o]), (i) => ({ order, ...more(i) }))
  );

/** Each case lists the verdicts of judges p, q and r, as far as they were asked. */
export const panelRows = (cases, more = () => ({})) =>
  cases.flatMap((verdicts, i) =>
    verdicts.map((verdict, j) => ({ case_id: `c${i}`, judge: "pqr"[j], verdict, ...more(i) }))
  );

export const analyse = (rows, options) => analyseVerdicts(verdictsFrom(rows), options);
