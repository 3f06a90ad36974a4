import { join } from "node:path";
import { ParityError } from "../core/error.ts";
import { series } from "../core/format.ts";
import { statIfExists } from "../io/files.ts";
import { hashJson } from "../io/hash.ts";
import { entriesWithType, type FreezePlace, latestFreeze } from "./ledger/state.ts";
import { METHOD } from "../gate/decide.ts";
import type { LedgerEntry, Preregistration } from "../gate/records.ts";
import { changedFiles, changesInWords } from "./freeze/frozen_files.ts";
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
