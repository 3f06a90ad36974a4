import type { ColumnChoice } from "../../table/build/frame_builder.ts";
import { fixedWord, isSameName } from "../../table/cells.ts";
import type { CostRules } from "../../trials/cost/row_costs.ts";
import { type Arm, ARMS, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import type { ModelRules } from "../../trials/pairing/other_models.ts";
import type { CasePlan } from "../../trials/pairing/pairs.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../trials/schema/needed_columns.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import type { ScoreOptions } from "../../trials/scoring/scored.ts";
import type { Benefit, DraftContract } from "./draft_contract.ts";

/** A contract with nothing left to fill in. `requireComplete` makes one from a draft. */
export type Contract = DraftContract & {
  eval_id: string;
  decision: string;
  systems: ByArm<{ model: string }>;
  evidence_custody: { cases: string };
  parity_gate: { margin: number; incumbent_floor: number };
};

/** The one blocking gate that the kit counts itself. Every other is a column of the trials. */
export const REGRESSION_GATE = "core_regressions_vs_incumbent";

/** Who signs a receipt. */
export const ROLES = ["decision_owner", "independent_reviewer"] as const;

/** The range and direction of the contract's scores. */
export function scaleIn({ scoring }: DraftContract): Scale {
  return { range: scoring.range, lowerIsBetter: scoring.lower_is_better };
}

/** Each arm's `system` value in the trials. */
export function systemNames({ systems }: DraftContract): ByArm<string> {
  return byArm((arm: Arm) => systems[arm].name ?? arm);
}

/** The wordings and repeats planned for each case of a bank. An undeclared bank follows core. */
export function planFor(draft: DraftContract, bank: string): CasePlan {
  const declared = (name: string): DraftContract["task_banks"][string] | undefined =>
    Object.entries(draft.task_banks).find(([key]) => isSameName(key, name))?.[1];
  const plan = declared(bank) ?? declared("core");
  return { variants: plan?.variants_each ?? 1, trials: plan?.trials_each ?? 1 };
}

/** How many times the gate may look at the holdout. */
export function stageCount({ parity_gate }: DraftContract): number {
  return parity_gate.stages ?? 1;
}

/** The blocking gates that are columns of the trials, and the most events that each allows. */
export function eventGates({ blocking_gates }: DraftContract): [column: string, limit: number][] {
  return Object.entries(blocking_gates)
    .map(([name, limit]): [string, number] => [fixedWord(name), limit])
    .filter(([name]) => name !== REGRESSION_GATE);
}

/** The most core regressions allowed, if the contract sets a limit. */
export function regressionLimit({ blocking_gates }: DraftContract): number | undefined {
  return Object.entries(blocking_gates).find(([name]) => fixedWord(name) === REGRESSION_GATE)?.[1];
}

/** The declared benefits, and the least of each that counts; `null` while that is still blank. */
export function declaredBenefits({ benefit_gate }: DraftContract): [Benefit, number | null][] {
  const { require_one_of: names, minimum_meaningful_delta: delta } = benefit_gate;
  return [...new Set(names)].map((
    name,
  ) => [name, typeof delta === "number" ? delta : delta?.[name] ?? null]);
}

/** How the contract says to score trials. */
export function scoreOptions(draft: DraftContract): ScoreOptions {
  return { ...scaleIn(draft), acceptAt: draft.scoring.accept_at ?? undefined };
}

/** How the contract says to cost a task. */
export function costRules({ scoring, production_test }: DraftContract): CostRules {
  return {
    reviewRate: scoring.review_rate ?? undefined,
    gradingInProduction: scoring.grading_in_production,
    costCap: production_test.cost_cap ?? undefined,
  };
}

/** The models that the contract freezes, and the fallback that it allows each. */
export function modelRules({ systems }: Contract): ModelRules {
  // A rehearsal may come before the models are named.
  const isNamed = ARMS.every((arm) => systems[arm].model);
  return {
    models: isNamed ? byArm((arm) => systems[arm].model) : undefined,
    fallback: byArm((arm) => systems[arm].fallback),
  };
}

/** The columns that the contract's rules read. */
export function columnsFor(contract: DraftContract): ColumnChoice {
  return [
    ...SCORE_COLUMNS,
    ...COST_COLUMNS,
    "latency_ms",
    "adverse_found",
    ...eventGates(contract).map(([gate]) => gate),
  ];
}
