import { relative, resolve } from "node:path";
import { ParityError, quote } from "../core/error.ts";
import { type Contract, scaleIn, stageCount, systemNames } from "../gate/contract/contract.ts";
import { caseGroups } from "../gate/contract/parity_rows.ts";
import { readCaseFacts } from "../gate/evidence/case_facts.ts";
import type { CaseFacts } from "../gate/evidence/evidence.ts";
import { stageAfter } from "../gate/stages/schedule.ts";
import { isSameModel } from "../models/identity.ts";
import { betAbove } from "../stats/bounds/sequential.ts";
import { ARMS } from "../trials/pairing/arms.ts";
import { rangeWidth } from "../trials/scoring/scale.ts";
import { storedSchedule } from "./freeze/stored_stages.ts";
import {
  freezeEntry,
  frozenHoldout,
  type FrozenStudy,
  holdoutSeed,
  readFrozenStudy,
  requireOpeningsKept,
} from "./frozen_study.ts";
import { ledgerPath, openLedger } from "./ledger/file.ts";
import {
  deletedAfterRun,
  latestLook,
  studyOpenings,
  usedRows,
  wasStoppedForHarm,
} from "./ledger/state.ts";
import { casesPath, pathIn, readStudyCases } from "./study.ts";

/** What a runner means to run on a holdout. */
export interface RunRequest {
  systems: readonly { name: string; model?: string; promptHash?: string }[];
  /** The files that define the run. Each must be frozen, or lie in a frozen folder. */
  files: readonly string[];
  /** Default: the contract's custodian. */
  by?: string;
  /** Of a gate in stages: the stage that is about to be run. */
  stage?: number;
  /** Check, and record nothing. */
  dryRun?: boolean;
}

/** Leave to run a holdout. */
export interface Admission {
  contract: Contract;
  casesPath: string;
  /** The cases to run, without those that were quarantined or exposed. */
  cases: CaseFacts;
  /** For a gate in stages: that of each case, and the first whose look is still to come. */
  stages?: { ofCase: Uint8Array; first: number };
  /** For shuffling families; the same for every run of this freeze. */
  seed: string;
  /**
   * Takes one finished family, in the order of the shuffle: each of its cases' difference in
   * quality (scores on 0 to 1, higher is better, candidate minus incumbent). Returns true once the
   * anytime-valid test shows harm; the stop is then in the ledger, and the gate will say fail.
   */
  showsHarm(differences: ReadonlyMap<string, number>): Promise<boolean>;
}

/** Checks that a holdout may be run with these systems, and records the access before it is. */
export async function admitRun(path: string, request: RunRequest): Promise<Admission> {
  const study = await readFrozenStudy(path);
  const { contract, hash } = study;
  const faults = [
    ...admissionFaults(contract, request.systems),
    ...looseFiles(study, request.files),
  ];
  if (faults.length > 0) {
    const lead = "The holdout stays closed. Run what was frozen, or correct this and freeze again:";
    throw new ParityError("not_as_frozen", [lead, ...faults].join("\n  - "));
  }
  const { frame } = await readStudyCases(study);
  const file = await ledgerPath(casesPath(study));

  await using ledger = await openLedger(file);
  await requireOpeningsKept(study.folder, ledger.entries);
  const { rules } = freezeEntry(study, ledger.entries);
  const holdout = frozenHoldout(study, frame, ledger.entries);
  const looked = latestLook(ledger.entries, hash)?.stage ?? 0;
  const deleted = deletedAfterRun(looked > 0 ? ledger.entries : []);
  const rows = holdout.rows.filter((row) => !deleted.has(`${frame.cases.at(row)}`));
  const last = studyOpenings(ledger.entries, hash).at(-1);
  const problem = holdout.exposedCases > 0 ? exposureText(looked > 0) : (last && !last.repeat) ||
      usedRows(frame, rows, { ledger: ledger.entries, rules, except: hash }).size > 0
    ? "This holdout has been used, so no run on it can decide anything. Retire it, and add " +
      "fresh cases."
    : wasStoppedForHarm(ledger.entries, rules)
    ? "This run was stopped for harm, which is final. Give its results to parity gate."
    : undefined;
  if (problem) throw new ParityError("holdout_used", problem);
  if (!request.dryRun) {
    const by = request.by ?? contract.evidence_custody.holdout_custodian!;
    await ledger.append(
      {
        type: "access",
        by,
        reason: "parity run",
        preregistration: hash,
        ...request.stage && { ran: request.stage },
      },
      new Date().toISOString(),
    );
  }

  const cases = readCaseFacts(frame, rows, study.preregistration.joinedFamilies);
  const watch = harmWatch(contract, cases);
  const schedule = storedSchedule(study.preregistration, frame, rows);
  return {
    contract,
    casesPath: casesPath(study),
    cases,
    seed: holdoutSeed(study),
    stages: stageCount(contract) > 1
      ? { ofCase: schedule.run, first: stageAfter(schedule, looked)! }
      : undefined,
    async showsHarm(differences) {
      if (!watch(differences)) return false;
      await using ledger = await openLedger(file);
      if (!wasStoppedForHarm(ledger.entries, rules)) {
        await ledger.append({ type: "stop", preregistration: hash }, new Date().toISOString());
      }
      return true;
    },
  };
}

/** Why a holdout with exposed cases cannot go on, and what to do. */
export function exposureText(hasLooked: boolean): string {
  return "Cases were exposed after the freeze. " +
    (hasLooked
      ? "Retire the stages that were run, and freeze again."
      : "Freeze again, which takes their families out.");
}

/** Harm on any one parity row is enough, so the rows share alpha. */
function harmWatch(
  contract: Contract,
  cases: CaseFacts,
): (differences: ReadonlyMap<string, number>) => boolean {
  const { rows } = caseGroups(contract, cases);
  const watches = rows.map(({ group, margin }) => ({
    ids: new Set(Array.from(group.cases, (c) => cases.id[c])),
    bet: betAbove(margin / rangeWidth(scaleIn(contract))),
  }));
  return (differences) =>
    watches.map(({ ids, bet }) => {
      const own = [...differences].filter(([id, value]) => ids.has(id) && !Number.isNaN(value));
      const total = own.reduce((sum, [, value]) => sum + value, 0);
      return own.length > 0 &&
        bet.add(-total / own.length) >= rows.length / contract.parity_gate.alpha;
    }).includes(true);
}

/** How these systems differ from the contract's. `freeze` asks this too. */
export function admissionFaults(contract: Contract, systems: RunRequest["systems"]): string[] {
  const names = systemNames(contract);
  const others = systems.filter(({ name }) => name !== names.incumbent && name !== names.candidate);
  return [
    ...others.map(({ name }) =>
      `only the frozen systems, ${names.incumbent} and ${names.candidate}, may run on the ` +
      `holdout; ${quote(name)} is neither`
    ),
    ...ARMS.flatMap((arm) => {
      const frozen = contract.systems[arm];
      const system = systems.find(({ name }) => name === names[arm]);
      if (!system) {
        return `the contract's ${arm} is ${quote(names[arm])}, and the run has no such system`;
      }
      const { model, promptHash } = system;
      return [
        model !== undefined && !isSameModel(model, frozen.model) &&
        `the ${arm}'s model is ${quote(model)}, not the frozen ${quote(frozen.model)}`,
        promptHash !== undefined && frozen.prompt_hash !== null &&
        promptHash !== frozen.prompt_hash &&
        `the ${arm}'s prompt has the hash ${promptHash}, not the contract's ` +
          `systems.${arm}.prompt_hash`,
      ].filter((fault) => fault !== false);
    }),
  ];
}

function looseFiles(study: FrozenStudy, files: readonly string[]): string[] {
  const frozen = study.preregistration.files.map(({ path }) => resolve(pathIn(study, path)));
  return files.filter((file) =>
    !frozen.some((path) => !relative(path, resolve(file)).startsWith(".."))
  ).map((file) => `${file} shapes the results, but is not frozen: add it to frozen_files`);
}
