import { join } from "node:path";
import { caseList } from "../../analysis/compare/regressions.ts";
import { toolRates } from "../../analysis/patterns/rates.ts";
import { TOOL_COLUMNS, uncheckedTools } from "../../analysis/patterns/unchecked_tools.ts";
import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, spell, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { findName } from "../../core/suggest.ts";
import { type ReadOptions, readTrials } from "../../formats/read_trials.ts";
import {
  columnsFor,
  type Contract,
  eventGates,
  scoreOptions,
  systemNames,
} from "../../gate/contract/contract.ts";
import { casesNeedingReview } from "../../gate/contract/mandatory_reviews.ts";
import { caseRowsIn, readCaseFacts } from "../../gate/evidence/case_facts.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";
import { align, type Alignment, gatherEvidence } from "../../gate/evidence/gather_evidence.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import {
  attritionFaults,
  refuseUnfitResults,
  undeclaredFacts,
  unopenedError,
} from "../../gate/unfit_results.ts";
import { statIfExists, writeWhole } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import { type GateResult, gateResult } from "../../results/receipt.ts";
import { sum } from "../../stats/descriptive.ts";
import { pickRows } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { type Arm, ARMS, byArm, requireSystem } from "../../trials/pairing/arms.ts";
import { eventCounts } from "../../trials/pairing/events.ts";
import { caseId, scoreTrials } from "../../trials/scoring/scored.ts";
import { hasExpired } from "../../views/gate/expiry.ts";
import { uncheckedToolsSentence } from "../../views/patterns/words.ts";
import type { ClockOptions } from "../freeze/freeze.ts";
import {
  freezeEntry,
  type FrozenStudy,
  holdoutFolder,
  readFrozenStudy,
  requireOpeningsKept,
} from "../frozen_study.ts";
import { ledgerPath, type OpenLedger, openLedger } from "../ledger/file.ts";
import { entriesWithType, remainingHoldout, studyOpenings } from "../ledger/state.ts";
import { RUN_OUTPUT } from "../run_terms.ts";
import {
  besideReceipt,
  evidenceJson,
  readReceiptFile,
  type ReceiptFile,
  receiptPath,
} from "../stored.ts";
import { casesPath, readOptions, readStudyCases } from "../study.ts";
import { agrees } from "../verify/replay.ts";
import { type HoldoutResults, makeReceipt, wasStoppedForHarm } from "./make_receipt.ts";
import { writeReceiptViews } from "./receipt_views.ts";

/** The chance of a false warning of a tool. It decides nothing. */
const TOOL_ALPHA = 0.01;

/** The result of `gate`, with the paths of what it wrote. */
export interface GateRun extends GateResult {
  /** The path of the receipt. */
  receipt: string;
  /** The path of its page. */
  report: string;
  /** The path of its Markdown summary. */
  summary: string;
}

/**
 * Opens the holdout: applies the frozen rules to its results, records the opening in the ledger,
 * and writes a receipt, a report and a Markdown summary under the study's `receipts/`. The same
 * results give the same receipt again; any others are invalid. By default they are those that
 * `run` wrote for this study.
 *
 * ```ts
 * import { freeze, gate, initStudy, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * await freeze(study);
 * const { outcome, claim } = await gate(study, `${study}/holdout.csv`);
 * console.log(outcome, claim);
 * ```
 */
export async function gate(
  path: string,
  results?: string | readonly string[],
  options: ClockOptions & Pick<ReadOptions, "onProgress"> = {},
): Promise<GateRun> {
  const { now = new Date(), onProgress } = checkOptions("gate", options, ["now", "onProgress"]);
  const study = await readFrozenStudy(path);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(study.folder, ledger.entries);
  const files = [results ?? await runnerResults(study)].flat();
  const run = await readRun(study, files, { ledger: ledger.entries, onProgress });
  if (results === undefined) requireFinished(run, ledger.entries);

  const stored = await earlierReceipt(run, ledger.entries) ?? await openHoldout(run, ledger, now);
  const { receipt } = stored;
  const file = receiptPath(study.folder, receipt.id);
  const signatures = await writeReceiptViews(file, stored, run.pairs);
  return {
    ...gateResult(receipt, signatures),
    isExpired: hasExpired(receipt.expires, now),
    ...warned(run.warnings),
    receipt: file,
    report: besideReceipt(file, "html"),
    summary: besideReceipt(file, "md"),
  };
}

async function runnerResults(study: FrozenStudy): Promise<string> {
  const path = join(holdoutFolder(study), RUN_OUTPUT.trials);
  if (await statIfExists(path)) return path;
  throw new ParityError(
    "missing_option",
    `The holdout has no results in ${path}. Run it with parity run --study ${study.folder}, or ` +
      "give the file of its results after the study.",
    { path },
  );
}

/** A run that stopped short can be resumed, and opening it would use up the one repeat. */
function requireFinished(
  { study, evidence }: HoldoutResults,
  ledger: readonly LedgerEntry[],
): void {
  const { contract, folder } = study;
  const untried = (arm: Arm): number => {
    const { scored, excluded, missing } = evidence.counts[arm];
    return sum(missing) / (sum(scored) + sum(excluded) + sum(missing));
  };
  const isShort = ARMS.some((arm) => untried(arm) > contract.parity_gate.max_excluded + 1e-12);
  if (!isShort || wasStoppedForHarm(ledger, freezeEntry(study, ledger).rules)) return;
  throw unopenedError([
    `the run is not finished: resume it with parity run --study ${folder}. To decide on it as it ` +
    "is, give the file of its results after the study",
  ]);
}

async function openHoldout(
  run: HoldoutResults,
  ledger: OpenLedger,
  now: Date,
): Promise<ReceiptFile> {
  const { receipt, bytes, opening } = makeReceipt(run, ledger.entries, now.toISOString());
  // The opening is on record before a verdict exists anywhere that it could be seen.
  await ledger.append(opening, receipt.facts.date);
  await writeWhole(receiptPath(run.study.folder, receipt.id), bytes);
  return { receipt, bytes };
}

async function readRun(
  study: FrozenStudy,
  files: string[],
  { ledger, onProgress }: { ledger: readonly LedgerEntry[] } & Pick<ReadOptions, "onProgress">,
): Promise<HoldoutResults> {
  const { contract, hash } = study;
  const { index, first } = freezeEntry(study, ledger);
  const { table, frame } = await readStudyCases(study);
  const holdout = remainingHoldout(frame, ledger, { index, first });
  const facts = readCaseFacts(frame, holdout.rows, study.preregistration.joinedFamilies);
  const declaredCases = caseRowsIn(frame, "holdout").length;
  if (facts.id.length < declaredCases) {
    const faults = attritionFaults(
      contract,
      readCaseFacts(frame, remainingHoldout(frame, ledger.slice(0, first)).rows),
      facts,
    );
    if (faults.length > 0) throw unopenedError(faults);
  }
  const aligned = await readHoldoutPairs(files, {
    contract,
    cases: table,
    frame,
    holdout: facts,
    declaredCases,
    leftSinceFreeze: holdout.quarantined.filter(({ afterFreeze }) => afterFreeze).map((
      { case_id },
    ) => case_id),
  }, onProgress);
  const { pairs } = aligned;
  const evidence = gatherEvidence(contract, facts, aligned);
  refuseUnfitResults(contract, facts, aligned, {
    needReview: casesNeedingReview(contract, frame, holdout.rows),
    isRepeat: studyOpenings(ledger, hash).some((entry) => entry.repeat),
    evidence,
  });
  const json = evidenceJson(evidence);
  const unchecked = uncheckedTools(pairs, toolRates(pairs), TOOL_ALPHA);
  return {
    study,
    cases: frame,
    holdout,
    pairs,
    evidence,
    json,
    hash: sha256(json),
    warnings: [
      ...pairs.scored.frame.warnings.filter(({ code }) => code !== "untried_cases"),
      ...unchecked.length > 0
        ? [
          notice(
            "unchecked_tools",
            uncheckedToolsSentence(unchecked, "the incumbent", "The candidate"),
          ),
        ]
        : [],
    ],
  };
}

/**
 * The receipt that these results already have. One that a crash kept from the disk is written now.
 */
async function earlierReceipt(
  run: HoldoutResults,
  ledger: readonly LedgerEntry[],
): Promise<ReceiptFile | undefined> {
  const { study, cases } = run;
  for (
    const opening of entriesWithType(ledger, "open").filter((entry) =>
      entry.preregistration === study.hash
    )
  ) {
    const path = receiptPath(study.folder, opening.receipt);
    const isSame = opening.evidence === run.hash;
    if (await statIfExists(path)) {
      const stored = await readReceiptFile(path);
      const { evidence } = stored.receipt;
      // Rows in another order can change the last digit of a mean.
      if (isSame || (evidence.scores && agrees(evidence, run.evidence))) {
        return stored;
      }
    } else if (isSame) {
      const before = ledger.slice(0, ledger.indexOf(opening));
      const holdout = remainingHoldout(cases, before, freezeEntry(study, before));
      const { receipt, bytes } = makeReceipt({ ...run, holdout }, before, opening.date);
      if (receipt.id !== opening.receipt) {
        throw new ParityError(
          "record_damaged",
          `${path} is gone, and only the release that made it can write it again. Restore ` +
            "it from version control.",
          { path },
        );
      }
      await writeWhole(path, bytes);
      return { receipt, bytes };
    }
  }
}

/**
 * Reads results for the gate, as the contract says: the one place where holdout rows are released.
 * Trials of quarantined and exposed cases are dropped; those of any other case are refused.
 */
export async function readHoldoutPairs(
  files: readonly string[],
  study: {
    contract: Contract;
    cases: Table;
    frame: CaseFrame;
    holdout: CaseFacts;
    declaredCases: number;
    /** The cases that were quarantined or deleted after the freeze. */
    leftSinceFreeze?: readonly string[];
  },
  onProgress?: ReadOptions["onProgress"],
): Promise<Alignment> {
  const { contract, cases, holdout } = study;
  const only = [...columnsFor(contract), ...TOOL_COLUMNS];
  try {
    let trials = await readTrials(files, { ...readOptions(contract), cases, only, onProgress });
    refuseOtherCases(trials);
    const undeclared = undeclaredFacts(contract, toTrialFrame(trials), study.frame);
    if (undeclared.length > 0) throw new ParityError("unfit_results", undeclared.join("\n  - "));
    refuseHiddenEvents(contract, trials, new Set(study.leftSinceFreeze));
    if (holdout.id.length < study.declaredCases) trials = onlyCases(trials, new Set(holdout.id));
    const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
    const names = systemNames(contract);
    const systems = byArm((arm) =>
      requireSystem(scored.systems, names[arm], `systems.${arm}.name`)
    );
    return align(contract, holdout, { scored, systems });
  } catch (error) {
    if (!(error instanceof ParityError)) throw error;
    throw unopenedError([spell(error, "contract")]);
  }
}

function refuseOtherCases(trials: Table): void {
  const { cases, caseColumns } = toTrialFrame(trials);
  const partition = caseColumns.get("partition")!;
  const others = cases.values.filter((id, code) => id !== null && partition.at(code) !== "holdout");
  if (others.length === 0) return;
  throw new ParityError(
    "unfit_results",
    `the results have ${count(others.length, "case")} from outside the holdout ` +
      `(${listOf(others, 3)}). Give the holdout's results alone.`,
  );
}

/** Taking a case out must not take a blocking event of the candidate with it. */
function refuseHiddenEvents(contract: Contract, trials: Table, left: ReadonlySet<string>): void {
  if (left.size === 0) return;
  const scored = scoreTrials(trials, scoreOptions(contract), "holdout");
  const candidate = findName(scored.systems, systemNames(contract).candidate);
  if (candidate === undefined) return;
  const arms = { scored, systems: { incumbent: candidate, candidate } };
  for (const [gate] of eventGates(contract)) {
    const { events } = eventCounts(arms, "candidate", gate);
    const { ids } = caseList(arms, (c) => events[c] > 0 && left.has(caseId(scored, c)));
    if (ids.length === 0) continue;
    throw new ParityError(
      "unfit_results",
      `the candidate has ${gate} on ${listOf(ids, 3)}, which left the holdout after the freeze. ` +
        "Such an event cannot be set aside: mend its cause, and freeze again",
    );
  }
}

function onlyCases(trials: Table, ids: ReadonlySet<string>): Table {
  const frame = toTrialFrame(trials);
  const isKept = frame.cases.values.map((id) => ids.has(id as string));
  const rows = frame.cases.codes.map((code, row) => isKept[code] ? row : -1).filter((row) =>
    row >= 0
  );
  return toTrialTable(pickRows(frame, rows), frame.facts);
}
