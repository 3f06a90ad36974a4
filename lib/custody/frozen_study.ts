import { ParityError } from "../core/error.ts";
import { series } from "../core/format.ts";
import { statOf } from "../formats/files.ts";
import { hashJson } from "../formats/hash.ts";
import { entriesOf, type FreezePlace, latestFreeze } from "../gate/custody_state.ts";
import type { LedgerEntry, Preregistration } from "../gate/records.ts";
import { changedFiles, changesInWords } from "./frozen_files.ts";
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
  if (!await statOf(preregistrationPath(folder))) {
    throw new ParityError(`${folder} is not frozen. Run parity freeze before the holdout is run.`);
  }
  const preregistration = await readPreregistration(preregistrationPath(folder));
  const { changed, absent } = await changedFiles(folder, preregistration.files);
  const told = changesInWords(changed, absent);
  if (told.length > 0) {
    throw new ParityError(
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
    `${
      preregistrationPath(folder)
    } is not the ledger's latest freeze of ${contract.eval_id}: one of the two ` +
      "was edited, cut short or replaced. Restore them from version control, or run parity freeze again.",
  );
}

/** Refuses a ledger that has forgotten an opening for which the study holds a receipt. */
export async function requireOpeningsKept(
  folder: string,
  ledger: readonly LedgerEntry[],
): Promise<void> {
  const opened = entriesOf(ledger, "open").map(({ receipt }) => receipt);
  const forgotten = (await receiptNames(folder)).find((name) =>
    !opened.some((id) => id.startsWith(name))
  );
  if (!forgotten) return;
  throw new ParityError(
    `The study has receipt ${forgotten}, but the ledger has no such opening: it was cut short, ` +
      "moved or deleted. Restore ledger.jsonl, beside the cases, from version control.",
  );
}
