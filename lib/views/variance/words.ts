import type { VarianceResult, VarianceRow } from "../../analysis/variance/paired_variance.ts";
import { decimal, integer, percent, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { sum } from "../../stats/descriptive.ts";
import type { VarianceComponents } from "../../stats/sizing/variance_components.ts";
import { amount, boundsHeader, interval, leftOutNotes, rowHeader } from "../scores.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

/** The levels of noise, from the top: what each is called, and what lessens it. */
export const LEVELS: Record<
  keyof VarianceComponents,
  { label: string; source: string; cure: string }
> = {
  family: {
    label: "Family",
    source: "differences between families",
    cure: "only more families lessen it",
  },
  case: {
    label: "Case",
    source: "differences between a family's cases",
    cure: "more cases lessen it",
  },
  variant: {
    label: "Wording",
    source: "how a case is worded",
    cure: "more wordings or cases lessen it",
  },
  trial: {
    label: "Trial",
    source: "luck between repeats",
    cure: "more repeats or cases lessen it",
  },
};

/** Each estimable level's share of the variance of one trial's paired difference. */
export function componentShares(
  { components }: VarianceRow,
): Map<keyof VarianceComponents, number> {
  const levels = (Object.keys(LEVELS) as (keyof VarianceComponents)[])
    .filter((name) => components[name] !== null);
  const total = sum(levels.map((name) => components[name]!));
  return new Map(total === 0 ? [] : levels.map((name) => [name, components[name]! / total]));
}

/** The noise of the paired difference in words. */
export function wordVariance({ rows, settings, denominators, proxy }: VarianceResult): Wording {
  const measured = rows.filter((row) => row.sd !== null).sort((a, b) => b.sd! - a.sd!);
  const sds = measured.map((row) =>
    amount(row.sd, settings) + (rows.length > 1 ? ` on ${row.name}` : "")
  );
  const hasParts = rows.some(({ components: { family: _, ...below } }) =>
    Object.values(below).some((part) => part !== null)
  );
  const name = { [rowHeader(settings.by)]: rows.length > 1 && ((row: VarianceRow) => row.name) };
  const hasFamilies = rows.some((row) => row.families < row.cases);
  const parts = Object.entries(LEVELS).map(([key, { label }]) => [label, (row: VarianceRow) => {
    const level = key as keyof VarianceComponents;
    const variance = row.components[level];
    if (variance === null) return UNKNOWN;
    return `${amount(Math.sqrt(variance), settings)} / ` +
      `${percent(componentShares(row).get(level) ?? 0)}`;
  }]);
  return {
    title: "Noise",
    headline: measured.length === 0
      ? "Too few cases pair to measure the noise."
      : `From case to case, the difference between ${settings.candidate} and ` +
        `${settings.incumbent} varies by a standard deviation (SD) of ${series(sds, 4)}.`,
    tone: "plain",
    isDetail: true,
    findings: measured.length > 6
      ? []
      : measured.flatMap((row) => mainSource(row, rows.length > 1)),
    tables: [
      ...tableView("Spread of case differences", rows, {
        ...name,
        SD: (row) => amount(row.sd, settings),
        [boundsHeader(settings.alpha)]: (row) =>
          interval({ lower: row.sdLower, upper: row.sdUpper }, (end) => amount(end, settings)),
        Cases: (row) => integer(row.cases),
        Families: hasFamilies && ((row) => integer(row.families)),
        Effective: hasFamilies && ((row) => decimal(row.effectiveFamilies, 1)),
      }),
      ...tableView("Where the noise comes from: SD / share of variance", hasParts ? rows : [], {
        ...name,
        ...Object.fromEntries(parts),
      }),
    ],
    notes: [
      ...sentences(
        hasParts && rows.some((row) => Object.values(row.components).includes(null)) &&
          "A dash is not estimable: nothing at that level was repeated, so its noise is " +
            "counted in the level above.",
        proxy
          ? "This is a proxy: the systems to be gated may be noisier than these two. If " +
            `these are the very ones, say ${option("sameSystems")}.`
          : "These are the very systems to be gated.",
      ),
      ...leftOutNotes(denominators),
    ],
    method: [
      "The SD is that of case differences. Its interval applies the kit's bound to their mean " +
      "square, so it needs no normal shape. The parts come from the method of unweighted means, " +
      "and a negative estimate shows as 0.",
    ],
  };
}

function mainSource(row: VarianceRow, isNamed: boolean): string[] {
  const shares = [...componentShares(row)].sort((a, b) => b[1] - a[1]);
  if (shares.length < 2) return [];
  const [[level, share]] = shares;
  return [
    `${isNamed ? `On ${row.name}, the` : "The"} largest part, ${percent(share)}, is ` +
    `${LEVELS[level].source}: ${LEVELS[level].cure}.`,
  ];
}
