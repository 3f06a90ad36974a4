import { agrees } from "../agrees.ts";
import { ParityError } from "../../core/error.ts";
import { warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { statOf, writeWhole } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import type { ReadOptions } from "../../formats/read_trials.ts";
import { attritionFaults } from "../../gate/attrition.ts";
import { caseFactsOf, caseRowsIn } from "../../gate/evidence/case_facts.ts";
import { entriesOf, holdoutOf, openingsOf } from "../ledger/state.ts";
import { type GateResult, gateResult } from "../../results/receipt.ts";
import { gatherEvidence } from "../../gate/evidence/gather_evidence.ts";
import type { LedgerEntry, Receipt } from "../../gate/records.ts";
import { refuseSlips, slipError } from "../../gate/unfit_results.ts";
import type { ClockOptions } from "../freeze/freeze.ts";
import {
  freezeEntry,
  type FrozenStudy,
  readFrozenStudy,
  requireOpeningsKept,
} from "../frozen_study.ts";
import { readHoldoutPairs } from "./holdout_trials.ts";
import { ledgerPath, openLedger } from "../ledger/file.ts";
import { makeReceipt, type Run } from "./make_receipt.ts";
import { casesNeedingReview } from "../../gate/contract/mandatory_reviews.ts";
import { writeReceiptViews } from "./receipt_views.ts";
import { besideReceipt, evidenceJson, readReceipt, receiptPath } from "../stored.ts";
import { casesPath, readStudyCases } from "../study.ts";

/** The result of `gate`, with the paths of what it wrote. */
export interface GateRun extends GateResult {
  receipt: string;
  report: string;
  summary: string;
}

/**
 * Opens the holdout: applies the frozen rules to its results, records the opening in the ledger,
 * and writes a receipt, a report and a Markdown summary under the study's `receipts/`. The same
 * results give the same receipt again; any others are invalid.
 */
export async function gate(
  path: string,
  results: string | readonly string[],
  options: ClockOptions & Pick<ReadOptions, "onProgress"> = {},
): Promise<GateRun> {
  const { now = new Date(), onProgress } = checkOptions("gate", options, ["now", "onProgress"]);
  const study = await readFrozenStudy(path);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(study.folder, ledger.entries);
  const run = await readRun(study, [results].flat(), { ledger: ledger.entries, onProgress });

  const earlier = await earlierReceipt(run, ledger.entries);
  const made = earlier ? undefined : makeReceipt(run, ledger.entries, now.toISOString());
  const receipt = earlier ?? made!.receipt;
  // The opening is on record before a verdict exists anywhere that it could be seen.
  if (made) await ledger.append(made.opening, receipt.facts.date);
  const file = receiptPath(study.folder, receipt.id);
  await Promise.all([
    made && writeWhole(file, made.text),
    writeReceiptViews(file, receipt, run.pairs),
  ]);
  return {
    ...gateResult(receipt),
    ...warned(run.warnings),
    receipt: file,
    report: besideReceipt(file, "html"),
    summary: besideReceipt(file, "md"),
  };
}

async function readRun(
  study: FrozenStudy,
  files: string[],
  { ledger, onProgress }: { ledger: readonly LedgerEntry[] } & Pick<ReadOptions, "onProgress">,
): Promise<Run> {
  const { contract, hash } = study;
  const { index, first } = freezeEntry(study, ledger);
  const { table, frame } = await readStudyCases(study);
  const holdout = holdoutOf(frame, ledger, { index, first });
  const facts = caseFactsOf(frame, holdout.rows, study.preregistration.joinedFamilies);
  const declaredCases = caseRowsIn(frame, "holdout").length;
  if (facts.id.length < declaredCases) {
    const faults = attritionFaults(
      contract,
      caseFactsOf(frame, holdoutOf(frame, ledger.slice(0, first)).rows),
      facts,
    );
    if (faults.length > 0) throw slipError(faults);
  }
  const aligned = await readHoldoutPairs(files, {
    contract,
    cases: table,
    frame,
    holdout: facts,
    declaredCases,
  }, onProgress);
  const { pairs } = aligned;
  const evidence = gatherEvidence(contract, facts, aligned);
  refuseSlips(contract, facts, aligned, {
    needReview: casesNeedingReview(contract, frame, holdout.rows),
    isRepeat: openingsOf(ledger, hash).some((entry) => entry.repeat),
    evidence,
  });
  const json = evidenceJson(evidence);
  return {
    study,
    cases: frame,
    holdout,
    pairs,
    evidence,
    json,
    hash: sha256(json),
    warnings: pairs.scored.frame.warnings.filter(({ code }) => code !== "untried_cases"),
  };
}

/** The receipt that these results already have. One that a crash kept from the disk is written now. */
async function earlierReceipt(
  run: Run,
  ledger: readonly LedgerEntry[],
): Promise<Receipt | undefined> {
  const { study, cases } = run;
  for (
    const opening of entriesOf(ledger, "open").filter((entry) =>
      entry.preregistration === study.hash
    )
  ) {
    const path = receiptPath(study.folder, opening.receipt);
    const isSame = opening.evidence === run.hash;
    if (await statOf(path)) {
      const stored = await readReceipt(path);
      // Rows in another order can change the last digit of a mean.
      if (isSame || (stored.evidence.scores && agrees(stored.evidence, run.evidence))) {
        return stored;
      }
    } else if (isSame) {
      const before = ledger.slice(0, ledger.indexOf(opening));
      const holdout = holdoutOf(cases, before, freezeEntry(study, before));
      const { receipt, text } = makeReceipt({ ...run, holdout }, before, opening.date);
      if (receipt.id !== opening.receipt) {
        throw new ParityError(
          "record_damaged",
          `${path} is gone, and only the release that made it can write it again. Restore it from version control.`,
          { path },
        );
      }
      await writeWhole(path, text);
      return receipt;
    }
  }
}
