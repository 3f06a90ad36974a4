import { LEVEL_SAMPLE } from "../../trials/answers.ts";
import type { VarianceRow } from "../variance/paired_variance.ts";
import { type Goal, type RowNoise, sizeRow } from "./plan.ts";
import { simulateRow } from "./simulate_row.ts";

/** The stages that `init` writes, and that a size is compared with if it has only one. */
export const USUAL_STAGES = 4;

/** The cases that one row takes to run, and to label, when the candidate is equal or clearly worse. */
export interface EffortRow {
  name: string;
  stages: number;
  /** The whole holdout, with these stages and with one. */
  cases: number;
  casesInOneStage: number;
  /** Run on average, for an equal candidate and for one that is three margins worse. */
  run: Record<"equal" | "worse", number>;
  /** Of those, the cases whose answers differ and the sample; `null` if the trials have no answers. */
  labelled: Record<"equal" | "worse", number> | null;
}

/** The cases that need labels among this many, where a share of them has answers that differ. */
export function casesToLabel(cases: number, differing: number): number {
  return Math.round(cases * differing + Math.min(LEVEL_SAMPLE, cases * (1 - differing)));
}

/** Simulates a row in stages; nothing if it is too large for that. */
export function effortRow(
  { name, noise }: { name: string; noise: RowNoise },
  given: Goal,
  development?: VarianceRow,
): EffortRow[] {
  const stages = given.stages! > 1 ? given.stages! : USUAL_STAGES;
  const goal = { ...given, stages };
  const perFamily = development?.families ? development.cases / development.families : 1;
  const inCases = (families: number): number => Math.ceil(families * perFamily - 1e-9);
  const { families } = sizeRow(noise, goal);
  const [equal, worse] = [0, Math.max(-1, -3 * goal.margin)].map((delta) =>
    simulateRow(families, noise, { ...goal, delta }, {
      development: development?.familySample,
      isRough: true,
    }).used
  );
  if (equal === null || worse === null) return [];
  const run = { equal: inCases(equal * families), worse: inCases(worse * families) };
  const differing = development?.differing;
  return [{
    name,
    stages,
    cases: inCases(families),
    casesInOneStage: inCases(sizeRow(noise, { ...goal, stages: 1 }).families),
    run,
    labelled: differing === undefined
      ? null
      : { equal: casesToLabel(run.equal, differing), worse: casesToLabel(run.worse, differing) },
  }];
}
