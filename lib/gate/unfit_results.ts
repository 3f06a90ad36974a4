import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { ARMS } from "../trials/pairing/arms.ts";
import { labelsOf, numbersOf } from "../table/frame.ts";
import { NEEDS_ACCEPTANCE } from "../trials/scoring/outcomes.ts";
import type { Pairs } from "../trials/pairing/pairs.ts";
import { rowsOf } from "../trials/scoring/scored.ts";
import { perCase } from "../trials/scoring/tally.ts";
import {
  type Contract,
  declaredBenefits,
  eventGates,
  regressionLimit,
} from "./contract/contract.ts";
import type { Benefit } from "./contract/draft_contract.ts";
import type { CaseFacts, Evidence } from "./evidence/evidence.ts";
import type { Alignment } from "./evidence/gather_evidence.ts";
import { frozenModels } from "./rules/validity/frozen_models.ts";

/** The refusal for slips. They show without reading a score, so they do not cost the holdout. */
export function slipError(slips: readonly string[]): ParityError {
  return new ParityError(
    "unfit_results",
    ["The holdout was not opened. Correct this, and run the gate again:", ...slips].join("\n  - "),
  );
}

/** Refuses results that lack a column or review that the contract needs, or that exceed its plan. */
export function refuseSlips(
  contract: Contract,
  cases: CaseFacts,
  aligned: Alignment,
  options: { needReview: readonly boolean[]; isRepeat: boolean; evidence: Evidence },
): void {
  const models = frozenModels({ contract, evidence: options.evidence });
  const slips = [
    ...unfitScores(cases, aligned.pairs),
    ...models.result === "fail" ? [`${models.summary} ${models.next}`] : [],
    ...absentColumns(contract, cases, aligned),
    ...beyondPlan(cases, aligned),
    ...tooManyAttempts(contract.retry.max_attempts * (options.isRepeat ? 2 : 1), aligned),
    ...absentReviews(cases, aligned, options.needReview),
  ];
  if (slips.length > 0) throw slipError(slips);
}

/** Why results cannot be judged, on a holdout or in production, however they come out. */
export function unfitScores(cases: CaseFacts, pairs: Pairs): string[] {
  const has = candidateHas(pairs);
  return [
    has("as_judged") && "the scores are judges' verdicts, which cannot show parity",
    pairs.flaw,
    !cases.adverse.includes(true) && has("adverse_found", (value) => value === false) &&
    has("adverse_found", (value) => value !== false) &&
    "the results record missed adverse findings, but no case is marked adverse",
  ].filter((fault) => typeof fault === "string");
}

/** A column that is blank on every row of the candidate is as absent as one with no header. */
function candidateHas(
  { scored, systems }: Pairs,
): (name: string, test?: (value: unknown) => boolean) => boolean {
  const rows = rowsOf(scored, systems.candidate);
  return (name, test = (value) => value !== null) => {
    const column = scored.frame.columns.get(name);
    return column !== undefined && rows.some((row) => test(column.at(row)));
  };
}

function absentColumns(contract: Contract, cases: CaseFacts, { pairs }: Alignment): string[] {
  const has = candidateHas(pairs);
  const declares = (benefit: Benefit): boolean =>
    declaredBenefits(contract).some(([name]) => name === benefit);
  const lacks = (column: string, user: string): string =>
    `the candidate's results have no ${column} column, or a blank one, and ${user} needs it`;
  const hasAdverse = cases.adverse.includes(true);
  return [
    ...eventGates(contract).map(([gate]) => !has(gate) && lacks(gate, "that blocking gate")),
    hasAdverse && !has("adverse_found") && lacks("adverse_found", "each adverse case"),

    declares("lower_accepted_task_cost") && !has("cost_usd") && !has("cost_model") &&
    lacks("cost_usd or cost_model", "the cost benefit"),
    declares("lower_review_time") && !has("review_minutes") &&
    lacks("review_minutes", "the review-time benefit"),

    ...scoringGaps(contract, pairs),
  ].filter((slip) => typeof slip === "string");
}

/** What the contract must say before results like these can be decided on. `freeze` asks this too. */
export function scoringGaps(contract: Contract, { scored: { frame }, tallies }: Pairs): string[] {
  const benefits = declaredBenefits(contract).map(([name]) => name);
  const needsAcceptance = benefits.some((name) => name !== "frontier_gain") ||
    regressionLimit(contract) !== undefined;
  const hasUnpricedReview = numbersOf(frame, "review_minutes")?.some((minutes) => minutes > 0) &&
    !frame.columns.has("cost_review");
  return [
    benefits.includes("lower_accepted_task_cost") && hasUnpricedReview &&
    contract.scoring.review_rate === null &&
    "the results have review_minutes, and the contract no scoring.review_rate to price them",
    needsAcceptance && ARMS.some((arm) => !tallies[arm].isAcceptanceKnown) &&
    `${NEEDS_ACCEPTANCE}: set scoring.accept_at`,
  ].filter((gap) => typeof gap === "string");
}

/** More trials than planned would let someone repeat a case until its mean suits them. */
function beyondPlan(cases: CaseFacts, { pairs, places, plans }: Alignment): string[] {
  const { incumbent, candidate } = pairs.tallies;
  const { cases: caseOfVariant } = pairs.scored.layout;
  const repeats = incumbent.attempted.map((count, v) => Math.max(count, candidate.attempted[v]));
  const wordings = perCase(repeats.map(Math.sign), pairs.scored);
  const mostRepeats = new Int32Array(caseOfVariant.count);
  caseOfVariant.codes.forEach((c, v) => mostRepeats[c] = Math.max(mostRepeats[c], repeats[v]));
  const i = places.findIndex((c, i) =>
    wordings[c] > plans[i].variants || mostRepeats[c] > plans[i].trials
  );
  if (i < 0) return [];
  return [
    `case ${listOf([cases.id[i]])} has ${count(wordings[places[i]], "wording")} and up to ` +
    `${count(mostRepeats[places[i]], "trial")} of one, but task_banks plans ${plans[i].variants} ` +
    `and ${plans[i].trials}; a retry is a further attempt of its trial`,
  ];
}

function tooManyAttempts(most: number, { pairs: { scored: { frame } } }: Alignment): string[] {
  const attempts = labelsOf(frame, "attempt");
  const row = attempts?.codes.findIndex((code) => Number(attempts.values[code]) > most) ?? -1;
  return row < 0 ? [] : [
    `${frame.where(row)} is attempt ${attempts!.at(row)}, but retry.max_attempts allows ${most}`,
  ];
}

function absentReviews(
  cases: CaseFacts,
  { pairs, places }: Alignment,
  needReview: readonly boolean[],
): string[] {
  if (!needReview.includes(true)) return [];
  const { frame, layout } = pairs.scored;
  const reviews = labelsOf(frame, "human_review");
  const isReviewed = new Uint8Array(layout.cases.count);
  for (const row of rowsOf(pairs.scored, pairs.systems.candidate)) {
    if (reviews?.at(row)) isReviewed[layout.cases.codes[layout.variants.codes[row]]] = 1;
  }
  const absent = cases.id.filter((_, i) =>
    needReview[i] && pairs.candidate.scored[places[i]] > 0 && !isReviewed[places[i]]
  );
  if (absent.length === 0) return [];
  return [
    `the candidate has no human_review on ${count(absent.length, "case")} that must have one: ${
      listOf(absent, 5)
    }`,
  ];
}
