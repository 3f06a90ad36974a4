import { join } from "node:path";
import { ParityError } from "../core/error.ts";
import { series } from "../core/format.ts";
import { METHOD } from "../gate/decide.ts";
import type { LedgerEntry, Preregistration } from "../gate/records.ts";
import { statIfExists } from "../io/files.ts";
import { hashJson } from "../io/hash.ts";
import type { CaseFrame } from "../trials/check/case_frame.ts";
import { changedFiles, changesInWords } from "./freeze/frozen_files.ts";
import { storedSchedule } from "./freeze/stored_stages.ts";
import {
  entriesWithType,
  exposedRows,
  type FreezePlace,
  type Holdout,
  latestFreeze,
  latestLook,
  ledgerSalt,
  remainingHoldout,
  stageRun,
} from "./ledger/state.ts";
import { preregistrationPath, readPreregistration, receiptNames } from "./stored.ts";
import { type Study, studyFolder } from "./study.ts";

/** A study as it was frozen. Its contract is the preregistered one. */
export interface FrozenStudy extends Study {
  preregistration: Preregistration;
  hash: string;
}

/** Opens a frozen study, and refuses it if any frozen byte has changed. */
export async function readFrozenStudy(path: string): Promise<FrozenStudy> {
  const folder = await studyFolder(path);
  if (!await statIfExists(preregistrationPath(folder))) {
    throw new ParityError(
      "not_frozen",
      `${folder} is not frozen. Run parity freeze before the holdout is run.`,
      { folder },
    );
  }
  const preregistration = await readPreregistration(preregistrationPath(folder));
  if (preregistration.method !== METHOD) {
    throw new ParityError(
      "other_method",
      `${folder} was frozen under method ${preregistration.method ?? 1}, and this release ` +
        `decides by method ${METHOD}. Run parity freeze again with nothing else changed: ` +
        "that keeps its holdout, and any answers already paid for. If it has been decided, " +
        "check its receipt with parity verify.",
      { folder },
    );
  }
  const { changed, absent } = await changedFiles(folder, preregistration.files);
  const told = changesInWords(changed, absent);
  if (told.length > 0) {
    throw new ParityError(
      "not_as_frozen",
      `Since the freeze, ${series(told)}, so the holdout stays closed. Restore what was frozen ` +
        "(line endings count), or freeze again if the holdout has not been run.",
    );
  }
  return {
    folder,
    contract: preregistration.contract,
    preregistration,
    hash: hashJson(preregistration),
  };
}

/** What orders a holdout's run. It is the same for every run of one freeze. */
export function holdoutSeed({ preregistration, hash }: FrozenStudy): string {
  return preregistration.origin ?? hash;
}

/** Where the runner keeps a holdout's journal and results. */
export function holdoutFolder(study: FrozenStudy): string {
  return join(study.folder, "out", `holdout-${holdoutSeed(study).slice(0, 8)}`);
}

/** The ledger's entry for this freeze, and its place. It must be the study's latest. */
export function freezeEntry(
  { folder, contract, hash }: FrozenStudy,
  ledger: readonly LedgerEntry[],
): FreezePlace & { rules: string } {
  const latest = latestFreeze(ledger, contract.eval_id);
  if (latest?.preregistration === hash) {
    const { rules } = latest;
    const first = ledger.findIndex((entry) => entry.type === "freeze" && entry.rules === rules);
    return { index: ledger.indexOf(latest), first, rules };
  }
  throw new ParityError(
    "not_as_frozen",
    `${preregistrationPath(folder)} is not the ledger's latest freeze of ` +
      `${contract.eval_id}: one of the two was edited, cut short or replaced. Restore them ` +
      "from version control, or run parity freeze again.",
  );
}

/**
 * The holdout of this freeze, as the ledger leaves it. After a look it cannot be frozen again, so a
 * family that is exposed before its stage is run leaves it, as by quarantine.
 */
export function frozenHoldout(
  study: FrozenStudy,
  cases: CaseFrame,
  ledger: readonly LedgerEntry[],
): Holdout {
  const place = freezeEntry(study, ledger);
  const { rows, quarantined, exposedCases } = remainingHoldout(cases, ledger, place);
  if (exposedCases === 0 || !latestLook(ledger, study.hash)) {
    return { rows, quarantined, exposedCases };
  }

  const { run } = storedSchedule(study.preregistration, cases, rows);
  const exposedIn = (entries: readonly LedgerEntry[], among = rows): Set<number> =>
    exposedRows(cases, among, entries, ledgerSalt(ledger));
  const left = new Map<number, string>();
  ledger.forEach((entry, i) => {
    const before = ledger.slice(0, i);
    if (entry.type !== "expose" || !latestLook(before, study.hash)) return;
    const ran = stageRun(before, study.hash);
    for (const row of exposedIn([entry], rows.filter((_, c) => run[c] > ran))) {
      left.set(row, entry.reason);
    }
  });
  const kept = rows.filter((row) => !left.has(row));
  return {
    rows: kept,
    quarantined: [
      ...quarantined,
      ...Array.from(
        left,
        ([row, reason]) => ({
          case_id: `${cases.cases.at(row)}`,
          reason: `Exposed: ${reason}`,
          afterFreeze: true,
        }),
      ),
    ],
    exposedCases: exposedIn(ledger.slice(place.index + 1), kept).size,
  };
}

/** Refuses a ledger that has forgotten an opening for which the study holds a receipt. */
export async function requireOpeningsKept(
  folder: string,
  ledger: readonly LedgerEntry[],
): Promise<void> {
  const opened = entriesWithType(ledger, "open").map(({ receipt }) => receipt);
  const forgotten = (await receiptNames(folder)).find((name) =>
    !opened.some((id) => id.startsWith(name))
  );
  if (!forgotten) return;
  throw new ParityError(
    "ledger_damaged",
    `The study has receipt ${forgotten}, but the ledger has no such opening: it was cut short, ` +
      "moved or deleted. Restore ledger.jsonl, beside the cases, from version control.",
    { forgotten },
  );
}
