import type { Caller } from "../calls/caller.ts";
import type { CallOptions } from "../calls/session.ts";
import type { Grading } from "../grading/grading.ts";
import type { Case } from "../plan/cases.ts";
import type { Plan } from "../plan/plan.ts";
import type { System } from "../systems/system.ts";
import type { Trial, Unit } from "./trial.ts";

/** Options for `run`. */
export interface RunOptions extends CallOptions {
  /** Only these systems. Default: all, or with a study its two. */
  systems?: readonly string[];
  /** Trials of each wording, in place of the run file's. */
  trials?: number;
  /** Only this many cases, drawn by the seed. */
  limit?: number;
  /** Put inputs, expected answers, outputs, reasons and transcripts in the trial table. */
  evidence?: boolean;
  /** Ask the development cases without their questions, to see whether the answers leak. */
  probe?: boolean;
  /** Run this frozen study's holdout, and nothing else. */
  study?: string;
  /** Who opens the holdout, for the ledger. */
  by?: string;
  /** On a holdout, stop once the candidate is shown to be worse by more than the margin. */
  stopForHarm?: boolean;
}

/** Which trials to run, and under what rule. */
export interface RunScope {
  plan: Plan;
  systems: System[];
  grading: Grading;
  /** In the order of running. */
  cases: Case[];
  units: Unit[];
  heldOut: number;
  options: RunOptions;
  /** Is told of each unit as it ends, in any order. */
  watch?(caller: Caller, index: number, trial: Trial | undefined): Promise<void>;
  /** Records the access, once nothing else stands in the way of the first call. */
  open?(): Promise<void>;
  /** The gate has allowed a holdout's one repeat. */
  isRepeat?: boolean;
}
