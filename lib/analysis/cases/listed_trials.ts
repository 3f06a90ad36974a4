import { bucket, bucketItems } from "../../table/codes.ts";
import { labelColumn, numberColumn } from "../../table/frame.ts";
import type { Labels } from "../../table/columns.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { byGroupName } from "../../trials/scoring/groups.ts";
import { systemRows } from "../../trials/scoring/scored.ts";

/** The trials of some cases, as the rows of their last attempts. */
export interface ListedTrials {
  /** By case, then wording, arm and repeat, whatever the order of the table. */
  rows: Int32Array;
  /** Those of the case in place `i` are `rows[starts[i]]` up to `rows[starts[i + 1]]`. */
  starts: Int32Array;
}

/** Both arms' trials of these cases. */
export function listTrials({ scored, systems }: Pairs, cases: readonly number[]): ListedTrials {
  const { frame, layout, quality } = scored;
  const placeOfCase = new Int32Array(layout.cases.count).fill(-1);
  cases.forEach((c, place) => placeOfCase[c] = place);
  const placeOfRow = new Int32Array(frame.length).fill(-1);
  for (const arm of ARMS) {
    const rows = systemRows(scored, systems[arm]);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (frame.lastAttempt[row] !== row) continue;
      placeOfRow[row] = placeOfCase[layout.cases.codes[layout.variants.codes[row]]];
    }
  }
  const byCase = bucket({ codes: placeOfRow, count: cases.length });

  const wording = nameRanks(labelColumn(frame, "variant"), byCase.items);
  const repeat = nameRanks(labelColumn(frame, "trial"), byCase.items);
  const candidate = frame.systems.values.indexOf(systems.candidate);
  const arm = (row: number): number => Number(frame.systems.codes[row] === candidate);
  const cost = numberColumn(frame, "cost_usd");
  const order = (a: number, b: number): number =>
    wording(a) - wording(b) || arm(a) - arm(b) || repeat(a) - repeat(b) ||
    frame.status[a] - frame.status[b] || quality[b] - quality[a] ||
    (cost && cost[a] - cost[b]) || 0;
  for (let place = 0; place < cases.length; place++) {
    const rows = bucketItems(byCase, place);
    rows.set(Array.from(rows).sort(order));
  }
  return { rows: byCase.items, starts: byCase.starts };
}

/** Where each of these rows' labels comes among the others. */
function nameRanks(column: Labels | undefined, rows: Int32Array): (row: number) => number {
  if (!column) return () => 0;
  const { codes, values } = column;
  const ranks = new Int32Array(values.length);
  const used: number[] = [];
  for (let i = 0; i < rows.length; i++) ranks[codes[rows[i]]] ||= used.push(codes[rows[i]]);
  used.sort((a, b) => byGroupName(`${values[a]}`, `${values[b]}`))
    .forEach((code, rank) => ranks[code] = rank);
  return (row) => ranks[codes[row]];
}
