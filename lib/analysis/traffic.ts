/** Adds a result's rows up to all the traffic: every case equally, or by each row's share. */

import { listOf, ParityError, quote } from "../core/error.ts";
import { option } from "../core/notice.ts";
import { requireNumber } from "../core/options.ts";
import { sum } from "../stats/descriptive.ts";
import { isSameName } from "../table/cells.ts";
import { type Group, groupCases } from "../trials/scoring/groups.ts";
import type { Scored } from "../trials/scoring/scored.ts";

/** Each row's share of production traffic, by its name. Percentages and counts will do. */
export type Traffic = Readonly<Record<string, number>>;

/** The cases of all rows as one group. */
export interface AllTraffic {
  group: Group;
  /** Per case, with a mean of 1 over the group; absent where every case counts equally. */
  weights?: Float64Array;
}

/** The shares of these rows, adding up to 1; `null` if none are given. */
export function trafficShares(rows: readonly Group[], traffic?: Traffic): Traffic | null {
  if (traffic === undefined) return null;
  const names = rows.map(({ name }) => name);
  const given = Object.entries(traffic);
  const refusal = (problem: string): ParityError =>
    new ParityError(
      "invalid_option",
      `${option("traffic")} ${problem}. It takes a share, which may be 0, for each of: ` +
        `${listOf(names, 20)}.`,
      { name: "traffic" },
    );
  const stray = given.find(([name]) => !names.some((own) => isSameName(own, name)));
  if (stray) throw refusal(`names ${quote(stray[0])}, which the results do not have`);
  const shares = names.map((name) => {
    const entry = given.find(([key]) => isSameName(key, name));
    if (!entry) throw refusal(`has no share for ${quote(name)}`);
    return requireNumber(`${option("traffic")} of ${quote(name)}`, entry[1], { least: 0 });
  });
  const total = sum(shares);
  if (total === 0) throw refusal("adds up to 0");
  return Object.fromEntries(names.map((name, g) => [name, shares[g] / total]));
}

/**
 * The cases for which `counts` holds, over all rows. There is no such total if the rows are
 * different metrics, or if one that has traffic has no case.
 */
export function allTraffic(
  { frame, layout }: Scored,
  rows: readonly Group[],
  { shares, counts }: { shares: Traffic | null; counts(c: number): boolean },
): AllTraffic | undefined {
  if (frame.metricColumn) return undefined;
  const members = new Int32Array(layout.cases.count).fill(-1);
  const weights = new Float64Array(shares ? members.length : 0);
  for (const row of rows.filter(({ name }) => shares?.[name] !== 0)) {
    const { cases } = row;
    let counted = 0;
    for (let i = 0; i < cases.length; i++) {
      if (!counts(cases[i])) continue;
      members[cases[i]] = 0;
      counted++;
    }
    if (!shares) continue;
    if (counted === 0) return undefined;
    for (const c of cases) weights[c] = shares[row.name] / counted;
  }
  const [group] = groupCases(members, ["all"], layout.families);
  if (!group || !shares) return group && { group };
  return { group, weights: weights.map((weight) => weight * group.cases.length) };
}

/** The mean of a per-case value over all the traffic. */
export function trafficMean(perCase: ArrayLike<number>, { group, weights }: AllTraffic): number {
  let total = 0;
  const { cases } = group;
  for (let i = 0; i < cases.length; i++) total += perCase[cases[i]] * (weights?.[cases[i]] ?? 1);
  return total / cases.length;
}
