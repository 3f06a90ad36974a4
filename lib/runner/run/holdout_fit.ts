import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import {
  type Contract,
  declaredBenefits,
  eventGates,
  systemNames,
} from "../../gate/contract/contract.ts";
import { isSameModel } from "../../models/identity.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { canScore, type Grading } from "../grading/grading.ts";
import type { Case } from "../plan/cases.ts";
import type { System } from "../systems/system.ts";

/** A holdout run that is about to start. */
export interface HoldoutRun {
  systems: readonly System[];
  grading: Grading;
  cases: readonly Case[];
  /** By the id of each case that must be run. */
  plans: ReadonlyMap<string, { variants: number }>;
}

/**
 * Refuses, while the holdout is still unspent, a run whose results the gate could not use or would
 * misread.
 */
export function requireFitForGate(contract: Contract, run: HoldoutRun): void {
  const problems = [
    ...graderProblems(contract, run),
    ...systemProblems(contract, run),
    ...caseProblems(run),
  ]
    .filter((problem) => problem !== false);
  if (problems.length === 0) return;
  const lead = "The holdout was not opened. Correct this, and freeze again:";
  throw new ParityError("unfit_design", [lead, ...problems].join("\n  - "));
}

function graderProblems(
  { scoring, graders }: Contract,
  { grading }: HoldoutRun,
): (string | false)[] {
  const calibrated = graders.model_rubric?.model;
  return [
    (scoring.lower_is_better || scoring.range.join() !== "0,1") &&
    "checks score from 0 to 1 and higher is better, but the contract's scoring says otherwise",
    ...grading.checks.map(({ name, graders }) =>
      graders.length > 0 &&
      !graders.some((grader) => calibrated && isSameModel(grader.name, calibrated)) &&
      `check ${name} is graded by a model, so name that model and its calibration under ` +
        "graders.model_rubric in the contract"
    ),
  ];
}

function systemProblems(
  contract: Contract,
  { systems, grading, cases }: HoldoutRun,
): (string | false)[] {
  // An application can report events and costs of its own.
  const models = systems.filter(({ spec }) => !spec.function && !spec.command);
  const needsCost = declaredBenefits(contract).some(([name]) =>
    name === "lower_accepted_task_cost"
  );
  const names = systemNames(contract);
  return [
    ...ARMS.map((arm) => {
      const { prompt, spec } = systems.find(({ name }) => name === names[arm])!;
      return contract.systems[arm].prompt_hash !== null && prompt === undefined &&
        !spec.function && !spec.command && !spec.recorded &&
        `the contract has a prompt_hash for the ${arm}, which has no prompt in the run file`;
    }),
    ...eventGates(contract).map(([gate]) =>
      models.length > 0 && !grading.checks.some(({ spec }) => spec.blocking === gate) &&
      `nothing measures the blocking gate ${gate}: give a check blocking: ${gate}`
    ),
    ...models.map((system) =>
      needsCost && !system.spec.recorded && cases.length > 0 &&
      system.estimate(cases[0]) === null &&
      `the contract claims a lower cost, and ${system.name} has no price`
    ),
  ];
}

function caseProblems({ grading, cases, plans }: HoldoutRun): (string | false)[] {
  const wordings = Map.groupBy(cases, ({ id }) => id);
  const short = [...plans].filter(([id, { variants }]) =>
    (wordings.get(id)?.length ?? 0) < variants
  );
  const lacksFinding = (item: Case): boolean =>
    item.fields.adverse === "true" &&
    !grading.checks.some((check) => check.spec.type === "adverse" && !check.obstacle(item));
  const told = (what: string, some: readonly { id: string }[]): string | false => {
    const ids = [...new Set(some.map(({ id }) => id))];
    return ids.length > 0 && `${what}: ${count(ids.length, "case")} (${listOf(ids, 3)})`;
  };
  return [
    told("fewer wordings can be run than task_banks plans", short.map(([id]) => ({ id }))),
    told("no check can be evaluated", cases.filter((item) => !canScore(grading, item))),
    told("no check of type adverse has a finding to look for", cases.filter(lacksFinding)),
  ];
}
