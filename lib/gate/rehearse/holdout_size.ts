import { type RowNoise, sizeRow } from "../../analysis/size/plan.ts";
import { rowNoise } from "../../analysis/size/size_holdout.ts";
import { varianceRows } from "../../analysis/variance/paired_variance.ts";
import { count } from "../../core/format.ts";
import { familyShares } from "../../stats/family_mean.ts";
import { realFamilies } from "../../stats/sizing/sizing.ts";
import { familySizes, type Group } from "../../trials/scoring/groups.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import { type Contract, scaleIn, stageCount } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Development } from "../evidence/development.ts";
import type { CaseFacts } from "../evidence/evidence.ts";

/** One parity row's calculated size, beside what the holdout has. */
export interface SizedRow {
  name: string;
  margin: number;
  /** The planned SD of a family's difference, in score units. */
  sd: number;
  developmentFamilies: number | null;
  /** Effective families. */
  needed: number;
  textbookPairs: number;
  cases: number;
  families: number;
  effectiveFamilies: number;
  /** Further families like those that it has. */
  lacking: number;
}

/** The sample-size calculation of a study, with its inputs and their source. */
export interface Sizing {
  source: "development" | "proxy" | "sd";
  alpha: number;
  /** For all rows together, if the systems are equal. */
  power: number;
  rows: SizedRow[];
}

/** Sizes every parity row, from development results or else from the contract's SD. */
export function sizeRows(
  contract: Contract,
  holdout: CaseFacts,
  development?: Development,
): Sizing {
  const { alpha, power, sd } = contract.parity_gate;
  const span = rangeWidth(scaleIn(contract));
  const { rows } = caseGroups(contract, holdout);
  const measured = development && developmentNoise(contract, development);
  const given = sd === null ? 1 : (sd / span) ** 2;
  return {
    source: !development ? "sd" : development.isProxy ? "proxy" : "development",
    alpha,
    power,
    rows: rows.map(({ group, margin }): SizedRow => {
      const own = measured?.get(group.name);
      const noise = own?.noise ?? { variance: given, textbookVariance: given, efficiency: 1 };
      const size = sizeRow(noise, {
        margin: margin / span,
        delta: 0,
        alpha,
        power,
        rows: rows.length,
        stages: stageCount(contract),
      });
      const effectiveFamilies = countEffectiveFamilies(group);
      const shortfall = Math.max(0, size.effectiveFamilies - effectiveFamilies);
      return {
        name: group.name,
        margin,
        sd: Math.sqrt(noise.variance) * span,
        developmentFamilies: measured ? own?.families ?? 0 : null,
        needed: size.effectiveFamilies,
        textbookPairs: size.textbookPairs,
        cases: group.cases.length,
        families: group.families,
        effectiveFamilies,
        lacking: realFamilies(shortfall, effectiveFamilies / group.families || 1) + 0,
      };
    }),
  };
}

/** What a row lacks, as `12 cases`; as `12 families` where families group its cases. */
export function lackingText({ lacking, cases, families }: SizedRow): string {
  return cases > families ? count(lacking, "family", "families") : count(lacking, "case");
}

function countEffectiveFamilies(group: Group): number {
  return familyShares(familySizes(group)).effectiveFamilies;
}

function developmentNoise(
  contract: Contract,
  { pairs, places, evidence }: Development,
): Map<string, { noise: RowNoise; families: number }> {
  const groups = caseGroups(contract, evidence.cases).rows
    .map(({ group }) => ({ ...group, cases: group.cases.map((c) => places[c]) }));
  const span = rangeWidth(pairs.scored.scale);
  return new Map(
    varianceRows(pairs, groups, contract.parity_gate.alpha)
      .map((row) => [row.name, { noise: rowNoise(row, span), families: row.families }]),
  );
}
