import { count, integer, percent, plain, series } from "../core/format.ts";
import { sum } from "../stats/descriptive.ts";
import { ARMS } from "../trials/pairing/arms.ts";
import type { Composition } from "./composition.ts";
import { type Contract, stageCount, systemNames } from "./contract/contract.ts";
import type { Evidence, Facts } from "./evidence/evidence.ts";
import type { TestedRow } from "./evidence/measure.ts";
import type { Ruling } from "./rules/apply_rules.ts";
import { type BenefitTest, benefitText } from "./rules/promotion/benefit.ts";
import { uncheckedModels } from "./rules/validity/frozen_models.ts";
import { isEarly, promotionLevel } from "./stages/schedule.ts";

/**
 * What the evidence supports and no more: the parity rows, the traffic, and what is not ruled out.
 */
export function wordClaim(
  contract: Contract,
  ruling: Ruling,
  found: { parity: TestedRow[]; otherBanks: TestedRow[]; composition: Composition | null },
  caveats: readonly string[],
): string {
  if (ruling.verdict === "invalid") {
    return "The evidence is invalid, so nothing is claimed about either system.";
  }
  const { incumbent, candidate } = systemNames(contract);
  const pair = `${candidate} (${contract.systems.candidate.model})`;
  const against = `${incumbent} (${contract.systems.incumbent.model})`;
  const isLimited = ruling.outcome === "limited_go";
  const named = (rows: TestedRow[]): string =>
    series(rows.map((row) => `${row.name} (margin ${plain(row.margin)})`), 12);
  const isClaimed = ruling.verdict === "pass" || isLimited;
  const claimed = claimedRows(ruling, found.parity);

  const open = [
    ...isLimited ? found.parity.filter((row) => !row.isSegment) : [],
    ...found.otherBanks,
  ];
  const population = Object.entries(contract.population).map(([key, values]) =>
    `${key} ${values.join(", ")}`
  );
  return [
    isClaimed
      ? `On this holdout, ${pair} is no more than the margin worse than ${against} on ` +
        `${named(claimed)}${isLimited ? " only" : ""}, with ` +
        `${plain(100 * (1 - contract.parity_gate.alpha))}% confidence.`
      : `This holdout does not show that ${pair} can replace ${against} on ${named(found.parity)}.`,
    ...isClaimed
      ? decidingBenefits(ruling).filter((test) => test.result === "shown")
        .map((test) => benefitText(test, true))
      : [],
    ...isClaimed ? caveats : [],
    ...open.slice(0, 20).map(notRuledOut),
    isClaimed && found.composition && trafficText(found.composition),
    isClaimed && population.length > 0 && `The claim is about ${population.join("; ")}.`,
    contract.excluded_claims.length > 0 &&
    `Nothing is claimed about ${series(contract.excluded_claims, 20)}.`,
  ].filter(Boolean).join(" ");
}

/** The parity rows that an outcome speaks for: under a limited go, the segment alone. */
export function claimedRows({ outcome }: Ruling, parity: readonly TestedRow[]): TestedRow[] {
  return parity.filter((row) => row.isSegment || outcome !== "limited_go");
}

/** The declared benefits, as tested on the cases that an outcome speaks for. */
export function decidingBenefits({ outcome, rules }: Ruling): BenefitTest[] {
  const rule = outcome === "limited_go" ? "segment" : "benefit";
  return (rules.find(({ name }) => name === rule)!.figures.benefits ?? []) as BenefitTest[];
}

function notRuledOut({ name, worstCaseBound, passesAtMargin }: TestedRow): string {
  if (worstCaseBound === null) return `On ${name}, no loss is ruled out.`;
  return passesAtMargin === 0
    ? `On ${name}, a loss is ruled out (bound ${plain(worstCaseBound, 3)}).`
    : `On ${name}, a difference as bad as ${plain(worstCaseBound, 3)} is not ruled out.`;
}

function trafficText({ rows, coveredShare }: Composition): string {
  const unlisted = 1 - sum(rows.map((row) => row.trafficShare ?? 0));
  const excluded = [
    ...rows.filter((row) => row.cases === 0).map((row) =>
      `${row.name} (${percent(row.trafficShare)})`
    ),
    ...unlisted > 0.005 ? [`unlisted requests (${percent(unlisted)})`] : [],
  ];
  return `The claim covers ${percent(coveredShare)} of production traffic` +
    (excluded.length > 0 ? `, and excludes ${series(excluded, 12)}.` : ".");
}

/** What changes the meaning of this claim, and so is part of it. */
export function claimCaveats(
  contract: Contract,
  evidence: Evidence,
  facts: Facts,
): string[] {
  const { otherModels, counts, scores } = evidence;
  const late = facts.quarantined.filter((entry) => entry.afterFreeze).length;
  return [
    ...ARMS.flatMap((arm) =>
      otherModels?.[arm]?.map(({ model, trials }) =>
        `${integer(trials)} of the ${arm}'s ${count(sum(counts[arm].scored), "trial")} ` +
        `came from ${model}, not the frozen ${contract.systems[arm].model}.`
      ) ?? []
    ),
    ...uncheckedModels(evidence),
    stageText(contract, evidence, facts),
    facts.triedBefore !== undefined &&
    `${count(facts.triedBefore, "other candidate was", "other candidates were")} tried first, on ` +
      "earlier stages of this holdout. The more that are tried, the likelier that one passes by luck.",
    labelText(contract, evidence, facts),
    late > 0 &&
    `${count(late, "case")} left the holdout by quarantine after the freeze, for the ` +
      "reasons listed.",
    scores?.candidate.cost?.every((cost) => cost === 0) &&
    "The candidate's cost is recorded as 0 in every trial, and was taken as given.",
  ].filter((text) => typeof text === "string");
}

function stageText(contract: Contract, { cases }: Evidence, facts: Facts): string | undefined {
  if (!facts.stage) return undefined;
  const level = `a one-sided level of ${plain(promotionLevel(contract, facts), 3)}`;
  return `It was decided at stage ${facts.stage.number} of ${stageCount(contract)}, on ` +
    `${integer(cases.id.length)} of ${count(facts.stage.cases, "case")}, at ${level}, which ` +
    "keeps the confidence over all stages." +
    (isEarly(contract, facts)
      ? " An estimate at an early stop flatters whichever side it favours: go by the bounds."
      : "");
}

function labelText(
  contract: Contract,
  { scores }: Evidence,
  { review }: Facts,
): string | undefined {
  if (!review) return undefined;
  const who = `${count(review.reviewers, "reviewer")}, blind to which system gave an answer`;
  const agreement = review.agreement
    ? ` Two of them agreed on ${integer(review.agreement.agreed)} of ` +
      `${count(review.agreement.items, "label")}.`
    : " No label has a second opinion.";
  if (!contract.scoring.source) return `The mandatory reviews are by ${who}.${agreement}`;
  if (!scores?.labels) return undefined;

  const { identical, imputed, panel } = scores.labels;
  const asked = contract.graders.human_review.question === "preference" ? "preferences" : "labels";
  return (panel
    ? `The scores are a panel's verdicts, corrected on ${
      count(sum(panel.drawn.map(Number)), "random case")
    } by the ${asked} of ${who}.`
    : `The scores are the ${asked} of ${who}.`) +
    `${agreement} On ${
      count(sum(identical.map(Number)), "case")
    } both systems gave the same answer.` +
    (imputed.includes(true)
      ? " How much of each system's work is accepted is estimated from a sample."
      : "");
}

/** What a reader of the receipt must not take it for. */
export function receiptLimitations(contract: Contract, evidence: Evidence, facts: Facts): string[] {
  const { enabled, candidate_labels_hidden } = contract.graders.blind_adjudication;
  return [
    (enabled || candidate_labels_hidden) && !facts.review &&
    "The contract declares blind adjudication, but no label came from parity review, so nothing " +
      "shows that it took place.",
    Boolean(facts.review?.appeals) &&
    `Reviewers appealed ${
      count(facts.review!.appeals, "time")
    } that an answer key or rubric is wrong.`,
    facts.lowPower &&
    "The study was frozen under accept_low_power: even an equal candidate was unlikely to " +
      "pass, and shadow was the likely outcome.",
    !evidence.otherModels &&
    "The trials have no model_used column, so nothing shows which model answered.",
    facts.nearDuplicates > 0 &&
    `${integer(facts.nearDuplicates)} holdout inputs are much like those of cases in ` +
      "another partition.",
    ...facts.warnings ?? [],
    "The claim holds for cases like these, scored this way, and not for later or " +
    "different traffic.",
    "No event in a sample does not prove that none can occur.",
    "The trials are as the team reported them: the kit cannot see how they were produced.",
    "This certifies nothing for medical, legal, financial, employment or other regulated use.",
  ].filter((text) => typeof text === "string");
}
