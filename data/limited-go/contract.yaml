# A synthetic example: its systems, cases and results are made up.
eval_id: limited-go
decision: Replace the large model, at least for billing

systems:
  incumbent: { name: large, model: large-2026-08 }
  candidate: { name: small, model: small-2026-11 }

evidence_custody:
  cases: cases.csv
  holdout_custodian: custodian@example.com

frozen_files: [scorer.ts]

task_banks:
  core: { trials_each: 3 }

parity_gate:
  margin: 0.1
  development_results: development.csv
  incumbent_floor: 0.85
  segment: { name: billing, request_type: billing }

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
