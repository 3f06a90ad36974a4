/** What a receipt claims and what it does not, worded from its figures. */

import { percent, series } from "../../core/format.ts";
import { claimedRows, decidingBenefits } from "../../gate/claim.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { GateResult } from "../../results/receipt.ts";
import { sum } from "../../stats/descriptive.ts";
import { amount, confidence, exactAmount, type Unit } from "../scores.ts";
import { sentences } from "../wording.ts";
import { isShownWorse, makesClaim } from "./lead_figures.ts";
import { benefitClaim, theCases } from "./rules.ts";

const MOST_NAMED = 5;

/** A sentence for what is claimed, one for what is not, and each caveat of the claim. */
export function claimSentences(decision: GateResult): string[] {
  const { verdict, outcome, settings, limitations, claim } = decision;
  const { candidate, incumbent } = settings;
  if (verdict === "invalid") return ["Nothing is claimed about either system."];
  if (verdict !== "pass" && outcome !== "limited_go") {
    return [`Not claimed: that ${candidate} can replace ${incumbent}, or that it saves anything.`];
  }
  const beyond = beyondClaim(decision);
  return sentences(
    `Claimed, with ${confidence(settings.alpha)}: ${claimed(decision)}`,
    beyond.length > 0 && `Not claimed: ${beyond.join("; ")}.`,
    ...limitations.filter((caveat) => claim.includes(caveat)),
  );
}

function claimed(decision: GateResult): string {
  const { settings, parity, composition } = decision;
  const byMargin = Map.groupBy(claimedRows(decision, parity), ({ margin }) => margin);
  const quality = [...byMargin].map(([margin, rows]) =>
    `at most ${exactAmount(margin, settings)} worse than ${settings.incumbent} on ${theCases(rows)}`
  );
  const isOnCore = parity.length === 1 && parity[0].name === "core";
  const it = decision.outcome === "limited_go" ? "There it" : "On the core cases it";
  const benefits = decidingBenefits(decision).filter(({ result }) => result === "shown").map((
    test,
  ) => `${isOnCore || test.name === "frontier_gain" ? "It" : it} ${benefitClaim(test, settings)}.`);
  const population = Object.entries(settings.population)
    .map(([key, values]) => `${key} ${values.join(", ")}`);
  return sentences(
    `${settings.candidate} is ${series(quality)}.`,
    ...benefits,
    composition && `That covers ${percent(composition.coveredShare)} of production traffic.`,
    population.length > 0 && `It is about ${population.join("; ")}.`,
  ).join(" ");
}

function beyondClaim(decision: GateResult): string[] {
  const { settings, parity, otherBanks, composition } = decision;
  const claimed = claimedRows(decision, parity);
  const others = [...parity.filter((row) => !claimed.includes(row)), ...otherBanks];
  const types = composition?.rows ?? [];
  const unlisted = composition ? 1 - sum(types.map((row) => row.trafficShare ?? 0)) : 0;
  const traffic = [
    ...types.filter(({ cases }) => cases === 0)
      .map(({ name, trafficShare }) => `${name} (${percent(trafficShare)})`),
    ...unlisted > 0.005 ? [`unlisted requests (${percent(unlisted)})`] : [],
  ];
  const hasSaving = decidingBenefits(decision)
    .some(({ name, result }) => name === "lower_accepted_task_cost" && result === "shown");
  return sentences(
    !makesClaim(decision) ? "that the change is worth making" : !hasSaving && "a lower cost",
    ...others.slice(0, MOST_NAMED).map((row) => {
      const isWider = parity.includes(row) && decision.outcome === "limited_go";
      return `${theCases([row])}${isWider ? " as a whole" : ""}, ${worstCase(row, settings)}`;
    }),
    others.length > MOST_NAMED && theCases(others.slice(MOST_NAMED)),
    traffic.length > 0 && `the traffic in ${series(traffic)}`,
    settings.excludedClaims.length > 0 && series(settings.excludedClaims, 20),
  );
}

function worstCase(row: TestedRow, unit: Unit): string {
  const { worstCaseBound, passesAtMargin } = row;
  if (worstCaseBound === null) return "where no loss is ruled out";
  if (isShownWorse(row, unit)) return `where it is worse, by up to ${amount(worstCaseBound, unit)}`;
  return passesAtMargin === 0
    ? "though it is no worse there"
    : `where it may be ${amount(worstCaseBound, unit)} worse`;
}
