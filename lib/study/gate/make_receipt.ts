import { type Notice, spell } from "../../core/notice.ts";
import { sha256 } from "../../io/hash.ts";
import { entriesWithType, type Holdout, studyOpenings, usedRows } from "../ledger/state.ts";
import { allowsRepeat, decide, METHOD, withholdsScores } from "../../gate/decide.ts";
import type { Evidence, Facts } from "../../gate/evidence/evidence.ts";
import type { LedgerEntry, LedgerEvent, Receipt } from "../../gate/records.ts";
import { resultsHash } from "../../gate/fingerprints.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { freezeEntry, type FrozenStudy } from "../frozen_study.ts";
import { keepsSealedTrials, sealScoredTrials } from "./repeat_seal.ts";
import { evidenceJson, receiptId, receiptText } from "../stored.ts";

/** Holdout results, read and reduced. */
export interface HoldoutResults {
  study: FrozenStudy;
  cases: CaseFrame;
  holdout: Holdout;
  pairs: Pairs;
  evidence: Evidence;
  /** The evidence as it is stored, and the hash of that. */
  json: string;
  hash: string;
  /** What reading the results had to say. */
  warnings: Notice[];
}

/** Decides on a run, given the ledger before it. The same arguments give the same bytes. */
export function makeReceipt(
  run: HoldoutResults,
  ledger: readonly LedgerEntry[],
  date: string,
): { receipt: Receipt; bytes: Uint8Array; opening: LedgerEvent } {
  const { study: { contract, preregistration, hash }, pairs } = run;
  const results = resultsHash(run.evidence);
  const facts = custodyFacts(run, ledger, { date, results });
  const full = decide(contract, run.evidence, facts);
  const isWithheld = withholdsScores(full, facts);
  const evidence = isWithheld ? { ...run.evidence, scores: null } : run.evidence;
  const json = isWithheld ? evidenceJson(evidence) : run.json;

  const content: Omit<Receipt, "id"> = {
    format: "parity-receipt",
    version: 1,
    method: METHOD,
    ...isWithheld ? decide(contract, evidence, facts) : full,
    repeatAllowed: allowsRepeat(full, facts),
    datasetVersion: preregistration.files.find(({ role }) => role === "cases")!.sha256,
    preregistrationHash: hash,
    preregistration,
    ledger: { entries: ledger.length, head: ledger.at(-1)!.hash },
    facts,
    evidenceHash: isWithheld ? sha256(json) : run.hash,
    evidence,
  };
  const receipt = { id: receiptId(content), ...content };
  const opening: LedgerEvent = {
    type: "open",
    preregistration: hash,
    receipt: receipt.id,
    verdict: receipt.verdict,
    spent: receipt.decidedBy !== "holdout_unused",
    evidence: run.hash,
    results,
    repeat: receipt.repeatAllowed ? sealScoredTrials(contract, pairs, run.evidence) : null,
  };
  return { receipt, bytes: new TextEncoder().encode(receiptText(receipt, json)), opening };
}

function custodyFacts(
  { study, cases, holdout, pairs, warnings }: HoldoutResults,
  ledger: readonly LedgerEntry[],
  { date, results }: { date: string; results: number | null },
): Facts {
  const { contract, preregistration, hash } = study;
  const spent = entriesWithType(ledger, "open").filter((entry) => entry.spent);
  const own = studyOpenings(ledger, hash);
  const isRepeat = own.length === 1 && own[0].repeat !== null &&
    keepsSealedTrials(contract, pairs, own[0].repeat);
  const isSeenBefore = !isRepeat &&
    (own.length > 0 || spent.some((entry) => results !== null && entry.results === results));
  const { rules } = freezeEntry(study, ledger);
  return {
    date,
    usedCases: isSeenBefore
      ? holdout.rows.length
      : usedRows(cases, holdout.rows, { ledger, rules, except: hash }).size,
    exposedCases: holdout.exposedCases,
    isRepeat,
    stoppedForHarm: wasStoppedForHarm(ledger, rules),
    quarantined: holdout.quarantined,
    grader: preregistration.grader,
    lowPower: preregistration.lowPower.length > 0,
    nearDuplicates: preregistration.holdout.nearDuplicates,
    costliestInDevelopment: preregistration.costliestInDevelopment ?? null,
    warnings: [
      ...preregistration.warnings ?? [],
      ...warnings.map((warning) => spell(spell(warning, "contract"), "terminal")),
    ],
  };
}

/** Under any freeze of these rules, so that freezing again does not undo a stop. */
export function wasStoppedForHarm(ledger: readonly LedgerEntry[], rules: string): boolean {
  const stopped = entriesWithType(ledger, "stop").map((entry) => entry.preregistration);
  return entriesWithType(ledger, "freeze").some((entry) =>
    entry.rules === rules && stopped.includes(entry.preregistration)
  );
}
