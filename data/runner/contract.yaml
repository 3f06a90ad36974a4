# A synthetic example: its systems and cases are made up.
eval_id: runner-demo
decision: Replace the large system for sorting support tickets

run: run.yaml # gives the systems, cases, blocking gates and frozen files

systems:
  candidate: { name: small }

evidence_custody:
  holdout_custodian: custodian@example.com

parity_gate:
  margin: 0.1
  incumbent_floor: 0.9

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
