import { listOf, ParityError } from "../core/error.ts";
import { firstItems } from "../trials/codes.ts";
import type { Scored } from "../trials/scored.ts";
import { caseFactsOf } from "./case_facts.ts";
import { claimedRows } from "./claim.ts";
import { type Contract, isSameName } from "./contract.ts";
import { caseGroups } from "./parity_rows.ts";
import type { Receipt } from "./records.ts";

/** The receipt's rows, where the log has the columns that they select on; else all its traffic. */
export function monitoredRows(
  receipt: Receipt,
  { frame, layout }: Scored,
): { name: string; margin: number; cases: number[] }[] {
  const { preregistration: { contract }, outcome, parity } = receipt;
  const rowOfId = firstItems(frame.cases);
  const present = [...layout.ids.keys()].filter((c) => rowOfId[layout.ids[c]] >= 0);
  const facts = caseFactsOf(frame, Int32Array.from(present, (c) => rowOfId[layout.ids[c]]));
  const claimed = claimedRows(receipt, parity);
  const { rows, banks } = caseGroups(contract, facts);
  const casesOf = (name: string): number[] =>
    Array.from(rows.find(({ group }) => group.name === name)?.group.cases ?? [], (i) => present[i]);
  if (canTellRows(contract, claimed, frame)) {
    return claimed.map(({ name, margin }) => ({ name, margin, cases: casesOf(name) }));
  }
  if (
    outcome === "limited_go" ||
    (claimed.length > 1 && claimed.some((row) => row.result !== "non_inferior"))
  ) {
    throw new ParityError(
      `The receipt needs ${
        listOf(claimed.map(({ name }) => name))
      } tested apart, and the log cannot tell which ` +
        "requests those are. Add the bank, condition or request_type column that the contract's rows select on.",
    );
  }
  const cases = banks.flatMap((bank) => Array.from(bank.cases, (i) => present[i]));
  return [{ name: "all traffic", margin: Math.min(...claimed.map((row) => row.margin)), cases }];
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
