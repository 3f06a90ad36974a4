import type { FreezeResult } from "./results/study.ts";
import { type ClockOptions, freeze as freezeStudy } from "./study/freeze/freeze.ts";

/**
 * Preregisters a study: checks its design, hashes everything that moves a result, and records the
 * freeze in the ledger. Where the contract names a run file, it also refuses whatever would stop
 * the holdout's run, and calls no model. Freezing an unchanged study again changes nothing, but for
 * carrying one that was frozen under an earlier method over to today's.
 *
 * ```ts
 * import { freeze, initStudy, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * console.log((await freeze(study)).denominators.cases);
 * ```
 */
export function freeze(path: string, options: ClockOptions = {}): Promise<FreezeResult> {
  return freezeStudy(path, options, async (study, holdout) => {
    const { reviewRun } = await import("./runner/holdout/review_run.ts");
    return await reviewRun(study, holdout);
  });
}
