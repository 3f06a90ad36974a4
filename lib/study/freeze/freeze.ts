import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, noticeText, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { planFor, scaleIn } from "../../gate/contract/contract.ts";
import { casesNeedingReview } from "../../gate/contract/mandatory_reviews.ts";
import { METHOD } from "../../gate/decide.ts";
import { readCaseFacts } from "../../gate/evidence/case_facts.ts";
import { packFingerprints } from "../../gate/fingerprints.ts";
import type { LedgerEntry, Preregistration } from "../../gate/records.ts";
import { writeWhole } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";
import { REPORT_VERSION } from "../../results/report.ts";
import type { FreezeResult } from "../../results/study.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { requireOpeningsKept } from "../frozen_study.ts";
import { ledgerPath, openLedger } from "../ledger/file.ts";
import { latestFreeze, remainingHoldout, studyOpenings, usedRows } from "../ledger/state.ts";
import { preregistrationPath, readPreregistration } from "../stored.ts";
import { casesPath, readStudy, readStudyCases } from "../study.ts";
import { requireDistinctSigners } from "../verify/signatures.ts";
import { checkedDesign } from "./design_checks.ts";
import { changedFiles, hashFrozenFiles, systemHashes } from "./frozen_files.ts";

/** For calls that record or check a date. */
export interface ClockOptions {
  /** Default: the present. */
  now?: Date;
}

/** The warnings that change how a claim should be read. */
const FOR_THE_RECEIPT = ["no_review_required", "unmatched_name"];

/**
 * Preregisters a study: checks its design, hashes everything that moves a result, and records the
 * freeze in the ledger. Freezing an unchanged study again changes nothing, but for carrying
 * one that was frozen under an earlier method over to today's.
 *
 * ```ts
 * import { freeze, initStudy, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * console.log((await freeze(study)).denominators.cases);
 * ```
 */
export async function freeze(
  path: string,
  options: ClockOptions = {},
): Promise<FreezeResult> {
  const { now = new Date() } = checkOptions("freeze", options, ["now"]);
  const study = await readStudy(path);
  const { contract, folder } = study;
  requireDistinctSigners(contract);
  const cases = await readStudyCases(study);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(folder, ledger.entries);

  const { rows } = remainingHoldout(cases.frame, ledger.entries);
  const latest = latestFreeze(ledger.entries, contract.eval_id);
  const earlier = latest && await unchangedFreeze(folder, latest.preregistration);
  const files = earlier?.files ?? await hashFrozenFiles(study);
  const rules = hashJson(files);
  const isUnchanged = latest?.rules === rules && latest.cases === rows.length;
  const origin = !isUnchanged
    ? undefined
    : earlier && earlier.method !== METHOD
    ? earlier.origin ?? latest.preregistration
    : latest.origin;
  const except = isUnchanged ? latest.preregistration : undefined;
  refuseUsedCases(cases.frame, rows, { ledger: ledger.entries, rules, except });
  const { mandatory_cases } = contract.graders.human_review;
  const isReviewIdle = !casesNeedingReview(contract, cases.frame, rows).includes(true) &&
    mandatory_cases.length > 0;

  const holdout = readCaseFacts(cases.frame, rows);
  const { design, seenRows, warnings } = await checkedDesign(study, cases, {
    rows,
    isCarriedOver: origin !== undefined,
  });
  if (isReviewIdle) {
    warnings.push(
      notice(
        "no_review_required",
        "graders.human_review.mandatory_cases matches no holdout case, so no review is required.",
      ),
    );
  }
  if ((contract.result.expires_on ?? "9") < now.toISOString().slice(0, 10)) {
    warnings.push(
      notice("already_expired", "result.expires_on has passed, so the receipt will never verify."),
    );
  }
  const draft = (frozenAt: string): Preregistration => ({
    format: "parity-preregistration",
    version: 1,
    method: METHOD,
    origin,
    frozenAt,
    contract,
    files,
    fingerprints: systemHashes(contract, files),
    reportVersion: REPORT_VERSION,
    ...design,
    warnings: warnings.filter(({ code }) => FOR_THE_RECEIPT.includes(code)).map(noticeText),
  });
  const isNew = !isUnchanged || hashJson(draft(latest.date)) !== latest.preregistration;
  // Only a study that is carried over while it waits for its one repeat can be frozen once opened.
  const mayRepeat = origin !== undefined &&
    studyOpenings(ledger.entries, origin).every(({ repeat }) => repeat);
  if (isNew && !mayRepeat) refuseUsedCases(cases.frame, rows, { ledger: ledger.entries, rules });
  const preregistration = draft(isNew ? now.toISOString() : latest.date);
  const hash = hashJson(preregistration);

  // The ledger comes first. If the process dies between the two, freezing again writes the same file.
  if (isNew) {
    const event = {
      evalId: contract.eval_id,
      preregistration: hash,
      rules,
      cases: rows.length,
      fingerprints: packFingerprints(cases.frame, rows, ledger.salt),
      ...seenRows.length > 0 && { seen: packFingerprints(cases.frame, seenRows, ledger.salt) },
      ...origin && { origin },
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
    ...{ isNew, files, rehearsal, lowPower },
    ...warned(warnings),
    plan: [...Map.groupBy(holdout.bank, (bank) => bank)].map(([bank, { length }]) => ({
      bank,
      cases: length,
      ...planFor(contract, bank),
    })),
  };
}

/**
 * The study's preregistration, if it is the one with this hash and none of its files has changed.
 */
async function unchangedFreeze(folder: string, hash: string): Promise<Preregistration | undefined> {
  const path = preregistrationPath(folder);
  const stored = await readPreregistration(path).catch((error) => {
    // A lost or damaged one is written anew, but a later release's is not ours to replace.
    if (error.code === "later_release") throw error;
  });
  if (!stored || hashJson(stored) !== hash) return undefined;
  const { changed, absent } = await changedFiles(folder, stored.files);
  return changed.length + absent.length === 0 ? stored : undefined;
}

function refuseUsedCases(
  cases: CaseFrame,
  rows: Int32Array,
  custody: { ledger: readonly LedgerEntry[]; rules: string; except?: string },
): void {
  const used = [...usedRows(cases, rows, custody)].map((row) => cases.cases.at(row));
  if (used.length === 0) return;
  throw new ParityError(
    "holdout_used",
    `The ledger shows that ${count(used.length, "holdout case")} (${listOf(used, 3)}) ` +
      "were already opened, or run under other rules, going by their ids, families or " +
      "inputs. A used holdout cannot decide again: move it to development with parity " +
      "ledger STUDY retire, and add fresh cases.",
  );
}
