import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import {
  type Contract,
  declaredBenefits,
  eventGates,
  systemNames,
} from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import { isSameModel } from "../../models/identity.ts";
import { type Arm, ARMS, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import type { PricedAttempt } from "../calls/call.ts";
import { canScore, type Grading } from "../grading/grading.ts";
import { recordedFaults } from "../holdout/recorded_fit.ts";
import type { Case } from "../plan/cases.ts";
import type { System } from "../systems/system.ts";
import type { Unit } from "./trial.ts";

/** What a holdout's run must answer. */
export interface HoldoutWork {
  holdout: CaseFacts;
  cases: Case[];
  /** By the id of each case that must be run. */
  plans: ReadonlyMap<string, { variants: number }>;
  units: Unit[];
}

/** A holdout run that is about to start. */
export interface HoldoutRun extends HoldoutWork {
  systems: readonly System[];
  grading: Grading;
  /** What each has answered on other cases, which shows what an application reports. */
  known?: ByArm<readonly PricedAttempt[]>;
}

/**
 * Refuses, while the holdout is still unspent, a run whose results the gate could not use or would
 * misread.
 */
export async function requireFitForGate(contract: Contract, run: HoldoutRun): Promise<void> {
  const faults = await fitFaults(contract, run);
  if (faults.length === 0) return;
  const lead = "The holdout was not opened. Correct this, and freeze again:";
  throw new ParityError("unfit_design", [lead, ...faults].join("\n  - "));
}

/** Why the gate could not use this run's results, or would misread them. `freeze` asks this too. */
export async function fitFaults(contract: Contract, run: HoldoutRun): Promise<string[]> {
  const needsCost = declaredBenefits(contract).some(([name]) =>
    name === "lower_accepted_task_cost"
  );
  return [
    ...graderProblems(contract, run),
    ...systemProblems(contract, run, needsCost),
    ...await recordedFaults(contract, { ...run, needsCost }),
    ...caseProblems(run, Boolean(contract.scoring.source)),
  ].filter((problem) => problem !== false);
}

function graderProblems(
  { scoring, graders }: Contract,
  { grading }: HoldoutRun,
): (string | false)[] {
  const calibrated = graders.model_rubric?.model?.split(" + ") ?? [];
  return [
    (scoring.lower_is_better || scoring.range.join() !== "0,1") &&
    "checks score from 0 to 1 and higher is better, but the contract's scoring says otherwise",
    ...grading.checks.map(({ name, graders }) =>
      graders.length > 0 &&
      !graders.some((grader) => calibrated.some((model) => isSameModel(grader.name, model))) &&
      `check ${name} is graded by a model, so name that model and its calibration under ` +
        "graders.model_rubric in the contract"
    ),
  ];
}

function systemProblems(
  contract: Contract,
  { systems, grading, cases, known }: HoldoutRun,
  needsCost: boolean,
): (string | false)[] {
  const names = systemNames(contract);
  const arms = byArm((arm) => systems.find(({ name }) => name === names[arm])!);
  // An application can report events and costs of its own, and only its answers show if it does.
  const isApp = ({ spec }: System): boolean => Boolean(spec.function ?? spec.command);
  const mayReport = (gate: string): boolean => {
    const answers = known?.candidate ?? [];
    return isApp(arms.candidate) &&
      (answers.length === 0 || answers.some(({ reply }) => gate in (reply?.events ?? {})));
  };
  const isUnpriced = (arm: Arm): boolean =>
    isApp(arms[arm])
      ? Boolean(known?.[arm].length) && known![arm].every(({ cost }) => cost === null)
      : !arms[arm].spec.recorded && cases.length > 0 && arms[arm].estimate(cases[0]) === null;
  return [
    ...ARMS.map((arm) =>
      contract.systems[arm].prompt_hash !== null && arms[arm].prompt === undefined &&
      !isApp(arms[arm]) && !arms[arm].spec.recorded &&
      `the contract has a prompt_hash for the ${arm}, which has no prompt in the run file`
    ),
    ...eventGates(contract).map(([gate]) =>
      !mayReport(gate) && !grading.checks.some(({ spec }) => spec.blocking === gate) &&
      `nothing measures the blocking gate ${gate}: give a check blocking: ${gate}`
    ),
    ...ARMS.map((arm) =>
      needsCost && isUnpriced(arm) &&
      `the contract claims a lower cost, and ${names[arm]} has no price: give it a price or ` +
        "cost_per_call"
    ),
  ];
}

function caseProblems(
  { grading, cases, plans }: HoldoutRun,
  isLabelled: boolean,
): (string | false)[] {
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
    ...isLabelled ? [] : [
      told("no check can be evaluated", cases.filter((item) => !canScore(grading, item))),
      told("no check of type adverse has a finding to look for", cases.filter(lacksFinding)),
    ],
  ];
}
