import type { Random } from "../../core/random.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Contract, stageCount } from "../contract/contract.ts";
import type { Development } from "../evidence/development.ts";
import { type CaseFacts, cleanFacts, type Evidence, type Facts } from "../evidence/evidence.ts";
import { applyRules, type Ruling } from "../rules/apply_rules.ts";
import { mandatoryCases } from "../stages/label_design.ts";
import {
  casesThrough,
  lookAt,
  pickCases,
  planStages,
  type Schedule,
  stageFacts,
} from "../stages/schedule.ts";
import { evidenceSimulator, type Scenario } from "./simulate_evidence.ts";
import { labelSimulator } from "./simulate_labels.ts";

/** How one simulated study came out, and what it took. */
export interface SimulatedStudy extends Ruling {
  cases: number;
  labelledCases: number;
}

/** A study to simulate. */
export interface Rehearsed {
  contract: Contract;
  holdout: CaseFacts;
  development: Development;
  grader: Facts["grader"];
  needReview?: readonly boolean[];
  /** Default: one planned here. */
  schedule?: Schedule;
}

/** Returns a function that draws a holdout and puts it through the real rules, stage by stage. */
export function gateSimulator(
  study: Rehearsed,
): (scenario: Scenario, random: Random) => SimulatedStudy {
  const { contract, development } = study;
  const isMandatory = mandatoryCases(study.holdout, study.needReview);
  const schedule = study.schedule ??
    planStages(contract, study.holdout, { mandatory: isMandatory, seed: "rehearsal" });
  const { holdout, order, decide } = stagedGate(contract, study.holdout, schedule, {
    ...cleanFacts("1970-01-01", study.grader),
    costliestInDevelopment: development.costliest,
  });
  const simulate = evidenceSimulator(contract, holdout, development);
  const label = contract.scoring.source && development.evidence.scores!.incumbent.acceptedShare
    ? labelSimulator(contract, holdout, order.map((c) => isMandatory[c]))
    : undefined;
  return (scenario, random) => {
    const { evidence, identical } = simulate(scenario, random);
    const isLabelled = label?.(evidence.scores!, identical, random) ?? [];
    const ruling = decide(evidence);
    return { ...ruling, labelledCases: sum(isLabelled.slice(0, ruling.cases).map(Number)) };
  };
}

/**
 * The holdout in the order of running, in which each look is a start of the whole, and a function
 * that takes evidence in that order through the looks until one decides.
 */
export function stagedGate(
  contract: Contract,
  given: CaseFacts,
  planned: Schedule,
  facts: Facts,
): { holdout: CaseFacts; order: number[]; decide(evidence: Evidence): Ruling & { cases: number } } {
  const order = [...planned.run.keys()].sort((a, b) => planned.run[a] - planned.run[b]);
  const holdout = pickCases(given, order);
  const schedule = {
    run: Uint8Array.from(order, (c) => planned.run[c]),
    counted: Uint8Array.from(order, (c) => planned.counted[c]),
  };
  const looks = stageCount(contract) === 1
    ? [{ cases: holdout, facts }]
    : [...new Set(schedule.run)].map((stage) => lookAt(contract, schedule, stage)).map((stage) => ({
      cases: casesThrough(holdout, schedule, stage).cases,
      facts: { ...facts, stage: stageFacts(contract, holdout, stage) },
    }));
  const decide = (evidence: Evidence): Ruling & { cases: number } => {
    for (const { cases, facts } of looks) {
      const size = cases.id.length;
      const soFar = size === order.length
        ? evidence
        : firstItemsOf({ ...evidence, cases: null }, size);
      const ruling = applyRules(contract, { ...soFar, cases }, facts);
      if (ruling.outcome !== "continue") return { ...ruling, cases: size };
    }
    throw new Error("The last stage always decides.");
  };
  return { holdout, order, decide };
}

/** Evidence is in columns, so its first cases are the start of every list. */
function firstItemsOf<Value>(value: Value, size: number): Value {
  if (Array.isArray(value)) return value.slice(0, size) as Value;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, own]) => [key, firstItemsOf(own, size)]);
  return Object.fromEntries(entries);
}
