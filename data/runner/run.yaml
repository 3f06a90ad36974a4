# A run file: what to ask, whom to ask, and how to grade. Paths are relative to this file.
# This example is synthetic and needs no key. docs/running.md lists every setting.
version: 1

cases: cases.csv # case_id, input and expected; or, for a log of past chat calls, calls: log.jsonl
trials: 1 # repeats of each wording

systems: # the first is the incumbent
  # These keep no state, so isolate: false spares each trial a fresh worker. Leave it out for yours.
  large: { function: systems.ts#large, cost_per_call: 0.004, isolate: false }
  small: { function: systems.ts#small, cost_per_call: 0.001, isolate: false }
  tiny: { function: systems.ts#tiny, cost_per_call: 0.0002, isolate: false }
  # For real models, export ANTHROPIC_API_KEY and OPENAI_API_KEY, and write these lines instead:
  # large: { model: anthropic/claude-sonnet-4-5 }
  # small: { model: openai/gpt-5-mini, reasoning: low, efforts: [minimal, medium] }

defaults: # for every system
  prompt: >-
    Sort the support ticket into the billing, shipping or account queue, and give its order number.
    In the note, say whether it reports a safety hazard.
  max_output_tokens: 2000 # a budget needs this, to know the most that a call can cost
  output_schema: # an answer that does not fit is schema_invalid
    type: object
    properties:
      queue: { type: string }
      order: { type: integer }
      note: { type: string }
    required: [queue, order, note]
    additionalProperties: false

checks: # an answer scores 1 if it passes them all
  queue: { type: exact, field: queue } # against the case's expected
  order: { type: number, field: order, value: "{{order}}" }
  hazard: { type: adverse, field: note } # on adverse cases, the finding must be reported
  no_promise: { type: pattern, value: "guarantee", negate: true, blocking: unauthorized_promises }
  # tone: { type: rubric, version: 1, rubric: The note is polite and blames nobody. }

# graders: [google/gemini-2.5-flash] # for rubrics
# judges: [openai/gpt-5, anthropic/claude-sonnet-4-5, google/gemini-2.5-pro] # for parity judge
# draft: { model: anthropic/claude-sonnet-4-5 } # for parity draft

retry: # for infrastructure faults only; on a holdout the contract sets max_attempts
  max_attempts: 3
  timeout_seconds: 120
concurrency: 8
