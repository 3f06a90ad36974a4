import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { writeWhole } from "../formats/files.ts";
import { hashJson } from "../formats/hash.ts";
import { caseFactsOf } from "../gate/case_facts.ts";
import { planFor, scaleIn } from "../gate/contract.ts";
import { holdoutOf, latestFreeze, usedRows } from "../gate/custody_state.ts";
import { packFingerprints } from "../gate/fingerprints.ts";
import type { LedgerEntry, Preregistration } from "../gate/records.ts";
import type { FreezeResult } from "../gate/study_results.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { REPORT_VERSION } from "../views/html/report_data.ts";
import { hashFrozenFiles, systemFingerprints } from "./frozen_files.ts";
import { requireOpeningsKept } from "./frozen_study.ts";
import { ledgerPath, openLedger } from "./ledger_file.ts";
import { casesNeedingReview } from "./mandatory_reviews.ts";
import { requireDistinctSigners } from "./signatures.ts";
import { preregistrationPath } from "./stored.ts";
import { casesPath, readStudy, readStudyCases } from "./study.ts";
import { checkedDesign } from "./checked_design.ts";

/** For calls that record or check a date. */
export interface ClockOptions {
  /** Default: the present. */
  now?: Date;
}

/**
 * Preregisters a study: checks its design, hashes everything that moves a result, and records the
 * freeze in the ledger. Freezing an unchanged study again changes nothing.
 */
export async function freeze(
  path: string,
  { now = new Date() }: ClockOptions = {},
): Promise<FreezeResult> {
  const study = await readStudy(path);
  const { contract, folder } = study;
  requireDistinctSigners(contract);
  const files = await hashFrozenFiles(study);
  const cases = await readStudyCases(study);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(folder, ledger.entries);

  const rules = hashJson(files);
  const { rows } = holdoutOf(cases.frame, ledger.entries);
  const latest = latestFreeze(ledger.entries, contract.eval_id);
  const fingerprints = packFingerprints(cases.frame, rows, ledger.salt);
  const isUnchanged = latest?.rules === rules && latest.fingerprints === fingerprints;
  refuseUsedCases(cases.frame, rows, {
    ledger: ledger.entries,
    rules,
    except: isUnchanged ? latest.preregistration : undefined,
  });
  const { mandatory_cases } = contract.graders.human_review;
  const isReviewIdle = !casesNeedingReview(contract, cases.frame, rows).includes(true) &&
    mandatory_cases.length > 0;

  const holdout = caseFactsOf(cases.frame, rows);
  const { warnings, ...design } = await checkedDesign(study, cases, holdout);
  if (isReviewIdle) {
    warnings.push(
      "graders.human_review.mandatory_cases matches no holdout case, so no review is required.",
    );
  }
  if ((contract.result.expires_on ?? "9") < now.toISOString().slice(0, 10)) {
    warnings.push("result.expires_on has passed, so the receipt will never verify.");
  }
  const draft = (frozenAt: string): Preregistration => ({
    format: "parity-preregistration",
    version: 1,
    frozenAt,
    contract,
    files,
    fingerprints: systemFingerprints(contract, files),
    reportVersion: REPORT_VERSION,
    ...design,
  });
  const isNew = !isUnchanged || hashJson(draft(latest.date)) !== latest.preregistration;
  if (isNew) refuseUsedCases(cases.frame, rows, { ledger: ledger.entries, rules });
  const preregistration = draft(isNew ? now.toISOString() : latest.date);
  const hash = hashJson(preregistration);

  // The ledger comes first. If the process dies between the two, freezing again writes the same file.
  if (isNew) {
    const event = {
      evalId: contract.eval_id,
      preregistration: hash,
      rules,
      cases: rows.length,
      fingerprints,
    };
    await ledger.append({ type: "freeze", ...event }, preregistration.frozenAt);
  }
  await writeWhole(preregistrationPath(folder), `${JSON.stringify(preregistration, null, 2)}\n`);

  const { sizing: { rows: sized, ...sizing }, rehearsal, lowPower } = design;
  return {
    kind: "freeze",
    settings: { evalId: contract.eval_id, ...scaleIn(contract), ...sizing },
    denominators: design.holdout,
    rows: sized,
    preregistration: preregistrationPath(folder),
    preregistrationHash: hash,
    frozenAt: preregistration.frozenAt,
    ...{ isNew, files, rehearsal, lowPower, warnings },
    plan: [...Map.groupBy(holdout.bank, (bank) => bank)].map(([bank, { length }]) => ({
      bank,
      cases: length,
      ...planFor(contract, bank),
    })),
  };
}

function refuseUsedCases(
  cases: CaseFrame,
  rows: Int32Array,
  custody: { ledger: readonly LedgerEntry[]; rules: string; except?: string },
): void {
  const used = [...usedRows(cases, rows, custody)].map((row) => cases.cases.at(row));
  if (used.length === 0) return;
  throw new ParityError(
    `The ledger shows that ${count(used.length, "holdout case")} (${
      listOf(used, 3)
    }) were already opened, ` +
      "or run under other rules, going by their ids, families or inputs. A used holdout cannot " +
      "decide again: move it to development with parity ledger STUDY retire, and add fresh cases.",
  );
}
