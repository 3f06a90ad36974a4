import { ParityError } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import { type Contract, planFor, stageCount } from "../gate/contract/contract.ts";
import { casesNeedingReview } from "../gate/contract/mandatory_reviews.ts";
import { readCaseFacts } from "../gate/evidence/case_facts.ts";
import type { Development } from "../gate/evidence/development.ts";
import { coreCasesNeeded, plannedHoldout } from "../gate/rehearse/planned_holdout.ts";
import {
  type Rehearsal,
  rehearseContract,
  type RehearseOptions,
} from "../gate/rehearse/rehearse.ts";
import { indexInputs, joinedFamilies } from "../gate/split/audit_duplicates.ts";
import type { Table } from "../table/table.ts";
import { ledgerPath, readLedger } from "./ledger/file.ts";
import { remainingHoldout } from "./ledger/state.ts";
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
    : plannedHoldout(withCoreSized(study.contract, development), development);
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
    needReview: rows.length > 0 ? casesNeedingReview(study.contract, cases.frame, rows) : [],
  }, options);
}

/** A contract in stages need declare no size, since its first stage would have to hold it all. */
function withCoreSized(contract: Contract, development: Development): Contract {
  const { task_banks: banks } = contract;
  if (stageCount(contract) === 1 || Object.values(banks).some(({ base_tasks }) => base_tasks)) {
    return contract;
  }
  const { variants: variants_each, trials: trials_each } = planFor(contract, "core");
  const core = { base_tasks: coreCasesNeeded(contract, development), variants_each, trials_each };
  return { ...contract, task_banks: { ...banks, core } };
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
