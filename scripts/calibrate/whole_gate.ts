import { checked } from "../../lib/core/checked.ts";
import { caseFactsOf, caseRowsIn } from "../../lib/gate/case_facts.ts";
import { CONTRACT_SCHEMA } from "../../lib/gate/contract_schema.ts";
import { decide } from "../../lib/gate/decide.ts";
import { cleanFacts } from "../../lib/gate/evidence.ts";
import { align, gatherEvidence } from "../../lib/gate/gather_evidence.ts";
import { requireComplete } from "../../lib/gate/require_complete.ts";
import {
  around,
  type Stratum,
  type SyntheticSpec,
  syntheticStudy,
} from "../../lib/gate/synthetic_study.ts";
import { casesFrom, trialsFrom } from "../../lib/mod.ts";
import { caseFrameOf } from "../../lib/trials/case_frame.ts";
import { pairArms } from "../../lib/trials/pairs.ts";
import { scoreTrials } from "../../lib/trials/scored.ts";

const SYSTEMS = { incumbent: "incumbent", candidate: "candidate" };
const RATE = 0.94;

const CONTRACT = requireComplete(
  checked(
    {
      eval_id: "calibration",
      decision: "Replace the incumbent",
      systems: { incumbent: { model: "a" }, candidate: { model: "b" } },
      evidence_custody: { cases: "none", holdout_custodian: "none" },
      task_banks: { core: { trials_each: 3 } },
      parity_gate: { margin: 0.05, sd: 0.2, incumbent_floor: 0.85 },
      benefit_gate: { require_one_of: ["lower_accepted_task_cost"], minimum_meaningful_delta: 0.2 },
    },
    CONTRACT_SCHEMA,
    () => "the contract",
  ),
  "the contract",
);

/** A truth to put through the gate. Only the first deserves promotion. */
export interface Truth extends Partial<Pick<SyntheticSpec, "familySizes">> {
  strata: Stratum[];
  /** The candidate's cost over the incumbent's. Default: half. */
  price?: number;
  /** The share of the candidate's failures that show as timeouts. */
  hidden?: number;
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
};

/** How often the whole gate promotes: from trial rows, through every rule, to the outcome. */
export function promotionRate(name: string, runs: number): number {
  const { price = 0.5, hidden = 0, ...design } = TRUTHS[name];
  const detail: SyntheticSpec["detail"] = ({ arm, passed, random }) => ({
    cost_usd: around(arm === "candidate" ? price : 1, random),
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
    const holdout = caseFactsOf(caseFrameOf(cases), caseRowsIn(caseFrameOf(cases), "holdout"));
    const pairs = pairArms(
      scoreTrials(trialsFrom(study.holdout, { cases }), {}, "holdout"),
      SYSTEMS,
    );
    const evidence = gatherEvidence(CONTRACT, holdout, align(CONTRACT, holdout, pairs));
    if (decide(CONTRACT, evidence, cleanFacts("2027-01-01", null)).outcome === "promote") {
      promotions++;
    }
  }
  return promotions / runs;
}
