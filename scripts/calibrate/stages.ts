import { sizeRow } from "../../lib/analysis/size/plan.ts";
import { type Random, seededRandom } from "../../lib/core/random.ts";
import type { Contract } from "../../lib/gate/contract/contract.ts";
import { type CaseFacts, cleanFacts } from "../../lib/gate/evidence/evidence.ts";
import { emptyEvidence } from "../../lib/gate/rehearse/simulate_evidence.ts";
import { stagedGate } from "../../lib/gate/rehearse/simulate_gate.ts";
import { planStages } from "../../lib/gate/stages/schedule.ts";
import { knownValues, mean, sum } from "../../lib/stats/descriptive.ts";
import { familyShares } from "../../lib/stats/family_mean.ts";
import { numberColumn } from "../../lib/table/frame.ts";
import type { Table } from "../../lib/table/table.ts";
import { ARMS, byArm } from "../../lib/trials/pairing/arms.ts";
import { pairArms } from "../../lib/trials/pairing/pairs.ts";
import { scoreTrials, systemRows } from "../../lib/trials/scoring/scored.ts";
import { FAMILY_SIZES, SHAPES } from "./shapes.ts";
import { contractWith } from "./whole_gate.ts";

const MARGIN = 0.05;

/** How a simulated study came out on average. */
export interface StudyRates {
  promoted: number;
  cases: number;
}

/** A contract whose saving is never in doubt, so that quality decides. */
export function qualityContract(stages: number, terms: object = {}): Contract {
  return contractWith({
    parity_gate: { margin: MARGIN, sd: 0.2, incumbent_floor: 0.1, stages },
    benefit_gate: { require_one_of: ["lower_accepted_task_cost"], minimum_meaningful_delta: 0.2 },
    production_test: { cost_cap: 0.01 },
    ...terms,
  });
}

/** The families that the kit asks for, where a family's difference has this mean square. */
export function plannedFamilies(variance: number, stages: number, efficiency = 1): number {
  const goal = { margin: MARGIN, delta: 0, alpha: 0.05, power: 0.8, rows: 1, stages };
  return sizeRow({ variance, textbookVariance: variance, efficiency }, goal).families;
}

/** The mean square of a shape's differences between equal systems. */
export function shapeVariance(shape: string): number {
  const random = seededRandom(shape);
  return mean(Array.from({ length: 200_000 }, () => SHAPES[shape](random, 0) ** 2));
}

/** Core cases in families of these sizes. */
export function holdoutOf(sizes: readonly number[]): CaseFacts {
  const family = sizes.flatMap((size, g) => Array<string>(size).fill(`${g}`));
  return {
    id: family.map((_, c) => `${c}`),
    family,
    bank: family.map(() => "core"),
    condition: family.map(() => null),
    request_type: family.map(() => null),
    adverse: family.map(() => false),
  };
}

/** Puts holdouts through every rule, stage by stage. All cases of a family share its drawn difference. */
export function studyRates(
  draw: (random: Random) => number,
  { sizes, stages, runs, seed }: {
    sizes: readonly number[];
    stages: number;
    runs: number;
    seed: string;
  },
): StudyRates {
  const contract = qualityContract(stages);
  const planned = holdoutOf(sizes);
  const schedule = planStages(contract, planned, { mandatory: planned.adverse, seed });
  const { holdout, decide } = stagedGate(
    contract,
    planned,
    schedule,
    cleanFacts("2027-01-01", null),
  );
  const priced = { acceptedTrials: [], cost: [], reviewMinutes: null };
  const evidence = emptyEvidence(holdout, holdout.id.map(() => 1), byArm(() => priced), []);
  const scores = evidence.scores!;
  scores.incumbentAlone.fill(1);
  for (const arm of ARMS) {
    scores[arm].acceptedShare!.fill(1);
    scores[arm].cost!.fill(arm === "incumbent" ? 1 : 0.01);
  }

  const random = seededRandom(seed);
  const families = holdout.family.map(Number);
  const rulings = Array.from({ length: runs }, () => {
    const differences = sizes.map(() => draw(random));
    families.forEach((g, c) => {
      scores.incumbent.score[c] = (1 - differences[g]) / 2;
      scores.candidate.score[c] = (1 + differences[g]) / 2;
    });
    const { outcome, cases } = decide(evidence);
    return { promoted: Number(outcome === "promote"), cases };
  });
  return {
    promoted: mean(rulings.map(({ promoted }) => promoted)),
    cases: mean(rulings.map(({ cases }) => cases)),
  };
}

/** One shape, on a holdout of the size that the kit asks for. */
export function shapeRates(
  shape: string,
  cell: { delta: number; stages: number; sizes: string; runs: number },
): StudyRates {
  const { effectiveFamilies } = familyShares(FAMILY_SIZES[cell.sizes](1000));
  // A few families that hold a fixed share are never made up for by more of the others.
  const efficiency = effectiveFamilies < 500 ? 1 : effectiveFamilies / 1000;
  const families = plannedFamilies(shapeVariance(shape), cell.stages, efficiency);
  return studyRates((random) => SHAPES[shape](random, cell.delta), {
    ...cell,
    sizes: FAMILY_SIZES[cell.sizes](families),
    seed: JSON.stringify([shape, cell]),
  });
}

/** For each pair of real systems, with the cheaper as the candidate: the share of one stage's size that is run. */
export function sharesOnResamples(trials: Table, runs: number): number[] {
  const scored = scoreTrials(trials, { by: "none" });
  const costs = numberColumn(scored.frame, "cost_usd")!;
  const spend = (system: string): number =>
    sum(Array.from(systemRows(scored, system), (row) => costs[row]));
  const dearestFirst = scored.systems.toSorted((a, b) => spend(b) - spend(a));
  return dearestFirst.flatMap((incumbent, i) =>
    dearestFirst.slice(i + 1).map((candidate) => {
      const differences = knownValues(pairArms(scored, { incumbent, candidate }).difference);
      const variance = mean(differences.map((difference) => difference ** 2));
      const { cases } = studyRates(
        (random) => differences[Math.floor(random() * differences.length)],
        {
          sizes: FAMILY_SIZES.equal(plannedFamilies(variance, 4)),
          stages: 4,
          runs,
          seed: `${incumbent} ${candidate}`,
        },
      );
      return cases / plannedFamilies(variance, 1);
    })
  );
}
