import { ParityError } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import { indexInputs, joinedFamilies } from "../gate/split/audit_duplicates.ts";
import { readCaseFacts } from "../gate/evidence/case_facts.ts";
import type { Contract } from "../gate/contract/contract.ts";
import { remainingHoldout } from "./ledger/state.ts";
import type { CaseFacts } from "../gate/evidence/evidence.ts";
import {
  type Rehearsal,
  rehearseContract,
  type RehearseOptions,
} from "../gate/rehearse/rehearse.ts";
import { fixedWord } from "../table/cells.ts";
import { ledgerPath, readLedger } from "./ledger/file.ts";
import { casesPath, readCalibration, readDevelopment, readStudy, readStudyCases } from "./study.ts";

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
  const development = await readDevelopment(study, cases.table);
  if (!development) {
    throw new ParityError(
      "unfit_design",
      "A rehearsal draws on development results. Name them as parity_gate.development_results.",
    );
  }
  const { rows } = remainingHoldout(
    cases.frame,
    await readLedger(await ledgerPath(casesPath(study))),
  );
  const holdout = rows.length > 0
    ? readCaseFacts(cases.frame, rows, joinedFamilies(cases.frame, indexInputs(cases.frame)))
    : plannedHoldout(study.contract);
  return rehearseContract({
    contract: study.contract,
    holdout,
    development,
    grader: await readCalibration(study),
  }, options);
}

/** Before any holdout case is written, the declared counts stand for them. */
function plannedHoldout({ task_banks }: Contract): CaseFacts {
  const bank = Object.entries(task_banks).flatMap(([name, plan]) =>
    Array<string>(plan.base_tasks ?? 0).fill(fixedWord(name))
  );
  if (bank.length === 0) {
    throw new ParityError(
      "unfit_design",
      "There is no holdout to rehearse. Add cases and run parity split, or declare " +
        "task_banks.core.base_tasks.",
    );
  }
  const id = bank.map((_, i) => `${i}`);
  const none = bank.map(() => null);
  return {
    id,
    family: id,
    bank,
    condition: none,
    request_type: none,
    adverse: bank.map(() => false),
  };
}
