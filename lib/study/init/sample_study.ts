import { toCsv } from "../../formats/tables/to_csv.ts";
import { around, syntheticStudy } from "../../gate/rehearse/synthetic_study.ts";
import type { ContractValues } from "./contract_template.ts";

/** What a study's folder starts with, besides what every study has. */
export interface StudyStart {
  contract: Omit<ContractValues, "evalId">;
  files: Record<string, string>;
}

/** A made-up study that runs from rehearsal to receipt as it stands. */
export function sampleStudy(): StudyStart {
  const { cases, development, holdout } = syntheticStudy({
    seed: "sample",
    systems: { incumbent: "incumbent", candidate: "candidate" },
    strata: [{
      columns: { bank: "core", source: "synthetic" },
      development: 100,
      holdout: 240,
      incumbent: 0.96,
      candidate: 0.96,
    }],
    variants: 1,
    trials: 3,
    detail: ({ arm, random }) => ({
      cost_usd: around(arm === "incumbent" ? 0.012 : 0.004, random),
      severe_policy_misses: 0,
    }),
  });
  return {
    contract: {
      systems: {
        incumbent: { name: "incumbent", model: "synthetic/large" },
        candidate: { name: "candidate", model: "synthetic/small" },
      },
      custodian: "custodian@example.com",
      frozenFiles: ["scorer.ts"],
      range: [0, 1],
      lowerIsBetter: false,
      acceptAt: null,
      reviewRate: null,
      core: { variants_each: 1, trials_each: 3 },
      margin: 0.05,
      floor: 0.9,
      blockingGates: { severe_policy_misses: 0 },
      hasCost: true,
    },
    files: {
      "cases.csv": toCsv(cases),
      "development.csv": toCsv(development),
      "holdout.csv": toCsv(holdout),
      "scorer.ts": SAMPLE_SCORER,
    },
  };
}

/** Stands for whatever scores a team's outputs. */
export const SAMPLE_SCORER =
  `// Stands for your scorer. The kit does not run it: it freezes it, so that it cannot change unseen.
export function score(output: string, expected: string): number {
  return Number(output.trim() === expected.trim());
}
`;
