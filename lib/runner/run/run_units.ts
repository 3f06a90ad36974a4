import { toCsv } from "../../formats/tables/to_csv.ts";
import type { RunResult } from "../../results/runner.ts";
import { RUN_OUTPUT } from "../../study/run_terms.ts";
import type { Session } from "../calls/session.ts";
import { type JudgedPair, verdictRows } from "../judge/verdict_rows.ts";
import { keepEarlierResults, TRIALS_FILE } from "./earlier_results.ts";
import type { RunScope } from "./scope.ts";
import {
  blockingGates,
  namesVariants,
  runTrial,
  type TableContext,
  type Trial,
  trialRows,
} from "./trial.ts";

/** What running a scope's units came to. */
export interface RanUnits extends Pick<RunResult, "file" | "previous" | "stage"> {
  trials: Trial[];
  /** The units of the stages that were begun, and those of them that a record lacks. */
  planned: number;
  unrecorded: number;
  context: TableContext;
}

/** Runs the units and writes their table. A holdout goes stage by stage, until its gate decides. */
export async function runUnits(scope: RunScope, session: Session): Promise<RanUnits> {
  const { units, grading, cases, options } = scope;
  const { caller } = session;
  const stages = options.dryRun || !scope.stages ? [undefined] : scope.stages;
  const ended: (Trial | undefined)[] = [];
  let unrecorded = 0;
  let ran: RanUnits | undefined;

  for (const stage of stages) {
    const start = ran?.planned ?? 0;
    const planned = stage?.end ?? units.length;
    await stage?.open();
    await session.each(units.slice(start, planned), async (unit, i) => {
      const trial = ended[start + i] = await runTrial(caller, unit, grading);
      if (!trial) unrecorded++;
      if (!caller.isDryRun) await scope.watch?.(caller, start + i, trial);
    });

    const trials = ended.filter((trial) => trial !== undefined);
    const finished = caller.isDryRun ? [] : trials;
    const context = {
      grading,
      hasVariants: namesVariants(cases),
      gates: blockingGates(finished, grading),
      evidence: options.evidence ? session.redact : undefined,
    };
    const rows = finished.flatMap((trial) => trialRows(trial, context));
    const table = rows.length === 0 ? null : toCsv(rows);
    const previous = table && !scope.stages
      ? await keepEarlierResults(session.folder, table)
      : null;
    const file = table && await session.write(TRIALS_FILE, table);
    if (scope.panel) await judgeTrials(scope, session, trials);

    const look = caller.halted ? undefined : await stage?.look?.();
    ran = { trials, planned, unrecorded, context, file, previous: previous || null, stage: look };
    if (look?.outcome !== "continue") break;
  }
  return ran!;
}

/** Has the panel compare each pair of answers, and writes its verdicts. The journal has earlier stages'. */
async function judgeTrials(
  { panel, plan, cases }: RunScope,
  session: Session,
  trials: readonly Trial[],
): Promise<void> {
  const byTry = Map.groupBy(
    trials,
    ({ item, trial }) => JSON.stringify([item.id, item.variant, trial]),
  );
  const pairs = [...byTry.values()].filter(({ length }) => length === 2);
  const judged: JudgedPair[] = [];
  await session.each(pairs, async (pair, i) => {
    const [incumbent, candidate] = pair[0].system.name === plan.incumbent
      ? pair
      : pair.toReversed();
    judged[i] = {
      incumbent,
      candidate,
      decision: await panel!.compare(session.caller, incumbent, candidate),
    };
  });
  const context = { panel: panel!, hasVariants: namesVariants(cases) };
  const rows = session.caller.isDryRun ? [] : judged.flatMap((pair) => verdictRows(pair, context));
  if (rows.length > 0) await session.write(RUN_OUTPUT.verdicts, toCsv(rows));
}
