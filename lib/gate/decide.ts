import type { SpendRatio } from "../analysis/cost/spend_ratio.ts";
import { claimCaveats, receiptLimitations, wordClaim } from "./claim.ts";
import { type Composition, trafficComposition } from "./composition.ts";
import type { Contract } from "./contract/contract.ts";
import { applyRules, type Ruling } from "./rules/apply_rules.ts";
import type { Evidence, Facts } from "./evidence/evidence.ts";
import type { TestedRow } from "./evidence/measure.ts";
import { caseGroups } from "./contract/parity_rows.ts";

/** A ruling, with its figures and its claim. */
export interface Decision extends Ruling {
  /** Empty when the scores are withheld. */
  parity: TestedRow[];
  /** The banks that are not themselves parity rows. */
  otherBanks: TestedRow[];
  /** Per accepted task, on core. */
  cost: SpendRatio | null;
  /** The holdout's request types against production's; `null` if the contract lists none. */
  composition: Composition | null;
  /** What the evidence supports, in words. */
  claim: string;
  /** What a reader must not take it for. */
  limitations: string[];
  /** The last day on which the receipt holds. */
  expires: string;
  /** The changes after which it no longer holds. */
  rerunTriggers: string[];
}

/**
 * The version of the rules. Raise it with any change that can alter a decision or the words of its
 * claim; the golden receipts in the tests fail until that is done.
 */
export const METHOD = 2;

const DAY_MS = 86_400_000;

/**
 * The gate, as one pure function. `gate` stores its three arguments in the receipt, `verify`
 * replays them, and `rehearse` simulates the evidence.
 *
 * ```ts
 * import { decide, freeze, gate, initStudy, readReceipt, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * await freeze(study);
 * const { receipt } = await gate(study, `${study}/holdout.csv`);
 * if (!receipt) throw new Error("The gate needs another stage.");
 * const { preregistration, evidence, facts } = await readReceipt(receipt);
 * console.log(decide(preregistration.contract, evidence, facts).outcome);
 * ```
 */
export function decide(contract: Contract, evidence: Evidence, facts: Facts): Decision {
  const { measures, ...ruling } = applyRules(contract, evidence, facts);
  if (ruling.outcome === "continue") return undecided(contract, facts);
  const { core } = caseGroups(contract, evidence.cases);
  const parity = measures?.rows ?? [];
  const found = {
    parity,
    otherBanks: measures?.banks.filter((bank) => bank.name !== "core" && !parity.includes(bank)) ??
      [],
    composition: trafficComposition(contract, evidence.cases, {
      segmentOnly: ruling.outcome === "limited_go",
    }),
  };
  const caveats = claimCaveats(contract, evidence, facts);

  return {
    ...ruling,
    ...found,
    cost: evidence.scores?.candidate.cost ? measures!.ratio("cost", core, measures!.level) : null,
    claim: wordClaim(contract, ruling, found, caveats),
    limitations: [...receiptLimitations(contract, evidence, facts), ...caveats],
    expires: lastValidDay(contract, facts),
    rerunTriggers: [
      "a change to either system's model, prompt, harness or files",
      "a change to any frozen file",
      ...contract.result.rerun_triggers,
    ],
  };
}

/** Nothing of the scores shows until the gate has decided. */
function undecided(contract: Contract, facts: Facts): Decision {
  return {
    verdict: "fail",
    outcome: "continue",
    decidedBy: "futility",
    rules: [],
    parity: [],
    otherBanks: [],
    cost: null,
    composition: null,
    claim: "The gate needs its next stage, so nothing is claimed yet.",
    limitations: [],
    expires: lastValidDay(contract, facts),
    rerunTriggers: [],
  };
}

/** The last day on which a receipt holds. */
export function lastValidDay({ result }: Contract, { date }: Pick<Facts, "date">): string {
  return result.expires_on ??
    new Date(Date.parse(date) + result.expires_after_days * DAY_MS).toISOString().slice(0, 10);
}

/**
 * The run is invalid only because trials were lost, and nothing in it counts against the candidate.
 */
export function allowsRepeat({ verdict, rules }: Ruling, facts: Facts): boolean {
  const isForGaps = ({ name, figures }: Ruling["rules"][number]): boolean =>
    name === "exclusions" || figures.onlyForGaps === true;
  const counts = ({ stage, name }: Ruling["rules"][number]): boolean =>
    stage === "validity" || name === "blocking_events" || name === "adverse_misses";
  const failures = rules.filter((rule) => rule.result === "fail" && counts(rule));
  return verdict === "invalid" && !facts.isRepeat && failures.every(isForGaps);
}

/**
 * Whether an invalid run must keep its scores to itself, so that it gives no look at the holdout.
 */
export function withholdsScores(ruling: Ruling, facts: Facts): boolean {
  return allowsRepeat(ruling, facts) || ["holdout_unused", "exclusions"].includes(ruling.decidedBy);
}
