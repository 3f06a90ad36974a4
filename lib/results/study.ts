import type { Result } from "../core/result.ts";
import type {
  Disclosure,
  FrozenFile,
  LedgerEntry,
  Preregistration,
  Signature,
} from "../gate/records.ts";
import type { SizedRow, Sizing } from "../gate/rehearse/holdout_size.ts";
import type { Outcome, Verdict } from "../gate/rules/apply_rules.ts";
import type { LabelAgreement, LabelRecord } from "../judges/labels/labels.ts";
import type { Scale } from "../trials/scoring/scale.ts";

// The results of the calls that work on a study's folder.

/** The result of `freeze`. `rows` are the parity rows with their sizes. */
export interface FreezeResult extends
  Result<
    "freeze",
    Scale & Omit<Sizing, "rows"> & { evalId: string },
    Preregistration["holdout"],
    SizedRow
  >,
  Pick<Preregistration, "frozenAt" | "rehearsal" | "lowPower"> {
  /** The path of the file, and the hash of its content. */
  preregistration: string;
  /** The SHA-256 of the preregistration's canonical JSON. */
  preregistrationHash: string;
  /** The run file that the contract names, if it names one. */
  runFile?: string;
  /** False when the same study was frozen already. */
  isNew: boolean;
  /** Each frozen file with its hash. */
  files: FrozenFile[];
  /** For a gate in stages: the cases in each, and the file that lists them. */
  stages?: { cases: number[]; file: string };
  /** Who scores the answers, where the results do not. */
  scoredBy?: "labels" | "panel";
  /** What each bank's cases must be run with. */
  plan: { bank: string; cases: number; variants: number; trials: number }[];
  /** What the search for answer keys covered, if this freeze made one. */
  contamination?: { cases: number; keyedCases: number; sharedTexts: number };
}

/** What `gate` gives when the stages so far do not decide. It holds no score. `rows` are the stages. */
export interface GateLook extends
  Result<
    "look",
    { evalId: string; study: string; stages: number; isLabelled: boolean; hasRunFile: boolean },
    { cases: number; planned: number },
    { stage: number; cases: number; isDone: boolean }
  > {
  /** It has not decided. */
  outcome: "continue";
  /** The stage that it looked at. */
  stage: number;
  /** The stage to run or, if it `isRun` already, to label. */
  next: { stage: number; cases: string[]; isRun: boolean };
  /** There is none yet. */
  receipt?: undefined;
}

/** The result of `review`. It says nothing of how either system did. `rows` are the reviewers. */
export interface ReviewResult extends
  Result<
    "review",
    { labels: string; stage: { number: number; of: number } | null; owner: string | null },
    { cases: number; casesToLabel: number; needed: number; left: number },
    LabelRecord["reviewers"][number]
  >,
  Omit<LabelRecord, "reviewers"> {
  /** Under development: the results' own pass or fail against people's labels. */
  grader: LabelAgreement | null;
  /** The queue that was written, if one was asked for. */
  queue: string | null;
  /** The command that uses the labels, as its arguments. */
  next: string[];
}

/** One thing that `verify` looked at. What it could not see is `not_checked`, never `ok`. */
export interface VerificationCheck {
  check: string;
  result: "ok" | "failed" | "expired" | "superseded" | "upgrade" | "not_checked";
  detail: string;
}

/** The result of `verify`. */
export interface Verification
  extends Result<"verification", { date: string }, { checks: number }, VerificationCheck> {
  /** True for the first two statuses. */
  verified: boolean;
  /** With `require`: it is verified, and has that outcome. */
  meetsRequirement?: boolean;
  /** `superseded`: today's rules give another outcome. `upgrade`: a later release decided it. */
  status: "signed" | "unsigned" | "expired" | "superseded" | "upgrade" | "failed";
  /** The version of the rules that the receipt was decided under. */
  method: number;
  /** What evidence from an earlier method does not record. */
  cannotTell: string[];
  /** As today's rules give them from the receipt's own data; `null` if that failed. */
  verdict: Verdict | null;
  /** `null` if the receipt cannot be read. */
  outcome: Outcome | null;
  /** What the evidence supports, in words. */
  claim: string | null;
  /** The same as a receipt's first screen puts it: the outcome, what is claimed and what is not. */
  inWords: { headline: string; claims: string[] } | null;
  /** One for each role that the contract names. */
  signatures: Signature[];
}

/** One entry of a ledger, in words. */
export interface LedgerRow {
  entry: number;
  date: string;
  type: LedgerEntry["type"];
  by: string | null;
  detail: string;
  hash: string;
}

/** What a deletion did. Paths start from the study's folder. */
export interface Deletion {
  cases: string[];
  /** How many of them have left a holdout that was not yet opened. */
  leftHoldout: number;
  /** Each file that lost text, and in how many rows. */
  cleaned: { path: string; rows: number }[];
  /** What may still hold their text, and is for a person to remove. */
  notCleaned: { path: string; reason: string }[];
}

/** The result of `ledger`. */
export interface LedgerResult extends
  Result<
    "ledger",
    { head: string | null },
    Record<"holdoutCases" | "available" | "used" | "exposed" | "quarantined", number>,
    LedgerRow
  > {
  /** Who has received each partition, with the first and last date. */
  recipients: (Disclosure & { first: string; last: string })[];
  /** The cases whose text is due for deletion. */
  due: string[];
  /** Only after the action `delete`. */
  deletion?: Deletion;
}
