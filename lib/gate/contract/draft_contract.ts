import type { ByArm } from "../../trials/pairing/arms.ts";

/** What a candidate may gain. The first two are shares saved; the last is in score units. */
export type Benefit = "lower_accepted_task_cost" | "lower_review_time" | "frontier_gain";

/** Who signs a receipt. */
export type Role = "decision_owner" | "independent_reviewer";

/** Which cases a parity row holds. `null` matches any. */
export interface Selection {
  name: string | null;
  bank: string[];
  condition: string[] | null;
  request_type: string[] | null;
  margin: number | null;
}

/** These keys, each with text or blank. */
type Texts<Key extends string> = Record<Key, string | null>;

/** A contract as it was written, with defaults filled in. docs/contract.md explains each key. */
export interface DraftContract extends Texts<"eval_id" | "decision"> {
  version: 1;
  /** The run file that describes the systems, cases and checks. */
  run?: string | null;
  population: Record<string, string[]>;
  excluded_claims: string[];
  request_types: Record<string, { share: number; in_scope: boolean }>;
  systems: ByArm<
    Texts<"name" | "model" | "prompt_hash" | "harness_sha"> & {
      files: string[];
      fallback?: number | null;
    }
  >;
  evidence_custody:
    & Texts<"cases" | "holdout_custodian" | "access_log" | "contamination_check">
    & Record<
      "dataset_split_ids" | "dataset_hashes",
      Texts<"development" | "calibration" | "promotion_holdout">
    >
    & { post_open_tuning_requires_fresh_receipt: true };
  frozen_files: string[];
  scoring: Texts<"scorer" | "filter" | "metric" | "sheet"> & {
    /** Who scores the answers, where the results do not. */
    source?: "labels" | "panel" | null;
    wide: string[] | null;
    decimal: "point" | "comma" | null;
    range: [number, number];
    lower_is_better: boolean;
    accept_at: number | null;
    review_rate: number | null;
    grading_in_production?: boolean;
    column: Record<string, string>;
    status: Record<string, string>;
    score_word?: Record<string, string | number> | null;
  };
  task_banks: Record<
    string,
    { base_tasks: number | null; variants_each: number; trials_each: number }
  >;
  graders: {
    deterministic: string[];
    model_rubric:
      | (Texts<"model" | "prompt_hash" | "calibration"> & {
        reviews?: string | null;
        calibrated_cases: number;
        min_kappa: number;
      })
      | null;
    human_review: {
      owner: string | null;
      mandatory_cases: string[];
      question?: "accept" | "preference" | null;
      sample?: number | null;
      panel_sample?: number | null;
    };
    blind_adjudication: Record<"enabled" | "candidate_labels_hidden", boolean | null>;
  };
  parity_gate: {
    margin: number | null;
    alpha: number;
    power: number;
    stages?: number | null;
    development_results: string[] | null;
    development_labels?: string | null;
    development_systems: ByArm<string | null>;
    sd: number | null;
    incumbent_floor: number | null;
    rows: Selection[] | null;
    segment: Selection | null;
    adverse_cases: number;
    max_excluded: number;
    accept_low_power: boolean;
  };
  blocking_gates: Record<string, number>;
  benefit_gate: {
    require_one_of: Benefit[];
    minimum_meaningful_delta: number | Record<Benefit, number | null> | null;
    comparison_method: "paired_by_fixture_with_interval";
    uncertainty_rule: `${"shadow" | "hold"}_if_interval_crosses_predeclared_delta`;
  };
  retry: { max_attempts: number };
  production_test: { cost_cap: number | null };
  signoff: Record<Role, { name: string; public_key: string | null } | null>;
  result: Texts<"decision" | "evidence_bundle" | "expires_on"> & {
    expires_after_days: number;
    rerun_triggers: string[];
  };
}
