import { join } from "node:path";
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
import { checkContamination, CONTAMINATION } from "../contamination/check_contamination.ts";
import { retention } from "../custody/retention.ts";
import { requireOpeningsKept } from "../frozen_study.ts";
import { ledgerPath, openLedger } from "../ledger/file.ts";
import { latestFreeze, remainingHoldout, studyOpenings, usedRows } from "../ledger/state.ts";
import { preregistrationPath, readPreregistration } from "../stored.ts";
import { casesPath, readStudy, readStudyCases, type Study } from "../study.ts";
import { requireDistinctSigners } from "../verify/signatures.ts";
import { checkedDesign } from "./design_checks.ts";
import { changedFiles, filesToFreeze, hashFrozenFiles, systemHashes } from "./frozen_files.ts";
import type { RunReviewer } from "./run_review.ts";
import { packSchedule, STAGES_FILE, stageSizes, writeStages } from "./stored_stages.ts";

/** For calls that record or check a date. */
export interface ClockOptions {
  /** Default: the present. */
  now?: Date;
}

/** The warnings that change how a claim should be read. */
const FOR_THE_RECEIPT = ["no_review_required", "unmatched_name", CONTAMINATION];

/**
 * Preregisters a study. The public `freeze` is this with the runner as `reviewRun`, which a
 * contract that names a run file needs.
 */
export async function freeze(
  path: string,
  options: ClockOptions = {},
  reviewRun?: RunReviewer,
): Promise<FreezeResult> {
  const { now = new Date() } = checkOptions("freeze", options, ["now"]);
  const written = await readStudy(path);
  const { folder } = written;
  requireDistinctSigners(written.contract);
  const cases = await readStudyCases(written);
  await using ledger = await openLedger(await ledgerPath(casesPath(written)));
  await requireOpeningsKept(folder, ledger.entries);

  const { rows } = remainingHoldout(cases.frame, ledger.entries);
  const holdout = readCaseFacts(cases.frame, rows);
  const run = written.contract.run ? await reviewRun!(written, holdout) : undefined;
  const contract = run?.contract ?? written.contract;
  const study = { folder, contract };
  // Whatever is listed here is refused together with the faults of the design.
  const faults = [
    ...run?.faults ?? [],
  ];

  const latest = latestFreeze(ledger.entries, contract.eval_id);
  const earlier = latest && await unchangedFreeze(study, latest.preregistration);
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
  const needReview = casesNeedingReview(contract, cases.frame, rows);
  const isReviewIdle = !needReview.includes(true) &&
    contract.graders.human_review.mandatory_cases.length > 0;

  const leaks = await checkContamination(study, {
    cases: cases.frame,
    rows,
    files,
    ledger: ledger.entries,
    earlier,
  });
  faults.push(...leaks.faults);
  const { design, schedule, seenRows, warnings } = await checkedDesign(study, cases, {
    rows,
    needReview,
    seed: rules,
    isCarriedOver: origin !== undefined,
    found: faults,
    run,
  });
  warnings.push(...leaks.warnings, ...retention(cases.frame, ledger.entries, now).warnings);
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
    ...schedule && { stages: packSchedule(schedule, cases.frame, rows) },
    warnings: warnings.filter(({ code }) => FOR_THE_RECEIPT.includes(code)).map(noticeText),
  });
  const isNew = !isUnchanged || hashJson(draft(latest.date)) !== latest.preregistration;
  // Only a study that is carried over while it waits for its one repeat can be frozen once opened.
  const mayRepeat = origin !== undefined &&
    studyOpenings(ledger.entries, origin).every(({ repeat }) => repeat);
  // A run's journal is not frozen, and shapes the preregistration. Another one of the same files
  // must not give cases that have been run a second run.
  const sameRules = run && origin === undefined ? "" : rules;
  if (isNew && !mayRepeat) {
    refuseUsedCases(cases.frame, rows, { ledger: ledger.entries, rules: sameRules });
  }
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
      ...schedule && {
        stages: stageSizes(contract, schedule).map((_, before) =>
          packFingerprints(
            cases.frame,
            rows.filter((_, c) => schedule.run[c] === before + 1),
            ledger.salt,
          )
        ),
      },
    };
    await ledger.append({ type: "freeze", ...event }, preregistration.frozenAt);
  }
  await writeWhole(preregistrationPath(folder), `${JSON.stringify(preregistration, null, 2)}\n`);

  if (schedule) await writeStages(folder, schedule, { cases: cases.frame, rows });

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
    ...contract.run && { runFile: contract.run },
    ...schedule &&
      { stages: { cases: stageSizes(contract, schedule), file: join(folder, STAGES_FILE) } },
    ...contract.scoring.source && { scoredBy: contract.scoring.source },
    contamination: leaks.searched,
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
async function unchangedFreeze(
  { folder, contract }: Study,
  hash: string,
): Promise<Preregistration | undefined> {
  const path = preregistrationPath(folder);
  const stored = await readPreregistration(path).catch((error) => {
    // A lost or damaged one is written anew, but a later release's is not ours to replace.
    if (error.code === "later_release") throw error;
  });
  if (!stored || hashJson(stored) !== hash) return undefined;
  // What a run file brings in can change while the contract does not.
  const paths = (files: readonly { path: string }[]): string =>
    files.map(({ path }) => path).join();
  if (paths(stored.files) !== paths(filesToFreeze(contract))) return undefined;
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
