import { columnName } from "../../lib/table/header.ts";
import { list, number, numberPairs, text, toggle } from "./flags.ts";
import { READ_FLAGS } from "./trial_flags.ts";

/** The flags of every command that compares two systems' trials. */
export const PAIR_FLAGS = {
  incumbent: text("NAME", "The system in use (default: that of the first of two files)"),
  candidate: text("NAME", "The system that might replace it"),
  margin: number(
    "N",
    "How much worse the candidate may be, in score units (default 5% of the range)",
  ),
  alpha: number("P", "The chance of a wrong call that each bound allows (default 0.05)"),
  by: text("COLUMN", "One row per value of this column; none pools them (default bank)"),
  lowerIsBetter: toggle("Scores are errors or losses"),
  acceptAt: number("SCORE", "The graded score from which a trial counts as accepted"),
  fallback: number(
    "SHARE",
    "The share of a system's answers that the other's model may give (default 0)",
  ),
  ...READ_FLAGS,
};

export const VARIANCE_FLAGS = {
  sameSystems: toggle("These are the very systems to be gated, not a proxy for them"),
};

export const COST_FLAGS = {
  reviewRate: number("DOLLARS", "What an hour of human review costs; prices review_minutes"),
  gradingInProduction: toggle("The grader runs in production too, so its cost is part of a task's"),
  costCap: number(
    "DOLLARS",
    "The most that one of the candidate's tasks can cost; tightens a saving",
  ),
};

/** What turns a comparison's figures into those of production. */
export const TRAFFIC_FLAGS = {
  volume: number("TASKS", "Tasks a month, for the money per month"),
  traffic: numberPairs("BANK=SHARE", "Each bank's share of production traffic, for the totals"),
};

/** What a comparison says of why the candidate lost. */
export const LOSS_FLAGS = {
  blocking: list(
    "A,B",
    "The columns that count blocking events, or none (default: by their names)",
  ),
  evidence: toggle("Include private text: the cases' inputs and answers"),
};

export const SIZE_FLAGS = {
  power: number("P", "The chance that every row passes (default 0.8)"),
  stages: number("N", "Size a gate that looks at its holdout in N stages (default 1)"),
  difference: number("N", "The assumed true difference, candidate minus incumbent (default 0)"),
  holdout: number("FAMILIES", "Find the smallest margin that a holdout of this size can show"),
  trialCost: number(
    "DOLLARS",
    "One trial in both arms; finds the cheapest mix of cases and repeats",
  ),
  caseCost: number("DOLLARS", "Writing and checking one case (default 0)"),
  variantCost: number("DOLLARS", "Writing and checking one wording (default 0)"),
  adverse: number("CASES", "Bound the miss rate after this many adverse cases with no miss"),
  missBound: number("SHARE", "Find the adverse cases that this bound on the miss rate takes"),
};

/** The columns that `--blocking` names, for a command that reads only what it needs. */
export function blockingColumns({ blocking = [] }: { blocking?: string[] }): string[] {
  return blocking.map(columnName);
}
