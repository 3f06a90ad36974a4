import type { RunResult } from "../../results/runner.ts";
import type { Caller } from "../calls/caller.ts";
import type { CallOptions } from "../calls/session.ts";
import type { Grading } from "../grading/grading.ts";
import type { Panel } from "../judge/panel.ts";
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
  /** Of a holdout: its stages that are still to be looked at, or its only one. */
  stages?: RunStage[];
  /** The judges of a holdout that a panel scores. */
  panel?: Panel;
  /** People score this holdout, so its trials need no checks. */
  isLabelled?: boolean;
  /** The gate has allowed a holdout's one repeat. */
  isRepeat?: boolean;
}

/** One stage of a holdout's run. */
export interface RunStage {
  /** How many of the units, from the first, it and the stages before it have. */
  end: number;
  /** Records the access, once nothing else stands in the way of the first call. */
  open(): Promise<void>;
  /** Has the gate look at the trials that have been written, where there are several stages. */
  look?(): Promise<NonNullable<RunResult["stage"]>>;
}
