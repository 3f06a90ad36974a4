# A synthetic example: its systems, cases and results are made up.
eval_id: support-triage
decision: Replace the large model for support tickets

systems:
  incumbent: { name: large, model: large-2026-08 }
  candidate: { name: small, model: small-2026-11, fallback: 0.02 }

evidence_custody:
  cases: cases.csv
  holdout_custodian: custodian@example.com

frozen_files: [scorer.ts]

request_types:
  billing: { share: 0.55 }
  shipping: { share: 0.35 }
  legal: { share: 0.1, in_scope: false }

scoring: { review_rate: 40 }

task_banks:
  core: { base_tasks: 200, variants_each: 2, trials_each: 3 }
  edge: { base_tasks: 40, variants_each: 2, trials_each: 3 }

parity_gate:
  margin: 0.05
  development_results: development.csv
  incumbent_floor: 0.85
  adverse_cases: 25

blocking_gates:
  severe_policy_misses: 0

production_test: { cost_cap: 0.6 }

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
