import { z } from "zod";
import { MOST_STAGES } from "../../stats/bounds/stages.ts";
import { SMALLEST_ALPHA } from "../../stats/distributions.ts";
import { fixedWord } from "../../table/cells.ts";
import type { DraftContract } from "./draft_contract.ts";

const BENEFITS = ["lower_accepted_task_cost", "lower_review_time", "frontier_gain"] as const;

// A key with nothing after it reads as null, and means the same as leaving the key out.
const blank = <T extends z.ZodType>(schema: T) => schema.nullable().default(null);
const or = <T extends z.ZodType>(schema: T, fallback: z.input<T>) =>
  schema.nullable().prefault(fallback).transform((value) => value ?? schema.parse(fallback));
// A key that is absent unless stated, so that it leaves the hash of a stored contract alone.
const added = <T extends z.ZodType>(schema: T) => schema.nullish();
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  or(z.strictObject(shape), {} as z.input<z.ZodObject<Shape, z.core.$strict>>);

const text = z.string().trim().min(1);
const texts = z.union([z.array(text), text.transform((one) => [one])]);
const whole = z.number().int().min(0);
const share = z.number().min(0).max(1);
const words = <const Word extends string>(options: readonly [Word, ...Word[]]) =>
  z.preprocess((value) => typeof value === "string" ? fixedWord(value) : value, z.enum(options));
const flag = z.union(
  [z.boolean(), words(["yes", "no"]).transform((word) => word === "yes")],
  "Write true or false",
);

const system = section({
  name: blank(text).describe("The trials' `system` value. Default: incumbent or candidate"),
  model: blank(text).describe("The exact, dated model id"),
  prompt_hash: blank(text),
  harness_sha: blank(text),
  files: or(texts, []).describe("Prompts, settings or a serving receipt: part of the fingerprint"),
  fallback: blank(share).describe("The share of its answers that another model may give"),
});

const selection = {
  name: blank(text),
  bank: or(texts, ["core"]),
  condition: blank(texts),
  request_type: blank(texts),
  margin: blank(z.number().positive()).describe("Default: the gate's margin"),
};

const signer = blank(z.union([
  z.strictObject({ name: text, public_key: blank(text).describe("From `parity sign --new-key`") }),
  text.transform((name) => ({ name, public_key: null as string | null })),
]));

const notesByPartition = section({
  development: blank(text),
  calibration: blank(text),
  promotion_holdout: blank(text),
});

/** contract.yaml. A blank that the gate needs is no error here: `freeze` lists those. */
export const CONTRACT_SCHEMA: z.ZodType<DraftContract> = z.strictObject({
  version: or(z.literal(1), 1).describe("The version of this format"),
  eval_id: blank(text),
  decision: blank(text).describe("The one decision that this study makes"),
  run: added(text).describe("The run file, which gives the systems, cases, checks and results"),
  population: or(z.record(z.string(), texts), {}).describe("Whom the claim is about"),
  excluded_claims: or(texts, []),
  request_types: or(z.record(z.string(), z.strictObject({ share, in_scope: or(flag, true) })), {})
    .describe("Production traffic by request type"),
  systems: section({ incumbent: system, candidate: system }),
  evidence_custody: section({
    cases: blank(text).describe("Every case, with its partition. The ledger sits beside it"),
    holdout_custodian: blank(text),
    dataset_split_ids: notesByPartition,
    dataset_hashes: notesByPartition,
    access_log: blank(text),
    contamination_check: blank(text),
    post_open_tuning_requires_fresh_receipt: or(z.literal(true), true),
  }),
  frozen_files: or(texts, []).describe("Scorer, weights, answer keys, fixtures: files or folders"),
  scoring: section({
    source: added(words(["labels", "panel"])).describe(
      "People's labels score the answers, or a panel of judges that a sample of labels corrects",
    ),
    range: or(z.tuple([z.number(), z.number()]), [0, 1]),
    lower_is_better: or(flag, false),
    accept_at: blank(z.number()).describe("The graded score from which a trial is accepted"),
    review_rate: blank(z.number().min(0)).describe("Dollars per hour of human review"),
    grading_in_production: or(flag, false).describe("cost_grader is part of a task's cost"),
    column: or(z.record(z.string(), text), {}).describe("Our column name to theirs"),
    status: or(z.record(z.string(), text), {}).describe("Their status to ours"),
    score_word: added(z.record(z.string(), z.union([text, z.number()]))).describe(
      "What their score words are worth",
    ),
    scorer: blank(text),
    filter: blank(text),
    metric: blank(text),
    sheet: blank(text),
    wide: blank(texts),
    decimal: blank(words(["point", "comma"])),
  }),
  task_banks: or(
    z.record(
      z.string(),
      section({
        base_tasks: blank(whole).describe("The fewest holdout cases"),
        variants_each: or(whole.min(1).max(1000), 1),
        trials_each: or(whole.min(1).max(1000), 1),
      }),
    ),
    {},
  ),
  graders: section({
    deterministic: or(texts, []),
    model_rubric: blank(z.strictObject({
      model: blank(text),
      prompt_hash: blank(text),
      calibration: blank(text).describe("A verdict table with the grader's and people's labels"),
      reviews: added(text).describe("A review queue of that table, with people's labels"),
      calibrated_cases: or(whole.min(2), 12).describe("The fewest cases that both labelled"),
      min_kappa: or(share, 0.6),
    })),
    human_review: section({
      owner: blank(text),
      mandatory_cases: or(texts, []).describe("all_severe, all_abstain, all_adverse, or case ids"),
      question: added(words(["accept", "preference"])).describe(
        "What reviewers say. Default: accept",
      ),
      sample: added(whole.min(10)).describe(
        "The cases of a bank that are labelled for its level. Default: 30",
      ),
      panel_sample: added(whole.min(30)).describe(
        "The cases whose labels correct a panel. Default: 200",
      ),
    }),
    blind_adjudication: section({ enabled: blank(flag), candidate_labels_hidden: blank(flag) }),
  }),
  parity_gate: section({
    margin: blank(z.number().positive()).describe("How much worse is acceptable, in score units"),
    alpha: or(z.number().min(SMALLEST_ALPHA).max(0.25), 0.05),
    power: or(z.number().min(0.5).max(0.99), 0.8),
    stages: added(whole.min(1).max(MOST_STAGES)).describe("Looks at the holdout. Default: 1"),
    development_results: blank(texts).describe("Trials on development cases, to size the holdout"),
    development_labels: added(text).describe("People's labels on those. Default: labels.jsonl"),
    development_systems: section({ incumbent: blank(text), candidate: blank(text) })
      .describe("The systems in those results, where they stand in for the frozen ones"),
    sd: blank(z.number().positive()).describe("Sizes the holdout without development results"),
    incumbent_floor: blank(z.number()).describe("The incumbent's worst acceptable mean on core"),
    rows: blank(z.array(z.strictObject(selection))).describe("Default: core, a row per condition"),
    segment: blank(z.strictObject(selection)).describe("What a limited_go would cover"),
    adverse_cases: or(whole, 0).describe("The fewest adverse cases in the holdout"),
    max_excluded: or(z.number().min(0).max(0.2), 0.02).describe("Of an arm's planned trials"),
    accept_low_power: or(flag, false),
  }),
  blocking_gates: or(z.record(z.string(), whole), {}).describe(
    "Column name to the most events allowed",
  ),
  benefit_gate: section({
    require_one_of: or(z.array(words(BENEFITS)), []),
    minimum_meaningful_delta: blank(z.union([
      z.number().min(0),
      z.strictObject({
        lower_accepted_task_cost: blank(share),
        lower_review_time: blank(share),
        frontier_gain: blank(z.number().min(0)),
      }),
    ], "Write a number such as 0.2, or one per benefit")),
    comparison_method: or(
      words(["paired_by_fixture_with_interval"]),
      "paired_by_fixture_with_interval",
    ),
    uncertainty_rule: or(
      words([
        "shadow_if_interval_crosses_predeclared_delta",
        "hold_if_interval_crosses_predeclared_delta",
      ]),
      "shadow_if_interval_crosses_predeclared_delta",
    ),
  }),
  retry: section({
    max_attempts: or(whole.min(1).max(20), 3).describe("Per trial, the first included"),
  }),
  production_test: section({
    cost_cap: blank(z.number().positive()).describe("The most that one task can cost, in dollars"),
  }),
  signoff: section({ decision_owner: signer, independent_reviewer: signer }),
  result: section({
    decision: blank(text),
    evidence_bundle: blank(text),
    expires_on: blank(z.iso.date("Write a date as 2027-03-31")),
    expires_after_days: or(whole.min(1).max(3650), 90),
    rerun_triggers: or(texts, []),
  }),
});

/** The contract's JSON Schema, for editors. */
export function contractJsonSchema(): string {
  const schema = z.toJSONSchema(CONTRACT_SCHEMA, { io: "input" });
  return `${JSON.stringify({ title: "Parity Kit contract", ...schema }, null, 2)}\n`;
}
