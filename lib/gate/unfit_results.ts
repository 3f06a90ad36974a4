import { listOf, ParityError } from "../core/error.ts";
import { count, integer } from "../core/format.ts";
import { placesAmong } from "../table/codes.ts";
import type { Label } from "../table/columns.ts";
import { labelColumn, numberColumn } from "../table/frame.ts";
import type { CaseFrame } from "../trials/check/case_frame.ts";
import type { TrialFrame } from "../trials/check/trial_frame.ts";
import { ARMS } from "../trials/pairing/arms.ts";
import type { Pairs } from "../trials/pairing/pairs.ts";
import { NEEDS_ACCEPTANCE } from "../trials/scoring/outcomes.ts";
import { systemRows } from "../trials/scoring/scored.ts";
import { perCase } from "../trials/scoring/tally.ts";
import {
  type Contract,
  declaredBenefits,
  eventGates,
  regressionLimit,
} from "./contract/contract.ts";
import type { Benefit } from "./contract/draft_contract.ts";
import { caseGroups } from "./contract/parity_rows.ts";
import type { CaseFacts, Evidence } from "./evidence/evidence.ts";
import type { Alignment } from "./evidence/gather_evidence.ts";
import { frozenModels } from "./rules/validity/frozen_models.ts";

/** The refusal for faults. They show without reading a score, so they do not cost the holdout. */
export function unopenedError(faults: readonly string[]): ParityError {
  return new ParityError(
    "unfit_results",
    ["The holdout was not opened. Correct this, and run the gate again:", ...faults].join("\n  - "),
  );
}

/**
 * Refuses results that lack a column or review that the contract needs, or that exceed its plan.
 */
export function refuseUnfitResults(
  contract: Contract,
  cases: CaseFacts,
  aligned: Alignment,
  options: { needReview: readonly boolean[]; isRepeat: boolean; evidence: Evidence },
): void {
  const models = frozenModels({ contract, evidence: options.evidence });
  const faults = [
    ...unfitScores(cases, aligned.pairs),
    ...models.result === "fail" ? [`${models.summary} ${models.next}`] : [],
    ...absentColumns(contract, cases, aligned),
    ...beyondPlan(cases, aligned),
    ...tooManyAttempts(contract.retry.max_attempts * (options.isRepeat ? 2 : 1), aligned),
    ...absentReviews(cases, aligned, options.needReview),
  ];
  if (faults.length > 0) throw unopenedError(faults);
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
  const rows = systemRows(scored, systems.candidate);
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
  ].filter((fault) => typeof fault === "string");
}

/**
 * What the contract must say before results like these can be decided on. `freeze` asks this too.
 */
export function scoringGaps(contract: Contract, { scored: { frame }, tallies }: Pairs): string[] {
  const benefits = declaredBenefits(contract).map(([name]) => name);
  const needsAcceptance = benefits.some((name) => name !== "frontier_gain") ||
    regressionLimit(contract) !== undefined;
  const hasUnpricedReview = numberColumn(frame, "review_minutes")?.some((minutes) => minutes > 0) &&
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
  const attempts = labelColumn(frame, "attempt");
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
  const reviews = labelColumn(frame, "human_review");
  const isReviewed = new Uint8Array(layout.cases.count);
  for (const row of systemRows(pairs.scored, pairs.systems.candidate)) {
    if (reviews?.at(row)) isReviewed[layout.cases.codes[layout.variants.codes[row]]] = 1;
  }
  const absent = cases.id.filter((_, i) =>
    needReview[i] && pairs.candidate.scored[places[i]] > 0 && !isReviewed[places[i]]
  );
  if (absent.length === 0) return [];
  return [
    `the candidate has no human_review on ${count(absent.length, "case")} that must have ` +
    `one: ${listOf(absent, 5)}. People can give them with parity review`,
  ];
}

/**
 * Where trials say something about a case that the cases file does not. Only that file is frozen,
 * so only it sorts cases into rows and families: passing over the trials' word would blend banks,
 * count near-duplicates as independent, or skip adverse cases.
 */
export function undeclaredFacts(
  contract: Contract,
  trials: TrialFrame,
  cases: CaseFrame,
): string[] {
  const codes = placesAmong(trials.cases.values, cases.cases.values);
  const changesNothing: Record<string, (value: Label, id: Label) => boolean> = {
    family: (value, id) => value === id,
    bank: (value) => value === "core",
    adverse: (value) => value === false,
    condition: () => false,
    request_type: () => Object.keys(contract.request_types).length === 0,
  };
  return Object.entries(changesNothing).flatMap(([name, isHarmless]) => {
    const told = trials.caseColumns.get(name);
    const frozen = labelColumn(cases, name);
    const code = told?.codes.findIndex((value, code) =>
      value !== 0 && !frozen?.codes[cases.rowOfCase[codes[code]]] &&
      !isHarmless(told.at(code), trials.cases.values[code])
    ) ?? -1;
    return code < 0 ? [] : [
      `the results give case ${listOf([trials.cases.values[code]])} the ${name} ` +
      `${listOf([told!.at(code)])}, but the cases file gives it none: put ${name} in the ` +
      "cases file, which is what gets frozen",
    ];
  });
}

/** After the freeze, a row may lose this share of its cases, or else one. */
const MOST_LOST = 0.1;

/**
 * The parity rows, banks and adverse cases that quarantine or exposure has cut too far since the
 * freeze.
 */
export function attritionFaults(contract: Contract, frozen: CaseFacts, now: CaseFacts): string[] {
  const sizesOf = (cases: CaseFacts): Map<string, number> => {
    const { rows, banks } = caseGroups(contract, cases);
    const groups = [...banks, ...rows.map(({ group }) => group)];
    return new Map(groups.map(({ name, cases }) => [name, cases.length])).set(
      "adverse",
      cases.adverse.filter(Boolean).length,
    );
  };
  const left = sizesOf(now);
  return [...sizesOf(frozen)].flatMap(([name, size]) => {
    const lost = size - (left.get(name) ?? 0);
    return lost <= Math.max(1, MOST_LOST * size) ? [] : [
      `${integer(lost)} of the ${integer(size)} ${name} cases have left since the freeze, ` +
      "and past a tenth it is another holdout: mend the cases file, and freeze that",
    ];
  });
}
