import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { largest } from "../../stats/descriptive.ts";
import { combine, firstItems } from "../../table/codes.ts";
import { pickRows } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { hasAnswers, identicalCases } from "../../trials/answers.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { type ByArm, byArm, requireArms } from "../../trials/pairing/arms.ts";
import { pairArms } from "../../trials/pairing/pairs.ts";
import { type Scored, scoreTrials } from "../../trials/scoring/scored.ts";
import { type Contract, planFor, scoreOptions, systemNames } from "../contract/contract.ts";
import type { DraftContract } from "../contract/draft_contract.ts";
import { readCaseFacts } from "./case_facts.ts";
import { type Evidence, withNaN } from "./evidence.ts";
import { align, type Alignment, gatherEvidence } from "./gather_evidence.ts";
import { incumbentLevels } from "./label_evidence.ts";

/** Development results, reduced as the gate will reduce the holdout's. */
export interface Development extends Alignment {
  evidence: Evidence;
  /** Other systems stand in for the frozen ones. */
  isProxy: boolean;
  /**
   * The dollars of the frozen candidate's costliest trial, which a ceiling on its cost must cover.
   */
  costliest: number | null;
  /** Per case: both systems gave the same answers; `null` if the results have no answers. */
  identical: boolean[] | null;
}

/** Reads development trials under the contract, on the cases that pair. */
export function reduceDevelopment(contract: Contract, trials: Table): Development {
  const scored = scoreTrials(withinPlan(contract, trials), scoreOptions(contract), "development");
  if (scored.leftOut.holdoutRows > 0) {
    throw new ParityError(
      "unfit_design",
      `The development results hold ${count(scored.leftOut.holdoutRows, "row")} of ` +
        "holdout cases, and a holdout is run only after the freeze. If someone has seen " +
        "those results, move the cases to development; if not, take the rows out of the " +
        "file.",
    );
  }
  const systems = developmentArms(contract, scored);
  const pairs = pairArms(scored, systems);
  const rowOfId = firstItems(scored.frame.cases);
  const paired = pairs.groups.flatMap((group) => [...group.cases]).filter((c) =>
    !Number.isNaN(pairs.difference[c])
  );
  if (paired.length === 0) {
    throw new ParityError(
      "unfit_results",
      "No development case was scored for both systems." +
        (contract.scoring.source
          ? " Have people label them with parity review, on this study."
          : ""),
    );
  }
  const cases = readCaseFacts(
    scored.frame,
    Int32Array.from(paired, (c) => rowOfId[scored.layout.ids[c]]),
  );
  const aligned = align(contract, cases, pairs);
  const evidence = gatherEvidence(contract, cases, aligned);
  const { source } = contract.scoring;
  evidence.scores!.incumbentAlone = incumbentLevels(
    evidence.scores!,
    contract.graders.human_review.question,
  );
  const isIdentical = source && hasAnswers(scored.frame) ? identicalCases(pairs) : null;
  const frozen = systemNames(contract);
  const costs = evidence.scores!.costliestTrial ?? evidence.scores!.candidate.cost;
  return {
    ...aligned,
    evidence,
    identical: isIdentical && Array.from(aligned.places, (c) => isIdentical[c] === 1),
    isProxy: systems.incumbent !== frozen.incumbent || systems.candidate !== frozen.candidate,
    costliest: costs && systems.candidate === frozen.candidate ? largest(withNaN(costs)) : null,
  };
}

/** Which systems of the development results stand for the contract's two. */
export function developmentArms(contract: DraftContract, scored: Scored): ByArm<string> {
  const frozen = systemNames(contract);
  const declared = contract.parity_gate.development_systems;
  const isPresent = (name: string): boolean =>
    scored.systems.some((system) => system.toLowerCase() === name.toLowerCase());
  try {
    return requireArms(scored, byArm((arm) => declared[arm] ?? [frozen[arm]].find(isPresent)));
  } catch (cause) {
    throw new ParityError(
      "ambiguous_input",
      `The development results need two clear systems, and have: ${listOf(scored.systems)}. Name ` +
        "them under systems or, if they only stand in, under parity_gate.development_systems.",
      { cause },
    );
  }
}

/**
 * Drops wordings and repeats beyond the plan, which would make the holdout look quieter than it
 * will be.
 */
function withinPlan(contract: Contract, trials: Table): Table {
  const frame = toTrialFrame(trials);
  const banks = frame.caseColumns.get("bank");
  const plans = (banks?.values ?? ["core"]).map((bank) => planFor(contract, `${bank}`));
  const cells = combine(frame.variants, frame.systems);
  const wordings = new Int32Array(frame.cases.count);
  const repeats = new Int32Array(cells.count);
  const placeOfWording = new Int32Array(frame.variants.count);
  const isKept = new Uint8Array(frame.length);
  for (let row = 0; row < frame.length; row++) {
    if (frame.lastAttempt[row] !== row) continue;
    const c = frame.cases.codes[row];
    const plan = plans[banks?.codes[c] ?? 0];
    const place = placeOfWording[frame.variants.codes[row]] ||= ++wordings[c];
    isKept[row] = Number(place <= plan.variants && ++repeats[cells.codes[row]] <= plan.trials);
  }
  const rows = frame.lastAttempt.map((last, row) => isKept[last] ? row : -1).filter((row) =>
    row >= 0
  );
  return rows.length === frame.length ? trials : toTrialTable(pickRows(frame, rows), frame.facts);
}
