import { ParityError } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import { indexInputs, joinedFamilies } from "../gate/split/audit_duplicates.ts";
import { readCaseFacts } from "../gate/evidence/case_facts.ts";
import { remainingHoldout } from "./ledger/state.ts";
import type { Development } from "../gate/evidence/development.ts";
import { plannedHoldout } from "../gate/rehearse/planned_holdout.ts";
import {
  type Rehearsal,
  rehearseContract,
  type RehearseOptions,
} from "../gate/rehearse/rehearse.ts";
import type { Table } from "../table/table.ts";
import { ledgerPath, readLedger } from "./ledger/file.ts";
import {
  casesPath,
  readCalibration,
  readDevelopment,
  readStudy,
  readStudyCases,
  type Study,
} from "./study.ts";

/**
 * How often would this study promote an equal candidate, how often one that is a margin worse, and
 * which rule would stop it? It reads no holdout result, and writes nothing.
 *
 * ```ts
 * import { initStudy, rehearse, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * const [equal, worse] = (await rehearse(study)).rows;
 * console.log(equal.promote, worse.promote);
 * ```
 */
export async function rehearse(path: string, options: RehearseOptions = {}): Promise<Rehearsal> {
  checkOptions("rehearse", options, ["runs", "seed"]);
  const study = await readStudy(path, "rehearse");
  const cases = await readStudyCases(study);
  const development = await requireDevelopment(study, cases.table);
  const { rows } = remainingHoldout(
    cases.frame,
    await readLedger(await ledgerPath(casesPath(study))),
  );
  const holdout = rows.length > 0
    ? readCaseFacts(cases.frame, rows, joinedFamilies(cases.frame, indexInputs(cases.frame)))
    : plannedHoldout(study.contract, development);
  if (holdout.id.length === 0) {
    throw new ParityError(
      "unfit_design",
      "There is no holdout to rehearse. Add cases and run parity split, or declare " +
        "task_banks.core.base_tasks.",
    );
  }
  return rehearseContract({
    contract: study.contract,
    holdout,
    development,
    grader: await readCalibration(study),
  }, options);
}

/** The study's development results, which its contract must name. */
export async function requireDevelopment(study: Study, cases: Table): Promise<Development> {
  const development = await readDevelopment(study, cases);
  if (development) return development;
  throw new ParityError(
    "unfit_design",
    "Planning draws on development results. Name them as parity_gate.development_results.",
  );
}
