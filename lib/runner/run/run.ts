import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { checkOptions, requireNumber } from "../../core/options.ts";
import type { RunResult } from "../../results/runner.ts";
import { CALL_OPTIONS, openSession } from "../calls/session.ts";
import { loadGrading } from "../grading/grading.ts";
import { writeCalibration } from "../holdout/calibration.ts";
import { countCases } from "../plan/cases.ts";
import { loadPlan, loadSystems, openCases, type Plan } from "../plan/plan.ts";
import { RUN_LIMITS } from "../plan/run_file.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import { probe } from "../probe/probe.ts";
import { inShuffledFamilies, planUnits } from "./grid.ts";
import { runUnits } from "./run_units.ts";
import type { RunOptions, RunScope } from "./scope.ts";
import { takeSnapshot } from "./snapshot.ts";
import { excludedChecks, summarizeSystem, troubleWarnings } from "./summary.ts";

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
    "probe",
  ]);
  if (given.probe) return await probe(await loadPlan(runFile), given);
  const scope = given.study === undefined
    ? await developmentScope(await loadPlan(runFile), given)
    : await (await import("./holdout.ts")).holdoutScope(runFile, given);
  const { plan, systems, grading, cases, units, options } = scope;
  const isHoldout = options.study !== undefined;
  await using session = await openSession(plan, {
    command: "run",
    callees: [...systems, ...grading.graders, ...scope.panel?.judges ?? []],
    snapshot: takeSnapshot(plan, { systems, cases, grading }),
    isRepeat: scope.isRepeat,
  }, options);
  const { caller } = session;
  const { trials, planned, unrecorded, context, file, previous, stage } = await runUnits(
    scope,
    session,
  );
  const finished = caller.isDryRun ? [] : trials;
  const labelsWanted = !isHoldout &&
    await writeCalibration(session.folder, finished, { ...context, plan });
  const hasChecks = grading.checks.length > 0;
  const ranCases = stage ? [...new Set(units.slice(0, planned).map(({ item }) => item))] : cases;
  return {
    kind: "run",
    settings: {
      incumbent: plan.incumbent,
      study: options.study ?? null,
      criteriaHash: grading.criteriaHash,
      scorerHash: grading.scorerHash,
    },
    denominators: {
      cases: countCases(ranCases),
      wordings: ranCases.length,
      planned: planned - unrecorded,
      finished: finished.length,
      heldOut: scope.heldOut,
    },
    rows: caller.isDryRun
      ? []
      : await Promise.all(systems.map((system) => summarizeSystem(system, trials, !isHoldout))),
    file,
    previous,
    ...stage && { stage },
    ...scope.isLabelled && { needsLabels: !stage || stage.outcome === "needs_labels" },
    excludedChecks: excludedChecks(trials),
    bill: session.bill(),
    ...warned(session.warnings([
      !hasChecks && !scope.isLabelled && notice(
        "no_checks",
        "The run file has no checks, so answers are ungraded. `parity judge` can compare them, and " +
          `with ${option("evidence")} so can people, in \`parity review\`.`,
      ),
      labelsWanted,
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

async function developmentScope(plan: Plan, options: RunOptions): Promise<RunScope> {
  if (options.by !== undefined || options.stopForHarm) {
    throw new ParityError(
      "missing_option",
      `${option("by")} and ${option("stopForHarm")} are for a holdout. Add ` +
        `${option("study", "FOLDER")}.`,
    );
  }
  const rule = { least: 1, most: RUN_LIMITS.trials, whole: true };
  const trials = requireNumber(option("trials"), options.trials ?? plan.spec.trials, rule);
  const systems = await loadSystems(plan, options.systems);
  const grading = await loadGrading(plan, systems);
  const { cases: open, heldOut } = openCases(plan);
  const cases = inShuffledFamilies(open, plan.spec.seed, options.limit);
  const units = planUnits(systems, cases, () => trials);
  return { plan, systems, grading, cases, units, heldOut, options };
}
