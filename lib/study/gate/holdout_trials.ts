import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { spell } from "../../core/notice.ts";
import { type ReadOptions, readTrials } from "../../formats/read_trials.ts";
import {
  columnsFor,
  type Contract,
  scoreOptions,
  systemNames,
} from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import { align, type Alignment } from "../../gate/evidence/gather_evidence.ts";
import { slipError } from "../../gate/unfit_results.ts";
import { undeclaredFacts } from "../../gate/undeclared_facts.ts";
import { byArm, requireSystem } from "../../trials/pairing/arms.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { pickRows } from "../../table/frame.ts";
import { scoreTrials } from "../../trials/scoring/scored.ts";
import type { Table } from "../../table/table.ts";
import { trialFrameOf, trialTableOf } from "../../trials/check/trial_frame.ts";
import { readOptions } from "../study.ts";

/**
 * Reads results for the gate, as the contract says: the one place where holdout rows are released.
 * Trials of quarantined and exposed cases are dropped; those of any other case are refused.
 */
export async function readHoldoutPairs(
  files: readonly string[],
  study: {
    contract: Contract;
    cases: Table;
    frame: CaseFrame;
    holdout: CaseFacts;
    declaredCases: number;
  },
  onProgress?: ReadOptions["onProgress"],
): Promise<Alignment> {
  const { contract, cases, holdout } = study;
  const only = columnsFor(contract);
  try {
    let trials = await readTrials(files, { ...readOptions(contract), cases, only, onProgress });
    refuseOtherCases(trials);
    const undeclared = undeclaredFacts(contract, trialFrameOf(trials), study.frame);
    if (undeclared.length > 0) throw new ParityError("unfit_results", undeclared.join("\n  - "));
    if (holdout.id.length < study.declaredCases) trials = onlyCases(trials, new Set(holdout.id));
    const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
    const names = systemNames(contract);
    const systems = byArm((arm) =>
      requireSystem(scored.systems, names[arm], `systems.${arm}.name`)
    );
    return align(contract, holdout, { scored, systems });
  } catch (error) {
    if (!(error instanceof ParityError)) throw error;
    throw slipError([spell(error, "contract")]);
  }
}

function refuseOtherCases(trials: Table): void {
  const { cases, caseColumns } = trialFrameOf(trials);
  const partition = caseColumns.get("partition")!;
  const others = cases.values.filter((id, code) => id !== null && partition.at(code) !== "holdout");
  if (others.length === 0) return;
  throw new ParityError(
    "unfit_results",
    `the results have ${count(others.length, "case")} from outside the holdout (${
      listOf(others, 3)
    }). Give the holdout's results alone.`,
  );
}

function onlyCases(trials: Table, ids: ReadonlySet<string>): Table {
  const frame = trialFrameOf(trials);
  const isKept = frame.cases.values.map((id) => ids.has(id as string));
  const rows = frame.cases.codes.map((code, row) => isKept[code] ? row : -1).filter((row) =>
    row >= 0
  );
  return trialTableOf(pickRows(frame, rows), frame.facts);
}
