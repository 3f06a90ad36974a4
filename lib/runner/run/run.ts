import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { requireNumber } from "../../core/require_number.ts";
import type { Result } from "../../core/result.ts";
import type { Desk } from "../calls/caller.ts";
import { type Bill, CALL_OPTIONS, type CallOptions, openSession } from "../calls/session.ts";
import { type Grading, loadGrading } from "../grading/grading.ts";
import { type Case, countCases } from "../plan/cases.ts";
import { loadPlan, openCases, type Plan, systemsOf } from "../plan/plan.ts";
import { RUN_LIMITS } from "../plan/run_file.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import type { System } from "../systems/system.ts";
import { gridOf, inShuffledFamilies } from "./grid.ts";
import { snapshotOf } from "./snapshot.ts";
import {
  type ExcludedCheck,
  excludedChecks,
  type RunRow,
  runRowOf,
  troubleWarnings,
} from "./summary.ts";
import { tableText } from "./table.ts";
import { namesVariants, runTrial, type Trial, trialRows, type Unit } from "./trial.ts";

/** Options for `run`. */
export interface RunOptions extends CallOptions {
  /** Only these systems. Default: all, or with a study its two. */
  systems?: readonly string[];
  /** Trials of each wording, in place of the run file's. */
  trials?: number;
  /** Only this many cases, drawn by the seed. */
  limit?: number;
  /** Put inputs, expected answers and outputs in the trial table. */
  evidence?: boolean;
  /** Run this frozen study's holdout, and nothing else. */
  study?: string;
  /** Who opens the holdout, for the ledger. */
  by?: string;
  /** On a holdout, stop once the candidate is shown to be worse by more than the margin. */
  stopForHarm?: boolean;
}

/** What `run` did, or in a dry run would do. */
export interface RunResult extends
  Result<
    "run",
    { incumbent: string; study: string | null; criteriaHash: string; scorerHash: string },
    { cases: number; wordings: number; planned: number; finished: number; heldOut: number },
    RunRow
  > {
  /** The trial table; `null` if no trial was finished. */
  file: string | null;
  excludedChecks: ExcludedCheck[];
  bill: Bill;
}

/** Which trials to run, and under what rule. */
export interface Scope {
  plan: Plan;
  systems: System[];
  grading: Grading;
  /** In the order of running. */
  cases: Case[];
  units: Unit[];
  heldOut: number;
  options: RunOptions;
  /** Is told of each unit as it ends, in any order. */
  watch?(desk: Desk, index: number, trial: Trial | undefined): Promise<void>;
  /** Records the access, once nothing else stands in the way of the first call. */
  open?(): Promise<void>;
  /** The gate has allowed a holdout's one repeat. */
  isRepeat?: boolean;
}

/**
 * Replays cases over systems, wordings and trials, grades the answers and writes a trial table. A
 * call that the output folder's journal already has is never made again.
 *
 * ```ts
 * import { run } from "@parity-kit/parity/runner";
 *
 * const result = await run("data/runner/run.yaml", { dryRun: true });
 * console.log(result.bill.calls, result.bill.spent);
 * ```
 */
export async function run(runFile: string | RunFile, given: RunOptions = {}): Promise<RunResult> {
  checkOptions("run", given, [
    ...CALL_OPTIONS,
    "systems",
    "trials",
    "limit",
    "evidence",
    "study",
    "by",
    "stopForHarm",
  ]);
  const scope = given.study === undefined
    ? await developmentScope(await loadPlan(runFile), given)
    : await (await import("./holdout.ts")).holdoutScope(runFile, given);
  const { plan, systems, grading, cases, units, options } = scope;
  const isHoldout = options.study !== undefined;
  await using session = await openSession(plan, {
    command: "run",
    callees: [...systems, ...grading.graders],
    snapshot: snapshotOf(plan, { systems, cases, grading }),
    isRepeat: scope.isRepeat,
  }, options);
  if (!options.dryRun) await scope.open?.();

  const { desk } = session;
  const ended: (Trial | undefined)[] = [];
  let unrecorded = 0;
  await session.each(units, async (unit, i) => {
    ended[i] = await runTrial(desk, unit, grading);
    if (!ended[i]) unrecorded++;
    if (!desk.isDryRun) await scope.watch?.(desk, i, ended[i]);
  });
  const trials = ended.filter((trial) => trial !== undefined);
  const finished = desk.isDryRun ? [] : trials;

  const context = { grading, hasVariants: namesVariants(cases), evidence: options.evidence };
  const rows = finished.flatMap((trial) => trialRows(trial, context));
  const file = rows.length === 0 ? null : await session.write("trials.csv", tableText(rows));
  const hasChecks = grading.checks.length > 0;
  return {
    kind: "run",
    settings: {
      incumbent: plan.incumbent,
      study: options.study ?? null,
      criteriaHash: grading.criteriaHash,
      scorerHash: grading.scorerHash,
    },
    denominators: {
      cases: countCases(cases),
      wordings: cases.length,
      planned: units.length - unrecorded,
      finished: finished.length,
      heldOut: scope.heldOut,
    },
    rows: desk.isDryRun
      ? []
      : await Promise.all(systems.map((system) => runRowOf(system, trials, !isHoldout))),
    file,
    excludedChecks: excludedChecks(trials),
    bill: session.bill(),
    ...warned(session.warnings([
      !hasChecks &&
      notice(
        "no_checks",
        "The run file has no checks, so answers are ungraded. `parity judge` can compare them.",
      ),
      unrecorded > 0 &&
      notice(
        "no_recorded_answer",
        `${count(unrecorded, "trial has", "trials have")} no recorded answer.`,
        { unrecorded },
      ),
      ...troubleWarnings(hasChecks ? finished : finished.filter(({ grade }) => !grade), {
        evidence: options.evidence && !isHoldout,
      }),
    ])),
  };
}

async function developmentScope(plan: Plan, options: RunOptions): Promise<Scope> {
  if (options.by !== undefined || options.stopForHarm) {
    throw new ParityError(
      "missing_option",
      `${option("by")} and ${option("stopForHarm")} are for a holdout. Add ${
        option("study", "FOLDER")
      }.`,
    );
  }
  const rule = { least: 1, most: RUN_LIMITS.trials, whole: true };
  const trials = requireNumber(option("trials"), options.trials ?? plan.spec.trials, rule);
  const systems = await systemsOf(plan, options.systems);
  const grading = await loadGrading(plan, systems);
  const { cases: open, heldOut } = openCases(plan);
  const cases = inShuffledFamilies(open, plan.spec.seed, options.limit);
  const units = gridOf(systems, cases, () => trials);
  return { plan, systems, grading, cases, units, heldOut, options };
}
