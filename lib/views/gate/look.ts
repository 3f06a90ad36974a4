import { join } from "node:path";
import { count, integer, series } from "../../core/format.ts";
import type { GateLook } from "../../results/study.ts";
import { nextStep, shortPath } from "../runner/next_step.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

/** A look that did not decide, in words. It tells nothing of the scores. */
export function wordLook({ settings, denominators, stage, next, rows }: GateLook): Wording {
  const { study, stages, isLabelled, hasRunFile } = settings;
  const cases = `${count(next.cases.length, "case")} of stage ${next.stage}`;
  const run = hasRunFile
    ? `run the ${cases}`
    : `run both systems on the ${cases} (${series(next.cases, 3)}), which ` +
      `${shortPath(join(study, "stages.csv"))} lists`;
  const steps = sentences(
    !next.isRun && run,
    isLabelled && `have people label ${next.isRun ? `the ${cases}` : "them"} with parity review`,
    (!hasRunFile || isLabelled) && "give the gate the results of all stages so far",
  );
  return {
    title: "Not decided yet",
    headline: `Continue: stage ${stage} of ${stages} does not decide, with ` +
      `${integer(denominators.cases)} of ${count(denominators.planned, "case")} in.`,
    tone: "open",
    findings: [
      "No score is shown until the gate decides, and the look is in the ledger.",
      `Next: ${steps.join("; then ")}.`,
    ],
    commands: sentences(hasRunFile && !next.isRun && nextStep("run", "--study", study)),
    tables: tableView("Stages", rows, {
      Stage: (row) => `${row.stage}`,
      Cases: (row) => integer(row.cases),
      State: (row) => row.isDone ? "seen" : row.stage === next.stage ? "next" : "fresh",
    }, { isDetail: true }),
    notes: [],
    method: [],
  };
}
