# A synthetic example: its systems, cases and results are made up.
eval_id: receipt-review
decision: Replace the large model for expense receipts

systems:
  incumbent: { name: large, model: large-2026-08 }
  candidate: { name: small, model: small-2026-11 }

evidence_custody:
  cases: cases.csv
  holdout_custodian: custodian@example.com

frozen_files: [scorer.ts]

scoring: { review_rate: 40 }

task_banks:
  core: { base_tasks: 20, variants_each: 4, trials_each: 3 }
  edge: { base_tasks: 8, variants_each: 4, trials_each: 3 }
  frontier: { base_tasks: 2, variants_each: 4, trials_each: 3 }

parity_gate:
  margin: 0.05
  development_results: development.csv
  incumbent_floor: 0.85
  accept_low_power: true # 20 core cases are far too few to show parity

blocking_gates:
  severe_policy_misses: 0

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
