import type { ScreenObjective } from "../choose/screen/chances.ts";
import type { PromptChoice } from "../choose/screen/choose_prompt.ts";
import type { ScreeningRound, ScreeningRow } from "../choose/screen/screening.ts";
import type { Result } from "../core/result.ts";
import type { ProbeRow } from "../gate/records.ts";
import type { Outcome } from "../gate/rules/apply_rules.ts";

/** What was asked of one system, grader or judge. In a dry run, what would be. */
export interface Spending {
  target: string;
  /** Requests sent now, retries included. */
  calls: number;
  /** The known dollars of those. */
  spent: number;
  /** How many of them have an unknown cost. */
  unpriced: number;
  /** Calls that the journal answered, and what they cost when they were made. */
  reused: number;
  reusedCost: number;
  /** Calls, made now or earlier, that ran out of attempts. */
  failed: number;
  /** Dry run: the most that the calls can cost without retries; `null` if nothing bounds it. */
  ceiling: number | null;
}

/** Why work stopped before its end. `blocked` needs a person: a key, a bill, an outage. */
export type StopReason = "budget" | "interrupted" | "harm" | "blocked";

/** The total of some costs; `null` if any is unknown. */
export function totalCost(costs: readonly (number | null)[]): number | null {
  return costs.reduce((total, cost) => total === null || cost === null ? null : total + cost, 0);
}

/** The output tokens that an estimate assumes of a target that has not answered yet. */
export const ASSUMED_OUTPUT_TOKENS = 500;

/** What a command cost, and whether it came to its end. */
export interface Bill extends Omit<Spending, "target" | "ceiling"> {
  /** No call was made, and the figures are estimates. */
  dryRun: boolean;
  /** In dollars; `null` for none. */
  budget: number | null;
  /** What each system, grader and judge spent. */
  targets: Spending[];
  /** Why the work ended early, if it did. */
  stopped: { reason: StopReason; message: string } | null;
  /** The file that pins the prompts and settings. */
  snapshot: string | null;
}

/** How one system's trials went. */
export interface RunRow {
  system: string;
  trials: number;
  scored: number;
  /** Infrastructure failures and ungraded answers. */
  excluded: number;
  /** These two are `null` on a holdout, whose scores only the gate shows. */
  outputFailures: number | null;
  meanScore: number | null;
  retries: number;
  /** What the answers cost when they were made, whether that was now or earlier. */
  cost: number | null;
  /** The most that an answer to any of these cases can cost, if its output limit settles that. */
  costCap: number | null;
  medianLatencyMs: number | null;
  models: string[];
}

/** A check that could not be evaluated on some cases, and so is no part of their scores. */
export interface ExcludedCheck {
  check: string;
  reason: string;
  cases: string[];
}

/** The last trial table that a run replaced with other results. */
export interface PreviousRun {
  file: string;
  /** This run replaced it; otherwise an earlier one did. */
  isNew: boolean;
  systems: string[];
  /** The systems that now have another result on one of its trials. */
  changed: string[];
  /** Its checks and graders were those of this run. */
  isGradedAlike: boolean;
}

/** What `run` did, or in a dry run would do. */
export interface RunResult extends
  Result<
    "run",
    { incumbent: string; study: string | null; criteriaHash: string; scorerHash: string },
    { cases: number; wordings: number; planned: number; finished: number; heldOut: number },
    RunRow
  > {
  /** The trial table; `null` if no trial was finished. */
  file: string | null;
  /** `null` if the folder has had no other results, and on a holdout. */
  previous: PreviousRun | null;
  /** Of a holdout in stages: the last that was run, and what the gate made of it. */
  stage?: {
    number: number;
    of: number;
    /** `needs_labels`: it waits for people. `refused`: it did not look, and `gate` says why. */
    outcome: Outcome | "continue" | "needs_labels" | "refused";
  };
  /** People must label this holdout's answers before the gate can decide. */
  needsLabels?: boolean;
  /** With `probe`: each system against the best blind guess. Empty if the probe did not finish. */
  probe?: ProbeRow[];
  /** Checks that were set aside, with the reason. */
  excludedChecks: ExcludedCheck[];
  /** The calls made, and their cost. */
  bill: Bill;
}

/** The drafts of one kind. */
export interface DraftRow {
  kind: "criterion" | "case" | "variant" | "prompt";
  /** Added to the file now. */
  added: number;
  waiting: number;
  approved: number;
}

/** A proposed prompt that was not kept. */
export interface DroppedPrompt {
  reason: "empty" | "unchanged" | "repeated" | "quotes_case" | "quotes_answer_key";
  /** The id of the case that it quotes. */
  case: string | null;
}

/** A round of proposing prompts. Their text may follow private cases, so only the file has it. */
export interface DraftedPrompts {
  candidate: string;
  /** Of the cases that were searched: those with a score, and those that the candidate lost. */
  graded: number;
  losses: number;
  /** What the drafter was shown. */
  seenCases: string[];
  seenFamilies: string[];
  /** How many cases are left for `screen` to measure the proposals on. */
  measuringCases: number;
  /** The names of the proposals that were kept now, and of all for the present prompt. */
  added: string[];
  waiting: string[];
  dropped: DroppedPrompt[];
  /** The arguments of the command that measures them; `null` if the run file is an object. */
  next: string[] | null;
}

/** What `draft` did, or in a dry run would do. */
export interface DraftResult extends
  Result<
    "draft",
    { model: string; ownCriteria: string[] },
    { cases: number; planned: number; finished: number; heldOut: number },
    DraftRow
  > {
  /** The drafts file, or that of the proposed prompts; `null` if there are none. */
  file: string | null;
  /** Present if prompts were asked for. */
  prompts?: DraftedPrompts;
  /** The calls made, and their cost. */
  bill: Bill;
}

/** The panel's verdicts on one candidate, counted in pairs of answers. */
export interface JudgedCandidate {
  candidate: string;
  pairs: number;
  better: number;
  same: number;
  worse: number;
  /** No majority, or an answer was missing. Never a tie. */
  unsettled: number;
  /** Went to the third judge. */
  escalated: number;
  /** Needed no judge: the answers were identical, or one had failed. */
  byRule: number;
}

/** What `judge` did, or in a dry run would do. */
export interface JudgeResult extends
  Result<
    "judge",
    { incumbent: string; judges: string[] },
    { cases: number; planned: number; finished: number; heldOut: number },
    JudgedCandidate
  > {
  /** The verdict table; `null` if no pair was judged. */
  file: string | null;
  /** The calls made, and their cost. */
  bill: Bill;
}

/** Answers, and their dollars with grading. Those of unknown cost are counted, and add nothing. */
export interface Effort {
  answers: number;
  cost: number;
  unpriced: number;
}

/** Commands, each as its arguments, and why any other is not among them. */
export interface NextCommands {
  commands: string[][];
  notes: string[];
}

/** The tables that a screening leaves, and the commands that go on from them. */
export interface Handover extends NextCommands {
  /** Every trial that was made. */
  trials: string | null;
  /**
   * Those of the systems that met every case, so that they can be set side by side. Costs leave out
   * grading.
   */
  finalists: string | null;
  /** The finalists' verdicts, where judges measured quality. */
  verdicts: string | null;
}

/** How the prompts that `draft` proposed for one candidate did. */
export interface PromptScreening extends PromptChoice {
  candidate: string;
  /** `null` if none beats the unchanged prompt. */
  winner: string | null;
  /** The winner as a diff, and the folder to apply it in; `null` if no file holds the prompt. */
  patch: { file: string; folder: string | null } | null;
  /** How often each prompt met each case. */
  trials: number;
}

/** What `screen` found. */
export interface ScreenResult extends
  Result<
    "screen",
    {
      objective: ScreenObjective;
      incumbent: string | null;
      measure: "checks" | "judges";
      seed: string;
    },
    { cases: number; systems: number; heldOut: number },
    ScreeningRow
  > {
  /** `null` if none meets the objective, or the screening did not come to its end. */
  best: string | null;
  /** Present once proposed prompts were measured. Every row is then of cases unseen in drafting. */
  prompts?: PromptScreening[];
  /** Who was still in at each round. */
  rounds: ScreeningRound[];
  /** The calls and dollars that screening took. */
  screening: Effort;
  /** What running every candidate on every case would take. */
  everything: Effort;
  /** The winner, ready for a contract. */
  handover: Handover | null;
  /** Checks that were set aside, with the reason. */
  excludedChecks: ExcludedCheck[];
  /** The calls made, and their cost. */
  bill: Bill;
}
