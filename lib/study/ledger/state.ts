import { caseRowsIn } from "../../gate/evidence/case_facts.ts";
import type { Quarantine } from "../../gate/evidence/evidence.ts";
import { rowsMatching } from "../../gate/fingerprints.ts";
import type { LedgerEntry, Reached } from "../../gate/records.ts";
import { shownId } from "../../table/free_text.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";

/** The entries of one type. */
export function entriesWithType<Type extends LedgerEntry["type"]>(
  ledger: readonly LedgerEntry[],
  type: Type,
): Extract<LedgerEntry, { type: Type }>[] {
  return ledger.filter((entry): entry is Extract<LedgerEntry, { type: Type }> =>
    entry.type === type
  );
}

/** A study's latest freeze, if it has one. */
export function latestFreeze(
  ledger: readonly LedgerEntry[],
  evalId: string,
): Extract<LedgerEntry, { type: "freeze" }> | undefined {
  return entriesWithType(ledger, "freeze").findLast((entry) => entry.evalId === evalId);
}

/**
 * The hashes of a freeze and of those that it continues under a later method: they are one study.
 */
export function freezeLineage(ledger: readonly LedgerEntry[], hash: string): string[] {
  const freezes = entriesWithType(ledger, "freeze");
  const origin = freezes.find((entry) => entry.preregistration === hash)?.origin ?? hash;
  return [
    origin,
    ...freezes.filter((entry) => entry.origin === origin).map((entry) => entry.preregistration),
  ];
}

/** The openings of a study's holdout that read its scores. */
export function studyOpenings(
  ledger: readonly LedgerEntry[],
  hash: string,
): Extract<LedgerEntry, { type: "open" }>[] {
  const lineage = freezeLineage(ledger, hash);
  return entriesWithType(ledger, "open").filter((entry) =>
    entry.spent && lineage.includes(entry.preregistration)
  );
}

/** Under any freeze of these rules, so that freezing again does not undo a stop. */
export function wasStoppedForHarm(ledger: readonly LedgerEntry[], rules: string): boolean {
  const stopped = entriesWithType(ledger, "stop").map((entry) => entry.preregistration);
  return entriesWithType(ledger, "freeze").some((entry) =>
    entry.rules === rules && stopped.includes(entry.preregistration)
  );
}

/** Those of the rows whose cases these entries show a builder to have seen, or seen results on. */
export function exposedRows(
  cases: CaseFrame,
  rows: Int32Array,
  entries: readonly LedgerEntry[],
  salt: number,
): Set<number> {
  const packs = entries.flatMap((entry) =>
    entry.type === "expose" ? entry.fingerprints : entry.type === "freeze" ? entry.seen ?? [] : []
  );
  return rowsMatching(cases, { rows, salt }, packs);
}

/** The salt of a ledger's fingerprints. An empty ledger has none to match. */
export function ledgerSalt(ledger: readonly LedgerEntry[]): number {
  return entriesWithType(ledger, "start")[0]?.salt ?? 0;
}

/** A holdout as the ledger leaves it. */
export interface Holdout {
  /** The first row of each case that is in it. */
  rows: Int32Array;
  quarantined: Quarantine[];
  /** Cases that it holds although they, or their families, were exposed after the freeze. */
  exposedCases: number;
}

/** Where a freeze stands in the ledger, and where the same files were first frozen. */
export interface FreezePlace {
  index: number;
  first: number;
}

/**
 * The holdout of a freeze in the ledger, or of one to come. Families
 * exposed before it have left, and quarantined and deleted cases have left whenever that was.
 */
export function remainingHoldout(
  cases: CaseFrame,
  ledger: readonly LedgerEntry[],
  { index: frozenAt, first }: FreezePlace = { index: ledger.length, first: ledger.length },
): Holdout {
  const salt = ledgerSalt(ledger);
  const exposedIn = (entries: readonly LedgerEntry[], rows: Int32Array): Set<number> =>
    exposedRows(cases, rows, entries, salt);
  const declared = caseRowsIn(cases, "holdout");
  const gone = exposedIn(ledger.slice(0, frozenAt), declared);

  const quarantines = new Map(
    ledger.flatMap((entry, index) =>
      takenOut(entry).map(({ id, reason }): [string, Quarantine] => [
        id,
        { case_id: id, reason, afterFreeze: index > first },
      ])
    ).reverse(),
  );
  const quarantined: Quarantine[] = [];
  const rows = declared.filter((row) => {
    const quarantine = quarantines.size > 0 && quarantines.get(cases.cases.at(row) as string);
    if (quarantine) quarantined.push(quarantine);
    return !quarantine && !gone.has(row);
  });
  return { rows, quarantined, exposedCases: exposedIn(ledger.slice(frozenAt + 1), rows).size };
}

/** The cases that an entry takes out of both arms: quarantined, or deleted before an opening. */
function takenOut(entry: LedgerEntry): { id: string; reason: string }[] {
  if (entry.type === "quarantine") {
    return entry.cases.map((id) => ({ id: shownId(id), reason: entry.reason }));
  }
  if (entry.type !== "delete") return [];
  const unopened = new Set(entry.cases).difference(new Set(entry.opened));
  return [...unopened].map((id) => ({ id, reason: `Deleted: ${entry.reason}` }));
}

/**
 * Those of the rows whose cases can no longer decide under `rules`: they were opened under another
 * preregistration, or their results were produced under other rules, which tuning could follow. Of
 * a holdout in stages, that is only the stages that were run.
 */
export function usedRows(
  cases: CaseFrame,
  rows: Int32Array,
  { ledger, ...custody }: { ledger: readonly LedgerEntry[]; rules?: string; except?: string },
): Set<number> {
  const packs = spentFreezes(ledger, custody).flatMap(({ freeze, ran }) =>
    freeze.stages?.slice(0, ran) ?? freeze.fingerprints
  );
  return rowsMatching(cases, { rows, salt: ledgerSalt(ledger) }, packs);
}

/** How many candidates were run, under other rules, on a holdout that had some of these cases. */
export function candidatesTried(
  cases: CaseFrame,
  rows: Int32Array,
  custody: { ledger: readonly LedgerEntry[]; rules: string; except: string },
): number {
  const salt = ledgerSalt(custody.ledger);
  const tried = spentFreezes(custody.ledger, custody).filter(({ freeze }) =>
    freeze.stages && rowsMatching(cases, { rows, salt }, [freeze.fingerprints]).size > 0
  );
  return new Set(tried.map(({ freeze }) => freeze.rules)).size;
}

/** A study's latest look that did not decide, if it has had one. */
export function latestLook(
  ledger: readonly LedgerEntry[],
  hash: string,
): Extract<LedgerEntry, { type: "look" }> | undefined {
  return entriesWithType(ledger, "look").findLast((entry) => entry.preregistration === hash);
}

/** The last stage of a freeze that is known to have been run; `Infinity` for all, and 0 for none. */
export function stageRun(ledger: readonly LedgerEntry[], hash: string): number {
  return Math.max(0, ...usesOf(ledger, hash).map((entry) => (entry as Reached).ran ?? Infinity));
}

/** The cases whose text was deleted after they had been run. They stay in their holdout. */
export function deletedAfterRun(ledger: readonly LedgerEntry[]): Set<string> {
  return new Set(entriesWithType(ledger, "delete").flatMap(({ opened }) => opened));
}

function usesOf(ledger: readonly LedgerEntry[], hash: string): LedgerEntry[] {
  return ledger.filter((entry) =>
    entry.type !== "freeze" && entry.type !== "stop" && "preregistration" in entry &&
    entry.preregistration === hash
  );
}

function spentFreezes(
  ledger: readonly LedgerEntry[],
  { rules, except }: { rules?: string; except?: string },
): { freeze: Extract<LedgerEntry, { type: "freeze" }>; ran: number }[] {
  const excepted = except === undefined ? [] : freezeLineage(ledger, except);
  return entriesWithType(ledger, "freeze").flatMap((freeze) => {
    const uses = usesOf(ledger, freeze.preregistration);
    const wasOpened = uses.some((entry) =>
      entry.type === "look" || (entry.type === "open" && entry.spent)
    );
    const isOtherRules = rules !== undefined && freeze.rules !== rules && uses.length > 0;
    if (excepted.includes(freeze.preregistration) || !(wasOpened || isOtherRules)) return [];
    return { freeze, ran: stageRun(ledger, freeze.preregistration) };
  });
}
