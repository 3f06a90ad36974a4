import { listOf, quote } from "../../core/error.ts";
import { count, decimal, integer, percent, plain } from "../../core/format.ts";
import { differenceBounds } from "../../stats/bounds/bounds.ts";
import { agreedValues } from "../../trials/check/case_columns.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { labelsOf, pickRows } from "../../table/frame.ts";
import { familySizes } from "../../trials/scoring/groups.ts";
import { spanOf } from "../../trials/scoring/scale.ts";
import { caseFactsOf, caseRowsIn, NO_BANK } from "../../gate/evidence/case_facts.ts";
import {
  type Contract,
  declaredBenefits,
  isSameName,
  scaleIn,
} from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import type { Sizing } from "../../gate/rehearse/holdout_size.ts";
import { caseGroups } from "../../gate/contract/parity_rows.ts";
import type { Rehearsal } from "../../gate/rehearse/rehearse.ts";

/** Families that have cases in two partitions, each of which makes the lesson also the exam. */
export function splitFamilyFaults(cases: CaseFrame): string[] {
  const [family, partition] = [labelsOf(cases, "family"), labelsOf(cases, "partition")];
  if (!family || !partition) return [];
  const named = pickRows(
    cases,
    cases.rowOfCase.filter((row) => row >= 0 && family.codes[row] !== 0),
  );
  const agreed = agreedValues(labelsOf(named, "partition")!, labelsOf(named, "family")!);
  if (!("conflict" in agreed)) return [];
  const told = agreed.conflict.map((row) =>
    `${named.columns.get("partition")!.at(row)} (${named.where(row)})`
  );
  return [
    `family ${quote(named.columns.get("family")!.at(agreed.conflict[0]))} is in two partitions, ` +
    `${told.join(" and ")}: keep each family whole`,
  ];
}

/** What makes a holdout unfit for the contract, however large it is. */
export function designFaults(contract: Contract, cases: CaseFrame, holdout: CaseFacts): string[] {
  const unassigned = caseFactsOf(cases, caseRowsIn(cases, null)).id;
  const { rows, core } = caseGroups(contract, holdout);
  const isInRow = new Uint8Array(holdout.id.length);
  for (const { group } of rows) group.cases.forEach((c) => isInRow[c] = 1);
  const uncovered = [...core.cases].filter((c) => !isInRow[c]).map((c) => holdout.id[c]);
  const bankless = holdout.id.filter((_, c) => holdout.bank[c] === NO_BANK);
  const names = rows.map(({ group }) => group.name);
  const some = (ids: string[]): string => `${count(ids.length, "case")} (${listOf(ids, 3)})`;
  return [
    ...splitFamilyFaults(cases),
    unassigned.length > 0 && `${some(unassigned)} without a partition: run parity split`,
    bankless.length > 0 && `${some(bankless)} in the holdout without a bank: give each one`,
    core.cases.length === 0 &&
    "the holdout has no core case in scope, so the incumbent's floor cannot be checked",
    rows.length === 0 && "there is no parity row: remove parity_gate.rows, or list at least one",
    new Set(names).size < names.length && `two parity rows have one name: ${listOf(names)}`,
    ...rows.map(({ group }) =>
      group.cases.length === 0 && `parity row ${quote(group.name)} matches no holdout case`
    ),
    rows.length > 0 && uncovered.length > 0 &&
    `${some(uncovered)} of core in no parity row: add a row for them`,
    ...unreachableBenefits(contract, holdout),
    ...declaredCountFaults(contract, holdout),
  ].filter((fault) => typeof fault === "string");
}

/** Why a holdout would probably fail an equal candidate. `accept_low_power` accepts these. */
export function powerFaults(sizing: Sizing, rehearsal: Rehearsal | null): string[] {
  const faults = sizing.rows.filter((row) => row.lacking > 0).map((row) =>
    `${row.name} lacks ${count(row.lacking, "family", "families")}: it needs ${
      integer(row.needed)
    } ` +
    `effective ones, and its ${integer(row.families)} count as ${
      decimal(row.effectiveFamilies, 1).replace(/\.0$/, "")
    }` +
    (row.developmentFamilies === 0
      ? " (with no development results for it, the most noise possible is assumed)"
      : "")
  );
  const equal = rehearsal?.rows[0];
  if (!equal || equal.passed >= 0.5) return faults;
  return [
    ...faults,
    `in rehearsal an equal candidate passes ${percent(equal.passed)} of the time. ${
      rehearsal.advice.find(({ rule }) => rule !== "benefit")?.text ?? ""
    }`.trim(),
  ];
}

function declaredCountFaults(contract: Contract, holdout: CaseFacts): string[] {
  const lack = (what: string, declared: number, found: number): string[] =>
    found >= declared ? [] : [
      `the holdout lacks ${
        integer(declared - found)
      } ${what}: the contract declares ${declared}, and it has ${found}`,
    ];
  const { banks } = caseGroups(contract, holdout);
  return [
    ...Object.entries(contract.task_banks).flatMap(([bank, { base_tasks }]) =>
      lack(
        `${bank} cases`,
        base_tasks ?? 0,
        banks.find(({ name }) => isSameName(name, bank))?.cases.length ?? 0,
      )
    ),
    ...lack(
      "adverse cases",
      contract.parity_gate.adverse_cases,
      holdout.adverse.filter(Boolean).length,
    ),
  ];
}

/** A benefit that not even a perfect result could show. */
function unreachableBenefits(contract: Contract, holdout: CaseFacts): string[] {
  const { core, frontier } = caseGroups(contract, holdout);
  const declared = declaredBenefits(contract);
  const weights = familySizes(frontier);
  const allWon = differenceBounds(
    { values: weights.map(() => 1), weights },
    contract.parity_gate.alpha / (declared.length || 1),
  );
  return declared.flatMap(([benefit, delta]) => {
    const bank = benefit === "frontier_gain" ? frontier : core;
    const isReachable = bank === frontier
      ? allWon.safeLower * spanOf(scaleIn(contract)) > delta!
      : core.families >= 2;
    return isReachable ? [] : [
      `${benefit} of ${plain(delta!)} can never be shown on ${
        count(bank.families, `${bank.name} family`, `${bank.name} families`)
      }: ` +
      "add cases, or drop that benefit",
    ];
  });
}
