import { basename, dirname, join, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { count, series } from "../../core/format.ts";
import { statIfExists } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";

import type { FrozenFile, LedgerEntry, Receipt } from "../../gate/records.ts";
import type { VerificationCheck } from "../../results/study.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { changedFiles, changesInWords, systemHashes } from "../freeze/frozen_files.ts";
import { ledgerPath, readLedger } from "../ledger/file.ts";
import { preregistrationPath, readPreregistration } from "../stored.ts";
import { withFrozenRun } from "../run_terms.ts";
import { CONTRACT_FILE, pathIn, readWritten, studyFolder } from "../study.ts";

/** What a customer may be given without. */
const MAY_BE_ABSENT: FrozenFile["role"][] = ["cases", "development", "calibration"];

/** The checks that need the study's folder: its ledger, frozen files and system fingerprints. */
export async function studyChecks(
  receiptPath: string,
  receipt: Receipt,
  given?: string,
): Promise<VerificationCheck[]> {
  const folder = given === undefined
    ? await studyAbove(receiptPath, receipt)
    : await studyFolder(given);
  if (folder === undefined || !await statIfExists(join(folder, CONTRACT_FILE))) {
    const detail = "The study's folder is not at hand.";
    return ["ledger", "frozen files", "systems"].map((check) => ({
      check,
      result: "not_checked",
      detail,
    }));
  }
  const { changed, absent, cleaned } = await changedFiles(folder, receipt.preregistration.files);
  const hasCases = !absent.some(({ role }) => role === "cases");
  const { check, later } = await ledgerCheck(folder, receipt, hasCases);
  const { eval_id } = receipt.preregistration.contract;
  const hasMovedOn = later.some((entry) =>
    entry.type === "retire" || (entry.type === "freeze" && entry.evalId === eval_id)
  );
  const gone = absent.filter(({ role }) => hasCases && !MAY_BE_ABSENT.includes(role));
  const faults = [
    ...changesInWords(changed, gone),
    ...await isPreregistrationKept(folder, receipt) ? [] : ["preregistration.json has changed"],
  ];
  // A next round changes the cases and the contract. A changed scorer ends what this receipt showed.
  const touchesScoring = [...changed, ...gone].some(({ role }) => role === "frozen");
  const ifFaulty = !hasMovedOn ? "failed" : touchesScoring ? "expired" : "not_checked";
  return [
    check,
    filesCheck({ faults, absent, cleaned, ifFaulty, files: receipt.preregistration.files.length }),
    await systemsCheck(folder, receipt, [...changed, ...gone]),
  ];
}

/** A copy may lie anywhere, under another study too, whose files say nothing about it. */
async function studyAbove(receiptPath: string, receipt: Receipt): Promise<string | undefined> {
  const parent = dirname(resolve(receiptPath));
  const folder = dirname(parent);
  if (basename(parent) === "receipts") return folder;
  const draft = await readWritten(folder).catch(() => undefined);
  return draft?.contract.eval_id === receipt.preregistration.contract.eval_id ? folder : undefined;
}

async function ledgerCheck(
  folder: string,
  receipt: Receipt,
  hasCases: boolean,
): Promise<{ check: VerificationCheck; later: LedgerEntry[] }> {
  const path = await ledgerPath(
    pathIn({ folder }, receipt.preregistration.contract.evidence_custody.cases),
  );
  const told = (
    result: VerificationCheck["result"],
    detail: string,
    later: LedgerEntry[] = [],
  ) => ({
    check: { check: "ledger", result, detail },
    later,
  });
  if (!hasCases && !await statIfExists(path)) {
    return told("not_checked", "It is kept with the private cases.");
  }
  let entries: LedgerEntry[];
  try {
    entries = await readLedger(path);
  } catch (error) {
    if (error instanceof ParityError) return told("failed", error.message);
    throw error;
  }
  const opening = entries[receipt.ledger.entries];
  if (
    opening?.type !== "open" || opening.receipt !== receipt.id ||
    opening.previous !== receipt.ledger.head
  ) {
    return told(
      "failed",
      "The ledger does not record this opening: it was cut short, replaced or deleted.",
    );
  }
  const detail =
    `Its chain of ${count(entries.length, "entry", "entries")} is whole, and records this ` +
    "opening.";
  return told("ok", detail, entries.slice(receipt.ledger.entries + 1));
}

async function isPreregistrationKept(folder: string, receipt: Receipt): Promise<boolean> {
  if (!await statIfExists(preregistrationPath(folder))) return true; // the receipt holds a copy
  const stored = await readPreregistration(preregistrationPath(folder)).catch(() => null);
  return hashJson(stored) === receipt.preregistrationHash;
}

function filesCheck(
  found: {
    faults: string[];
    absent: FrozenFile[];
    cleaned: FrozenFile[];
    ifFaulty: VerificationCheck["result"];
    files: number;
  },
): VerificationCheck {
  const { faults, absent, cleaned, ifFaulty, files } = found;
  const check = "frozen files";
  if (faults.length > 0) {
    const since = ifFaulty === "not_checked"
      ? "The ledger shows that the study has moved on since:"
      : "Since the freeze,";
    return { check, result: ifFaulty, detail: `${since} ${series(faults)}.` };
  }
  const rewritten = series(cleaned.map(({ path }) => path));
  const butFor = cleaned.length > 0 ? `, but for the ledger's deletions in ${rewritten}` : "";
  return absent.length === 0
    ? { check, result: "ok", detail: `All ${files} match their hashes${butFor}.` }
    : {
      check,
      result: "not_checked",
      detail: `${files - absent.length} of ${files} match${butFor}; not at hand: ` +
        `${series(absent.map(({ path }) => path))}.`,
    };
}

async function systemsCheck(
  folder: string,
  { preregistration }: Receipt,
  changed: FrozenFile[],
): Promise<VerificationCheck> {
  const check = "systems";
  const draft = await readWritten(folder).catch(() => undefined);
  if (!draft) return { check, result: "failed", detail: `${CONTRACT_FILE} can no longer be read.` };
  const contract = withFrozenRun(draft.contract, preregistration.contract);
  const now = systemHashes(contract, preregistration.files);
  const differing = ARMS.filter((arm) =>
    now[arm] !== preregistration.fingerprints[arm] || changed.some(({ role }) => role === arm) ||
    `${contract.systems[arm].files}` !== `${preregistration.contract.systems[arm].files}`
  );
  return differing.length === 0
    ? { check, result: "ok", detail: "Both fingerprints are as frozen." }
    : {
      check,
      result: "expired",
      detail: `The fingerprint of the ${differing.join(" and the ")} has changed.`,
    };
}
