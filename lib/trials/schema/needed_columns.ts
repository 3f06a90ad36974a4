import { USAGE_COLUMN } from "../../models/usage_fields.ts";
import type { ColumnChoice } from "../../table/build/frame_builder.ts";
import { CACHE_FLAG } from "../cost/row_usage.ts";
import { CASE_SCHEMA, COST_PARTS } from "./trial_schema.ts";
import { USUAL_COLUMNS } from "./usual_columns.ts";

/** The columns that scores and pairing need. A command that needs no others reads only these. */
export const SCORE_COLUMNS: ColumnChoice = [
  ...Object.keys(CASE_SCHEMA.columns).filter((name) =>
    name !== "expected" && name !== "description"
  ),
  ...["system", "trial", "attempt", "score", "status", "accepted", "human_review", "response_id"],
  ...["score_range", "lower_is_better", "scorer_hash", "criteria_hash", "as_judged", "tools_only"],
  ...["model_used", "routed_to", "imputed"],
  ...USUAL_COLUMNS,
];

/** The further columns that accepted-task cost needs. */
export const COST_COLUMNS: ColumnChoice = [
  ...COST_PARTS.map((part) => `cost_${part}`),
  ...["cost_usd", "review_minutes", "recovered", "accepted_at_worst"],
  ...["free", "cost_at_most", "unpriced_attempts", USAGE_COLUMN, CACHE_FLAG],
];
