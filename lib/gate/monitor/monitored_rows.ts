import { canVeto } from "../../analysis/compare/overall_result.ts";
import { listOf, ParityError } from "../../core/error.ts";
import { isSameName } from "../../table/cells.ts";
import type { Scored } from "../../trials/scoring/scored.ts";
import { claimedRows } from "../claim.ts";
import type { Contract } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Decision } from "../decide.ts";
import type { CaseFacts } from "../evidence/evidence.ts";
import type { Alignment } from "../evidence/gather_evidence.ts";
import type { Receipt } from "../records.ts";

/** The receipt's rows, where the log has the columns that they select on; else all its traffic. */
export function monitoredRows(
  receipt: Pick<Receipt, keyof Decision | "preregistration">,
  facts: CaseFacts,
  { pairs: { scored: { frame } }, places: present }: Alignment,
): { name: string; margin: number; cases: number[]; decides: boolean }[] {
  const { preregistration: { contract }, outcome, parity } = receipt;
  const claimed = claimedRows(receipt, parity);
  const { rows, banks } = caseGroups(contract, facts);
  const casesOf = (name: string): number[] =>
    Array.from(rows.find(({ group }) => group.name === name)?.group.cases ?? [], (i) => present[i]);
  if (canTellRows(contract, claimed, frame)) {
    // As at the gate, a bank that does not decide can still show the candidate worse.
    const watched = banks.filter(({ name }) =>
      outcome !== "limited_go" && name !== "core" && canVeto(name) &&
      !claimed.some((row) => row.name === name)
    );
    return [
      ...claimed.map(({ name, margin }) => ({ name, margin, cases: casesOf(name), decides: true })),
      ...watched.map(({ name, cases }) => ({
        name,
        margin: contract.parity_gate.margin,
        cases: Array.from(cases, (i) => present[i]),
        decides: false,
      })),
    ];
  }
  if (
    outcome === "limited_go" ||
    (claimed.length > 1 && claimed.some((row) => row.result !== "non_inferior"))
  ) {
    throw new ParityError(
      "missing_column",
      `The receipt needs ${listOf(claimed.map(({ name }) => name))} tested apart, and the ` +
        "log cannot tell which requests those are. Add the bank, condition or request_type " +
        "column that the contract's rows select on.",
    );
  }
  const cases = banks.flatMap((bank) => Array.from(bank.cases, (i) => present[i]));
  return [{
    name: "all traffic",
    margin: Math.min(...claimed.map((row) => row.margin)),
    cases,
    decides: true,
  }];
}

/** A log with no bank column is all core. */
function canTellRows(
  contract: Contract,
  claimed: Receipt["parity"],
  { caseColumns }: Scored["frame"],
): boolean {
  const { rows, segment } = contract.parity_gate;
  const selections = [...rows ?? [], ...segment ? [segment] : []];
  const needs = {
    bank: selections.some(({ bank }) => !bank.some((name) => isSameName(name, "core"))),
    condition: selections.some(({ condition }) => condition) ||
      (!rows && claimed.some(({ name }) => name.startsWith("core/"))),
    request_type: selections.some(({ request_type }) => request_type),
  };
  return Object.entries(needs).every(([column, isNeeded]) => !isNeeded || caseColumns.has(column));
}
