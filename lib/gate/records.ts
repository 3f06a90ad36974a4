import type { Contract } from "./contract/contract.ts";
import type { Role } from "./contract/draft_contract.ts";
import type { Decision } from "./decide.ts";
import type { Evidence, Facts } from "./evidence/evidence.ts";
import type { Sizing } from "./rehearse/holdout_size.ts";
import type { RehearsalRow } from "./rehearse/rehearse.ts";
import type { Schedule } from "./stages/schedule.ts";

// What a study stores. Each format has a version, and every later release must open it.

/** A file or folder whose bytes are frozen. The path is relative to the contract. */
export interface FrozenFile {
  path: string;
  role: "contract" | "cases" | "development" | "calibration" | "incumbent" | "candidate" | "frozen";
  sha256: string;
}

/** preregistration.json: everything that was fixed before the holdout was run. */
export interface Preregistration {
  /** Tells this file from other JSON. */
  format: "parity-preregistration";
  /** The version of the format. */
  version: 1;
  /**
   * The version of the rules that will decide. Absent, it is 1, and so are the other optional
   * fields.
   */
  method?: number;
  /** The hash of the same study's first freeze, if that was under an earlier method. */
  origin?: string;
  /** In ISO 8601. */
  frozenAt: string;
  /** With every default filled in. */
  contract: Contract;
  /** Each frozen file with its hash. */
  files: FrozenFile[];
  /** Of each system's model, prompt hash, harness and files. */
  fingerprints: { incumbent: string; candidate: string };
  /** The version of the report format at the freeze. */
  reportVersion: number;
  /** Its size and its cases' fingerprints. */
  holdout: { cases: number; families: number; adverse: number; nearDuplicates: number };
  /** The families that each parity row needs, and has. */
  sizing: Sizing;
  /** `null` without development results. */
  rehearsal: { runs: number; rows: RehearsalRow[] } | null;
  /** Why the study is underpowered; empty unless the contract accepts low power. */
  lowPower: string[];
  /** The model grader's calibration. */
  grader: Facts["grader"];
  /** The family of each holdout case that was joined to its near-duplicates. */
  joinedFamilies?: Record<string, string>;
  /**
   * Only for a gate in stages: a digit for each holdout case of the cases file, in its order. It is
   * the stage in which the case is run, or from which it counts; 0 for one that had left.
   */
  stages?: Record<keyof Schedule, string>;
  /** The dollars of the candidate's costliest development trial. Method 1 lacks it. */
  costliestInDevelopment?: number | null;
  /** What freezing warned of. Method 1 lacks it. */
  warnings?: string[];
}

/** The immutable record of one decision. It holds all that is needed to make it again. */
export interface Receipt extends Decision {
  /** Tells this file from other JSON. */
  format: "parity-receipt";
  /** The version of the format. */
  version: 1;
  /** The version of the rules that decided. Absent, it is 1. */
  method?: number;
  /** The SHA-256 of the canonical JSON of every other field but `evidence`. */
  id: string;
  /** The hash of the cases file. */
  datasetVersion: string;
  /** The SHA-256 of the preregistration's canonical JSON. */
  preregistrationHash: string;
  /** What was fixed before the holdout was opened. */
  preregistration: Preregistration;
  /** The ledger as it stood before this opening. */
  ledger: { entries: number; head: string };
  /** What custody found. */
  facts: Facts;
  /** The run is invalid only for lost trials, and those may be run once more. */
  repeatAllowed: boolean;
  /** The SHA-256 of the evidence's canonical JSON. */
  evidenceHash: string;
  /** All that the rules read of the trials. */
  evidence: Evidence;
}

/** What proves that a repeat kept every scored trial of the invalid run. */
export interface RepeatSeal {
  /** Of all trials of the cases that had no gap. */
  whole: string;
  /** For each case that had one, a digest of each scored trial. */
  cases: Record<string, string[]>;
  /** Where people score: each settled label by its id, and each panel's verdict by `verdict CASE`. */
  labels?: Record<string, string>;
}

/** How much of a holdout in stages has results. The stages beyond stay fresh. */
export interface Reached {
  /** The last stage that was run. Absent, all were. */
  ran?: number;
}

/** Something that happened to a set of cases. `fingerprints` stand for cases, and hold no text. */
export type LedgerEvent =
  | { type: "start"; salt: number }
  | {
    type: "freeze";
    evalId: string;
    preregistration: string;
    /** Of the frozen files, the contract among them. */
    rules: string;
    cases: number;
    fingerprints: string;
    /** Of the cases in its development results, which can never be a holdout. */
    seen?: string;
    /** As in the preregistration. */
    origin?: string;
    /** The fingerprints of each stage, where there are several. */
    stages?: string[];
  }
  /** With `preregistration`, the holdout was run under it. */
  | ({ type: "access"; by: string; reason: string; preregistration?: string } & Reached)
  /** A reviewer was shown the answers of this stage, or their labels were taken in. */
  | ({ type: "review"; by: string; preregistration: string; stage: number } & Reached)
  /** The gate looked at the stages so far, and needs the next. */
  | ({ type: "look"; preregistration: string; stage: number; seal: RepeatSeal } & Reached)
  | { type: "stop"; preregistration: string }
  | Reached & {
    type: "open";
    preregistration: string;
    /** The stage at which a gate in stages decided. */
    stage?: number;
    receipt: string;
    verdict: Decision["verdict"];
    /** False when custody itself refused the run, so that no score was read. */
    spent: boolean;
    evidence: string;
    /** Of the results without their ids, where they are varied enough to be known by. */
    results: number | null;
    repeat: RepeatSeal | null;
  }
  | { type: "expose"; by: string; reason: string; cases: string[]; fingerprints: string }
  | { type: "quarantine"; by: string; reason: string; cases: string[] }
  | { type: "retire"; by: string; cases: number }
  | {
    type: "delete";
    by: string;
    reason: string;
    cases: string[];
    /** Those of them that an opening had counted already, and that so stay in its holdout. */
    opened: string[];
    /** The SHA-256 of each table that it rewrote. */
    tables: { before: string; after: string }[];
  }
  /** `out` is the command's output folder, relative to the ledger. */
  | ({ type: "sent"; command: string; out: string } & Disclosure)
  /** `files` has the hash of each file that shaped the probe, by its path from the ledger. */
  | { type: "probe"; rows: ProbeRow[]; files: Record<string, string> };

/** Who received cases of a partition. */
export interface Disclosure {
  /** Its role and name: `system small`, `grader openai/gpt-5`. */
  target: string;
  /** `null` if the model's name does not say. */
  maker: string | null;
  /** With its port; `null` for an application, whose own calls the kit cannot see. */
  host: string | null;
  /** `null` for cases that had none. */
  partition: string | null;
}

/** How one system scored without the question. Scores are on 0 to 1, and `null` if unmeasured. */
export interface ProbeRow {
  system: string;
  cases: number;
  score: number | null;
  /** The score of the best guess that knows nothing of the case. */
  blindScore: number | null;
  /** One-sided bounds on how far the system is above that guess. */
  lower: number | null;
  upper: number | null;
  /**
   * `leak`: shown to get over half of what the guess misses. `above_blind`: shown to beat the
   * guess. `no_leak`: neither, and a leak is ruled out. `unsure`: too few cases to say.
   */
  finding: "leak" | "above_blind" | "no_leak" | "unsure";
}

/** One line of the ledger. Its hash covers the rest, so each line vouches for all before it. */
export type LedgerEntry = LedgerEvent & {
  /** 2 for `delete`, `sent`, `probe`, `review` and `look`, which version 1 lacks. */
  version: 1 | 2;
  date: string;
  previous: string | null;
  hash: string;
};

/** Whether a role's signature on a receipt holds. */
export interface Signature {
  role: Role;
  name: string;
  state: "valid" | "missing" | "invalid";
}
