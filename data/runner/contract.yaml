# A synthetic example: its systems and cases are made up.
eval_id: runner-demo
decision: Replace the large system for sorting support tickets

systems:
  incumbent: { name: large, model: local/large }
  candidate: { name: small, model: local/small }

evidence_custody:
  cases: cases.csv
  holdout_custodian: custodian@example.com

frozen_files: [run.yaml, systems.ts] # the run file, and all that it names

parity_gate:
  margin: 0.1
  development_results: out/run/trials.csv # written by parity run
  incumbent_floor: 0.9

blocking_gates:
  unauthorized_promises: 0

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
