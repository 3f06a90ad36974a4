import { ParityError } from "../../core/error.ts";
import { warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import type { LedgerEntry } from "../../gate/records.ts";
import type { Outcome } from "../../gate/rules/apply_rules.ts";
import { stageAfter } from "../../gate/stages/schedule.ts";
import { unopenedError } from "../../gate/unfit_results.ts";
import { statIfExists, writeWhole } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";
import { type GateResult, gateResult } from "../../results/receipt.ts";
import type { GateLook } from "../../results/study.ts";
import { sum } from "../../stats/descriptive.ts";
import { type Arm, ARMS } from "../../trials/pairing/arms.ts";
import { hasExpired } from "../../views/gate/expiry.ts";
import type { ClockOptions } from "../freeze/freeze.ts";
import { stageSizes } from "../freeze/stored_stages.ts";
import {
  freezeEntry,
  frozenHoldout,
  readFrozenStudy,
  requireOpeningsKept,
} from "../frozen_study.ts";
import { ledgerPath, type OpenLedger, openLedger } from "../ledger/file.ts";
import { entriesWithType, latestLook, wasStoppedForHarm } from "../ledger/state.ts";
import { besideReceipt, readReceiptFile, type ReceiptFile, receiptPath } from "../stored.ts";
import { casesPath } from "../study.ts";
import { agrees } from "../verify/replay.ts";
import { runnerResults } from "./holdout_trials.ts";
import { type HoldoutResults, makeReceipt } from "./make_receipt.ts";
import { readResults, type ResultOptions } from "./read_results.ts";
import { writeReceiptViews } from "./receipt_views.ts";
import { sealEachCase } from "./repeat_seal.ts";

/** The result of `gate`, with the paths of what it wrote. */
export interface GateRun extends GateResult {
  /** It has decided. */
  outcome: Outcome;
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
 * A gate in stages takes the results of whole stages from the first on. If they do not decide, its
 * outcome is `continue`: it records the look, writes no receipt, and says which cases come next.
 *
 * ```ts
 * import { freeze, gate, initStudy, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * await freeze(study);
 * const result = await gate(study, `${study}/holdout.csv`);
 * console.log(result.outcome === "continue" ? result.next.cases : result.claim);
 * ```
 */
export async function gate(
  path: string,
  results?: string | readonly string[],
  options: ClockOptions & ResultOptions = {},
): Promise<GateRun | GateLook> {
  const { now = new Date(), ...reading } = checkOptions("gate", options, [
    "now",
    "onProgress",
    "verdicts",
  ]);
  const study = await readFrozenStudy(path);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(study.folder, ledger.entries);

  const files = [results ?? await runnerResults(study)].flat();
  const run = await readResults(study, files, { ...reading, ledger: ledger.entries });
  if (results === undefined) requireFinished(run, ledger.entries);
  const stored = await earlierReceipt(run, ledger.entries) ?? await openHoldout(run, ledger, now);
  if (!stored) return nextStage(run);

  const { receipt } = stored;
  const file = receiptPath(study.folder, receipt.id);
  const signatures = await writeReceiptViews(file, stored, run.pairs);
  return {
    ...gateResult(receipt, signatures),
    outcome: receipt.outcome as Outcome,
    isExpired: hasExpired(receipt.expires, now),
    ...warned(run.warnings),
    receipt: file,
    report: besideReceipt(file, "html"),
    summary: besideReceipt(file, "md"),
  };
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

/** Nothing, if the gate needs its next stage. */
async function openHoldout(
  run: HoldoutResults,
  ledger: OpenLedger,
  now: Date,
): Promise<ReceiptFile | undefined> {
  const made = makeReceipt(run, ledger.entries, now.toISOString());
  if (!made) {
    const { study: { contract, hash }, stages } = run;
    const { facts: { number: stage }, ran } = stages!;
    const seal = sealEachCase(contract, run);
    const look = latestLook(ledger.entries, hash);
    if (look?.stage !== stage || look.ran !== ran || hashJson(look.seal) !== hashJson(seal)) {
      await ledger.append(
        { type: "look", preregistration: hash, stage, ran, seal },
        now.toISOString(),
      );
    }
    return undefined;
  }
  const { receipt, bytes, opening } = made;
  // The opening is on record before a verdict exists anywhere that it could be seen.
  await ledger.append(opening, receipt.facts.date);
  await writeWhole(receiptPath(run.study.folder, receipt.id), bytes);
  return { receipt, bytes };
}

function nextStage({ study: { contract, folder }, stages, warnings }: HoldoutResults): GateLook {
  const { facts: { number: stage }, ran, ids, schedule } = stages!;
  const next = stageAfter(schedule, stage)!;
  const sizes = stageSizes(contract, schedule);
  return {
    kind: "look",
    outcome: "continue",
    settings: {
      evalId: contract.eval_id,
      study: folder,
      stages: sizes.length,
      isLabelled: Boolean(contract.scoring.source),
      hasRunFile: Boolean(contract.run),
    },
    denominators: { cases: sum(sizes.slice(0, stage)), planned: ids.length },
    rows: sizes.map((cases, i) => ({ stage: i + 1, cases, isDone: i < stage })),
    stage,
    next: {
      stage: next,
      cases: ids.filter((_, c) => schedule.run[c] === next),
      isRun: next <= ran,
    },
    ...warned(warnings),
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
      const holdout = frozenHoldout(study, cases, before);
      const made = makeReceipt({ ...run, holdout }, before, opening.date);
      if (made?.receipt.id !== opening.receipt) {
        throw new ParityError(
          "record_damaged",
          `${path} is gone, and only the release that made it can write it again. Restore ` +
            "it from version control.",
          { path },
        );
      }
      await writeWhole(path, made.bytes);
      return made;
    }
  }
}
