import { USUAL_STAGES } from "../../analysis/size/effort.ts";
import { yamlValue } from "../../io/yaml.ts";
import type { ReviewQuestion } from "../../judges/labels/labels.ts";
import type { ByArm } from "../../trials/pairing/arms.ts";
import type { Scale } from "../../trials/scoring/scale.ts";

/** What a new contract starts with. `null` is left blank, for `freeze` to ask for. */
export interface ContractValues extends Scale {
  evalId: string;
  systems: ByArm<{ name: string; model: string | null }>;
  custodian: string | null;
  frozenFiles: string[];
  acceptAt: number | null;
  reviewRate: number | null;
  gradingInProduction?: boolean;
  costCap?: number;
  fallback?: number;
  /** Who scores the answers, where the results do not, and what they are asked. */
  source?: "labels";
  question?: ReviewQuestion;
  /** `cases` is the size that the holdout needs. */
  core: { cases?: number; variants_each: number; trials_each: number };
  margin: number;
  floor: number;
  blockingGates: Record<string, number>;
  hasCost: boolean;
  /** The column that `bank` is read as, where no bank is named core. */
  banksAs?: string;
}

/** A commented contract. */
export function contractText(values: ContractValues): string {
  const { systems: { incumbent, candidate }, hasCost } = values;
  const yaml = (value: unknown): string => value === null ? "" : ` ${yamlValue(value)}`;
  const inProduction = yaml(values.gradingInProduction ?? false);
  const cap = yaml(values.costCap ?? null);
  const { cases, ...plan } = values.core;
  const size = cases === undefined ? "" : ` # the holdout needs about ${cases} core cases`;
  const source = values.source
    ? `\n  source: ${values.source} # people score the answers, with parity review`
    : "";
  const question = values.question === "preference"
    ? "\ngraders:\n  human_review: { question: preference }\n"
    : "";
  const banks = values.banksAs === undefined ? "" : `
  # No bank is named core, so the banks are read as another column, and every case is core.
  column:${yaml({ [values.banksAs]: "bank" })}`;
  return `# yaml-language-server: $schema=contract.schema.json
# Everything that moves the result is here, and is frozen before the holdout is run.
# Paths are relative to this file. \`parity freeze\` lists what is still blank.
version: 1
eval_id:${yaml(values.evalId)}
decision:${yaml(`Replace ${incumbent.name} with ${candidate.name}`)}

systems: # name is the trials' system value; model is the exact, dated model id
  incumbent:
    name:${yaml(incumbent.name)}
    model:${yaml(incumbent.model)}
  candidate:
    name:${yaml(candidate.name)}
    model:${yaml(candidate.model)}
    fallback:${yaml(values.fallback ?? null)} # the share of its answers that another model may give
    # files: [prompt.txt] # a change to these expires the receipt

evidence_custody:
  cases: cases.csv # every case, with its partition; the ledger sits beside it
  holdout_custodian:${yaml(values.custodian)} # who keeps the holdout from the builders

frozen_files:${yaml(values.frozenFiles)} # scorer, weights, answer keys, fixtures

scoring:
  range:${yaml(values.range)}
  lower_is_better:${yaml(values.lowerIsBetter)}
  accept_at:${yaml(values.acceptAt)} # the graded score from which a trial is accepted
  review_rate:${yaml(values.reviewRate)} # dollars per hour; prices review_minutes
  grading_in_production:${inProduction} # cost_grader is part of a task's cost${banks}${source}
${question}

task_banks: # the wordings and repeats of each holdout case
  core:${yaml(plan)}${size}

parity_gate:
  margin:${yaml(values.margin)} # how much worse is acceptable: a business decision
  incumbent_floor:${yaml(values.floor)} # below this on core, parity means nothing
  stages: ${USUAL_STAGES} # the gate may decide after each part of the holdout
  development_results: development.csv # sizes and rehearses the holdout
  # rows: [{ request_type: billing }, { request_type: legal }] # each must pass; default: all core
  # segment: { request_type: billing } # what a limited_go would cover

blocking_gates:${yaml(values.blockingGates)} # a column of event counts: the most allowed

benefit_gate: # without a benefit, the best outcome is shadow
  require_one_of:${yaml(hasCost ? ["lower_accepted_task_cost"] : [])}
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 } # a 20% saving

production_test:
  cost_cap:${cap} # the most that a task can cost; without it a saving allows for 20 times the mean

# request_types: # shares of production traffic, so that the claim can say what it covers
#   billing: { share: 0.7 }
#   legal: { share: 0.3, in_scope: false }

# signoff: # make each key with: parity sign --new-key FILE
#   decision_owner: { name: NAME, public_key: KEY }
#   independent_reviewer: { name: NAME, public_key: KEY }

result:
  expires_after_days: 90
`;
}
