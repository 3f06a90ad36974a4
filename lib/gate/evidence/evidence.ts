import type { LabelAgreement } from "../../judges/labels/labels.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";

// Evidence is plain JSON in columns: item i of every list is about case i. `aq.table` takes any of
// these objects as it is.

/** What the holdout's cases are. */
export interface CaseFacts {
  id: string[];
  family: string[];
  bank: string[];
  condition: (string | null)[];
  request_type: (string | null)[];
  adverse: boolean[];
  /**
   * The case was run in the first stage because it had to be, and the random order has not reached
   * it. Until then it counts toward no row, so that each row stays a random sample.
   */
  waiting?: boolean[];
}

/** What became of one arm's planned trials. None of it is a score. */
export interface ArmCounts {
  scored: number[];
  outputFailures: number[];
  excluded: number[];
  missing: number[];
  /** An adverse case's answers that lack the finding, and its scored trials that do not say. */
  adverseMisses: number[];
  adverseUnknown: number[];
  /** Its ungraded answers that do not say. */
  adverseUnchecked: number[];
}

/** One blocking gate in the candidate's arm. */
export interface EventCounts {
  /** In every attempt. */
  events: number[];
  /** Scored trials that do not say, and ungraded answers that do not. */
  unknown: number[];
  unchecked: number[];
}

/** How one arm did. `null` is unknown, and a whole list is `null` when its column is absent. */
export interface ArmScores {
  /** In score units, over the wordings that both arms scored. */
  score: (number | null)[];
  acceptedTrials: number[] | null;
  /** Per trial, reduced by the same means as scores. */
  acceptedShare: number[] | null;
  /**
   * The same with untrusted trials against the claim; `null` if there are none. Method 1 lacks it.
   */
  worstAcceptedShare?: number[] | null;
  cost: (number | null)[] | null;
  reviewMinutes: (number | null)[] | null;
}

/** The part of the evidence that an invalid run may withhold. */
export interface Scores extends ByArm<ArmScores> {
  /**
   * The incumbent's score on all the wordings that it scored, paired or not. Under labels it is the
   * share accepted, and a sampled share is at its lower bound.
   */
  incumbentAlone: (number | null)[];
  /** The difference if every gap hid the worst; `null` when there are no gaps. */
  worstDifference: (number | null)[] | null;
  /**
   * The dollars of the candidate's costliest trial; `null` where that is its mean. Method 1 lacks
   * it.
   */
  costliestTrial?: number[] | null;
  /** The candidate's answers with an unexplained cost of 0; `null` for none. Method 1 lacks it. */
  bareZeros?: number[] | null;
  /** Only where people's labels are the scores. */
  labels?: LabelEvidence;
}

/** How each case came by its scores. */
export interface LabelEvidence {
  /** Both systems gave the same answers. */
  identical: boolean[];
  /** Nobody accepted or rejected its answers, so its level comes from a sample. */
  imputed: boolean[];
  /** A panel's mean verdict, from -1 to 1, and whether the case is in the sample that corrects it. */
  panel: { verdict: number[]; drawn: boolean[] } | null;
}

/** Everything that the rules read about a run. */
export interface Evidence {
  /** What each holdout case is. */
  cases: CaseFacts;
  /** What became of each arm's planned trials. */
  counts: ByArm<ArmCounts>;
  /** By blocking gate. */
  blocking: Record<string, EventCounts>;
  /** Trials answered by another model than the frozen one; `null` if the trials do not say. */
  otherModels: ByArm<{ model: string; trials: number }[] | null> | null;
  /** `null` where an invalid run withholds them. */
  scores: Scores | null;
}

/** A case taken out of both arms, as the ledger records it. */
export interface Quarantine {
  case_id: string;
  reason: string;
  afterFreeze: boolean;
}

/** What the rules read about custody. The gate finds these out; the rules only weigh them. */
export interface Facts {
  /** When the holdout was opened, in ISO 8601. */
  date: string;
  /**
   * Holdout cases that an earlier opening or run has used, and that were exposed since the freeze.
   */
  usedCases: number;
  /** Holdout cases that someone has seen since the freeze. */
  exposedCases: number;
  /** This run is the one repeat after an invalid one. */
  isRepeat: boolean;
  /** The runner stopped because the anytime-valid test showed harm. */
  stoppedForHarm: boolean;
  /** Cases taken out of both arms. */
  quarantined: Quarantine[];
  /** A model grader against people's labels; `null` when there is no calibration. */
  grader: { cases: number; agreed: number; kappa: number | null } | null;
  /** The holdout was frozen below its calculated size, or with a poor rehearsal. */
  lowPower: boolean;
  /** Holdout cases whose input is much like that of a case in another partition. */
  nearDuplicates: number;
  /** The dollars of the candidate's costliest development trial. Method 1 lacks it. */
  costliestInDevelopment?: number | null;
  /** What freezing and reading the results warned of. Method 1 lacks it. */
  warnings?: string[];
  /** Only for a gate in stages. */
  stage?: StageFacts;
  /** The other candidates that were run on earlier stages of these cases, if any were. */
  triedBefore?: number;
  /** Only where labels from `parity review` were used. */
  review?: { reviewers: number; agreement: LabelAgreement | null; appeals: number };
}

/** How far a gate in stages has come. */
export interface StageFacts {
  /** From 1. */
  number: number;
  /** The size of all stages together: in cases, and for each parity row. */
  cases: number;
  rows: { cases: number; effectiveFamilies: number }[];
  /** Of later stages that are run but not labelled: the candidate's events by gate, and its costliest trial. */
  ahead?: { events: Record<string, number>; costliest: number };
}

/** The facts of a holdout with nothing against it. */
export function cleanFacts(date: string, grader: Facts["grader"]): Facts {
  const flags = { isRepeat: false, stoppedForHarm: false, lowPower: false };
  return {
    date,
    usedCases: 0,
    exposedCases: 0,
    ...flags,
    quarantined: [],
    grader,
    nearDuplicates: 0,
  };
}

/** A list with unknowns as the statistics take it. */
export function withNaN(values: readonly (number | null)[]): Float64Array {
  const numbers = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) numbers[i] = values[i] ?? NaN;
  return numbers;
}
