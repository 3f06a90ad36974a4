import { checked } from "../../lib/core/checked.ts";
import type { Random } from "../../lib/core/random.ts";
import type { Contract } from "../../lib/gate/contract/contract.ts";
import { requireComplete } from "../../lib/gate/contract/require_complete.ts";
import { CONTRACT_SCHEMA } from "../../lib/gate/contract/schema.ts";
import { decide } from "../../lib/gate/decide.ts";
import { caseRowsIn, readCaseFacts } from "../../lib/gate/evidence/case_facts.ts";
import { cleanFacts } from "../../lib/gate/evidence/evidence.ts";
import { align, gatherEvidence } from "../../lib/gate/evidence/gather_evidence.ts";
import {
  around,
  type Stratum,
  type SyntheticSpec,
  syntheticStudy,
} from "../../lib/gate/rehearse/synthetic_study.ts";
import { casesFrom, trialsFrom } from "../../lib/mod.ts";
import { toCaseFrame } from "../../lib/trials/check/case_frame.ts";
import { scoreTrials } from "../../lib/trials/scoring/scored.ts";
import type { CostShape } from "./cost_coverage.ts";

const SYSTEMS = { incumbent: "incumbent", candidate: "candidate" };
const RATE = 0.94;

/** A complete contract with these terms. */
export function contractWith(terms: object): Contract {
  const named = {
    eval_id: "calibration",
    decision: "Replace the incumbent",
    systems: { incumbent: { model: "a" }, candidate: { model: "b" } },
    evidence_custody: { cases: "none", holdout_custodian: "none" },
  };
  return requireComplete(
    checked({ ...named, ...terms }, CONTRACT_SCHEMA, () => "the contract"),
    "the contract",
  );
}

const CONTRACT = contractWith({
  task_banks: { core: { trials_each: 3 } },
  parity_gate: { margin: 0.05, sd: 0.2, incumbent_floor: 0.85 },
  benefit_gate: { require_one_of: ["lower_accepted_task_cost"], minimum_meaningful_delta: 0.2 },
});

/** A truth to put through the gate. Only the first deserves promotion. */
export interface Truth extends Partial<Pick<SyntheticSpec, "familySizes">> {
  strata: Stratum[];
  /** The candidate's cost over the incumbent's. Default: half. */
  price?: number;
  /** The share of the candidate's failures that show as timeouts. */
  hidden?: number;
  /** How the candidate's cases run away in cost. Its mean stays at `price`. */
  runaways?: CostShape;
}

function row(loss: number, columns: Stratum["columns"] = {}): Stratum {
  return { columns, development: 0, holdout: 250, incumbent: RATE, candidate: RATE - loss };
}

export const TRUTHS: Record<string, Truth> = {
  "equal, at half the cost": { strata: [row(0)] },
  "a margin worse": { strata: [row(0.05)] },
  "a margin worse, in families of 1 to 8": { strata: [row(0.05)], familySizes: [1, 2, 4, 8] },
  "a margin worse, with a tenth of its failures as timeouts": { strata: [row(0.05)], hidden: 0.1 },
  "better on answer, a margin worse on abstain": {
    strata: [row(-0.03, { condition: "answer" }), row(0.05, { condition: "abstain" })],
  },
  "equal, saving exactly the 20% that must be exceeded": { strata: [row(0)], price: 0.8 },
  "the same, with 3% of its cases running away 15×": {
    strata: [row(0)],
    price: 0.8,
    runaways: { chance: 0.03, times: 15 },
  },
  "the same, with 0.5% running away 20×": {
    strata: [row(0)],
    price: 0.8,
    runaways: { chance: 0.005, times: 20 },
  },
};

/** How often the whole gate promotes: from trial rows, through every rule, to the outcome. */
export function promotionRate(name: string, runs: number): number {
  const {
    price = 0.5,
    hidden = 0,
    runaways: { chance, times } = { chance: 0, times: 1 },
    ...design
  } = TRUTHS[name];
  let trials = 0;
  let factor = 1;
  // A case's three trials come together, and run away together.
  const candidatePrice = (random: Random): number => {
    if (chance > 0 && trials++ % 3 === 0) factor = random() < chance ? times : 1;
    return price * factor / (1 + (times - 1) * chance);
  };
  const detail: SyntheticSpec["detail"] = ({ arm, passed, random }) => ({
    cost_usd: around(arm === "candidate" ? candidatePrice(random) : 1, random),
    ...arm === "candidate" && !passed && random() < hidden && { score: null, status: "timeout" },
  });
  let promotions = 0;
  for (let run = 0; run < runs; run++) {
    const study = syntheticStudy({
      seed: `${name} ${run}`,
      systems: SYSTEMS,
      variants: 1,
      trials: 3,
      detail,
      ...design,
    });
    const cases = casesFrom(study.cases);
    const holdout = readCaseFacts(toCaseFrame(cases), caseRowsIn(toCaseFrame(cases), "holdout"));
    const scored = scoreTrials(trialsFrom(study.holdout, { cases }), {}, "holdout");
    const evidence = gatherEvidence(
      CONTRACT,
      holdout,
      align(CONTRACT, holdout, { scored, systems: SYSTEMS }),
    );
    if (decide(CONTRACT, evidence, cleanFacts("2027-01-01", null)).outcome === "promote") {
      promotions++;
    }
  }
  return promotions / runs;
}
