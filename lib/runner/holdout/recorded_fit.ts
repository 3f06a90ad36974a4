import { listOf } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Contract, scoreOptions, systemNames } from "../../gate/contract/contract.ts";
import { caseGroups } from "../../gate/contract/parity_rows.ts";
import { type CaseFacts, cleanFacts } from "../../gate/evidence/evidence.ts";
import { align, gatherEvidence } from "../../gate/evidence/gather_evidence.ts";
import type { RuleInput } from "../../gate/rules/rule.ts";
import { adverseMeasured } from "../../gate/rules/validity/adverse_measured.ts";
import { exclusions } from "../../gate/rules/validity/exclusions.ts";
import { frozenModels } from "../../gate/rules/validity/frozen_models.ts";
import { scoreTrials } from "../../trials/scoring/scored.ts";
import { trialsFrom } from "../../trials/trials_from.ts";
import type { PricedAttempt } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Unit } from "../run/trial.ts";

/** A trial of the holdout and, if its system is recorded and has one, its answer. */
interface Planned extends Unit {
  answer?: PricedAttempt;
}

/**
 * Why recorded answers cannot stand on this holdout. The gate's own rules judge the best run that
 * they allow, in which every other trial is answered and passes. No answer is graded.
 */
export async function recordedFaults(
  contract: Contract,
  { holdout, units, needsCost }: { holdout: CaseFacts; units: readonly Unit[]; needsCost: boolean },
): Promise<string[]> {
  if (!units.some(isRecorded)) return [];
  const planned: Planned[] = [];
  for (const unit of units) {
    // Replaying makes no call, so it needs no caller.
    const attempts = isRecorded(unit)
      ? await unit.system.answer({} as Caller, unit.item, unit.trial)
      : [];
    planned.push({ ...unit, answer: attempts.find(({ failure }) => !failure) });
  }
  const trials = trialsFrom(planned.map(bestRow));
  const scored = scoreTrials(trials, { ...scoreOptions(contract), range: [0, 1] });
  const aligned = align(contract, holdout, { scored, systems: systemNames(contract) });
  const input: RuleInput = {
    contract,
    evidence: gatherEvidence(contract, holdout, aligned),
    facts: cleanFacts("", null),
    groups: caseGroups(contract, holdout),
  };
  const broken = [exclusions(input), adverseMeasured(input)].filter(({ result }) =>
    result === "fail"
  );
  const models = frozenModels(input);
  const bySystem = [...Map.groupBy(planned.filter(isRecorded), ({ system }) => system.name)];
  const gaps = bySystem.flatMap(([name, own]) => gapsInWords(name, own));
  return [
    ...broken.length > 0 && gaps.length > 0
      ? [[...gaps, ...broken.map(({ summary }) => summary)].join(" ")]
      : [],
    ...models.result === "fail"
      ? [`among the holdout's recorded answers: ${models.summary} ${models.next}`]
      : [],
    ...bySystem.flatMap(([name, own]) => {
      const unpriced = own.filter(({ answer }) => answer?.cost === null);
      return !needsCost || unpriced.length === 0 ? [] : [
        `the contract claims a lower cost, and ${name} has no recorded cost for ` +
        `${casesIn(unpriced)}: fill in cost_usd, or give it a price or cost_per_call`,
      ];
    }),
  ];
}

function isRecorded({ system }: Unit): boolean {
  return system.spec.recorded !== undefined;
}

function bestRow(trial: Planned): object {
  const isLost = isRecorded(trial) && !trial.answer;
  return {
    case_id: trial.item.id,
    variant: trial.item.variant,
    system: trial.system.name,
    trial: trial.trial,
    status: isLost ? "provider_error" : "ok",
    score: isLost ? null : 1,
    adverse_found: isLost ? null : true,
    model_used: trial.answer?.reply?.model ?? null,
  };
}

function gapsInWords(name: string, own: readonly Planned[]): string[] {
  const lost = own.filter(({ answer }) => !answer);
  const unanswered = lost.filter(({ trial }) => trial === 1);
  const ids = new Set(unanswered.map(({ item }) => item.id));
  const short = lost.filter(({ item }) => !ids.has(item.id));
  return [
    unanswered.length > 0 &&
    `${name} has no recorded answer to ${casesIn(unanswered)}: record them, or take them out.`,
    short.length > 0 &&
    `${name} has fewer recorded trials than are planned of ${casesIn(short)}: plan fewer.`,
  ].filter((gap) => gap !== false);
}

function casesIn(units: readonly Unit[]): string {
  const ids = [...new Set(units.map(({ item }) => item.id))].sort();
  return `${count(ids.length, "holdout case")} (${listOf(ids, 3)})`;
}
