import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { type ReadOptions, readTrials } from "../formats/read_trials.ts";
import { type Contract, eventGates, scoreOptions, systemNames } from "../gate/contract.ts";
import type { CaseFacts } from "../gate/evidence.ts";
import { slipError } from "../gate/slips.ts";
import { undeclaredFacts } from "../gate/undeclared_facts.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { byArm, requireSystem } from "../trials/arms.ts";
import { pickRows } from "../trials/frame.ts";
import { pairArms, type Pairs } from "../trials/pairs.ts";
import { scoreTrials } from "../trials/scored.ts";
import type { Table } from "../trials/table.ts";
import { trialFrameOf, trialTableOf } from "../trials/trial_frame.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../trials/trial_schema.ts";
import { readOptions } from "./study.ts";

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
): Promise<Pairs> {
  const { contract, cases, holdout } = study;
  const only = [
    ...SCORE_COLUMNS,
    ...COST_COLUMNS,
    "adverse_found",
    ...eventGates(contract).map(([gate]) => gate),
  ];
  try {
    let trials = await readTrials(files, { ...readOptions(contract), cases, only, onProgress });
    refuseOtherCases(trials);
    const undeclared = undeclaredFacts(contract, trialFrameOf(trials), study.frame);
    if (undeclared.length > 0) throw new ParityError(undeclared.join("\n  - "));
    if (holdout.id.length < study.declaredCases) trials = onlyCases(trials, new Set(holdout.id));
    const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
    const names = systemNames(contract);
    return pairArms(
      scored,
      byArm((arm) => requireSystem(scored.systems, names[arm], `systems.${arm}.name`)),
    );
  } catch (error) {
    if (!(error instanceof ParityError)) throw error;
    const usesFlag = /--(column|status|range|scorer|filter|metric|sheet|wide|decimal)/.test(
      error.message,
    );
    throw slipError([
      error.message +
      (usesFlag ? " (For the gate, such settings go under scoring in the contract.)" : ""),
    ]);
  }
}

function refuseOtherCases(trials: Table): void {
  const { cases, caseColumns } = trialFrameOf(trials);
  const partition = caseColumns.get("partition")!;
  const others = cases.values.filter((id, code) => id !== null && partition.at(code) !== "holdout");
  if (others.length === 0) return;
  throw new ParityError(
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
