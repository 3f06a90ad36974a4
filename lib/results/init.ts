import type { Result } from "../core/result.ts";

/** Why a conversation is taken on purpose, for the edge bank. */
export const EDGE_REASONS = [
  "error",
  "slow",
  "escalated",
  "abandoned",
  "badly_rated",
  "rare",
] as const;

/** Why a conversation became a case. */
export type SampleReason = "random" | typeof EDGE_REASONS[number];

/** What is replaced by a stand-in. */
export type PrivateKind = "email" | "phone" | "card" | "secret";

/** All that some traces hold, each thing counted once, whether or not it can be replayed. */
export interface TraceCounts {
  conversations: number;
  /** Calls to models, those of sub-agents included. */
  calls: number;
  toolCalls: number;
  /** Of the calls that record them, cached tokens included; `null` if none does. */
  inputTokens: number | null;
  /** The same, reasoning included. */
  outputTokens: number | null;
  callsWithoutTokens: number;
}

/** The cases that were taken for one reason. */
export interface SampleRow {
  bank: "core" | "edge";
  reason: SampleReason;
  development: number;
  holdout: number;
}

/** The core holdout beside what the margin needs. */
export interface HoldoutOutlook {
  /** Effective families. */
  families: number;
  /** Not even a candidate that never differs from the incumbent could be frozen. */
  isTooSmall: boolean;
  /** The different conversations to sample, if the two systems never differ. */
  fewestToSample: number;
  /** The same if they differ on a tenth of the cases. */
  likelyToSample: number;
}

/** The result of `initStudy` on traces. */
export interface InitResult extends
  TraceCounts,
  Result<
    "init",
    { sample: number; seed: number; margin: number; retainUntil: string },
    { replayable: number; cases: number; families: number },
    SampleRow
  > {
  /** The study's folder. */
  study: string;
  /** What was written there: nothing, if no conversation can be replayed. */
  files: string[];
  formats: string[];
  /** Conversations that cannot be replayed. They are in the counts, and in no sample. */
  leftOut: { reason: string; count: number }[];
  /** Records that belong to no conversation. */
  skipped: { reason: string; count: number }[];
  /** How many different values got a stand-in; `null` if that was turned off. */
  replaced: Record<PrivateKind, number> | null;
  /** `null` if no study was written. */
  holdout: HoldoutOutlook | null;
}
