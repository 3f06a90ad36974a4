/** A run file as a program passes it. docs/running.md describes every key. */

import type { WrittenPrice } from "../../models/price_schema.ts";

/** Any JSON value. */
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
type JsonObject = Record<string, Json>;
type Effort = "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/** `file.ts`, `file.ts#name`, or the function itself. */
type Code<Args extends unknown[], Value> = string | ((...args: Args) => Value | Promise<Value>);

/** A tool's recorded results. The first whose `args` all match the call is served. */
export type FixtureList = { args?: JsonObject; result: Json }[];

/** What an application is told of a trial. It never gets the expected answer. */
export interface AppRequest {
  input: string;
  case_id: string;
  variant: string;
  trial: number;
  /** The system's settings in the run file, for an application that takes them. */
  model?: string;
  prompt?: string;
  reasoning?: string;
  options?: JsonObject;
  /** By the name of the tool. */
  fixtures: Record<string, FixtureList>;
  /** An empty folder of this trial's own, removed afterwards. */
  scratch: string;
}

/** What an application gives back: its output as text, or that with more to say. */
export type AppReply = string | {
  output?: unknown;
  /** A status of the trial table, or `auth_error` or `billing_error`, which stop the run. */
  status?: string;
  error?: string;
  /** Seconds. */
  retry_after?: number;
  cost_usd?: number | null;
  /** A provider's own usage object, to be priced by `model`. */
  usage?: object;
  model?: string;
  response_id?: string;
  /** Counts of blocking events, by the name of the gate. */
  events?: Record<string, number>;
  /** The state that it ended in, for your own checks. */
  state?: unknown;
};

/** What a user's own check is told besides the output. */
export interface CheckContext {
  input: string;
  expected: string | undefined;
  /** Every column of the case. */
  case: Record<string, string>;
  state: unknown;
}

/** How to reach a model, and what it charges in dollars per million tokens. */
export interface ModelSettings {
  model?: string;
  base_url?: string;
  api?: "responses" | "chat";
  api_key_env?: string;
  headers_env?: Record<string, string>;
  reasoning?: Effort;
  temperature?: number;
  max_output_tokens?: number;
  options?: JsonObject;
  price?: WrittenPrice & Record<"input" | "output", number>;
}

type Helper = string | ModelSettings & { model: string };

/** A model, or exactly one of `function`, `command` and `recorded`. */
export interface SystemSettings extends ModelSettings {
  function?: Code<[input: string, request: AppRequest], AppReply>;
  command?: string[];
  recorded?: true | string;
  prompt?: string;
  prompt_file?: string;
  template?: string;
  output_schema?: string | JsonObject;
  max_steps?: number;
  efforts?: Effort[];
  cost_per_call?: number;
  max_cost_per_call?: number;
  isolate?: boolean;
  files?: string[];
  version?: string | number;
}

/** One named check. */
export interface CheckSettings {
  type:
    | "exact"
    | "contains"
    | "pattern"
    | "json_schema"
    | "number"
    | "adverse"
    | "function"
    | "rubric";
  field?: string;
  negate?: boolean;
  weight?: number;
  blocking?: string;
  value?: string | number | boolean;
  ignore_case?: boolean;
  schema?: string | JsonObject;
  tolerance?: number;
  relative_tolerance?: number;
  /** Returns `null` where it cannot tell. */
  function?: Code<[output: string, context: CheckContext], boolean | null>;
  rubric?: string;
  version?: string | number;
  graders?: Helper[];
}

/** What a run file holds. */
export interface RunFile {
  version?: 1;
  cases?: string;
  columns?: Record<string, string>;
  calls?: string;
  prices?: string;
  systems: Record<string, SystemSettings>;
  defaults?: SystemSettings;
  incumbent?: string;
  tools?: Record<string, { description?: string; parameters?: JsonObject; fixtures?: FixtureList }>;
  checks?: Record<string, CheckSettings>;
  score?: "all" | "mean";
  graders?: Helper[];
  corrections?: (
    & { check: string; by: string; pass?: boolean; value?: string | number | boolean }
    & Partial<Record<"case" | "reason" | "output" | "rule", string>>
  )[];
  judges?: Helper[];
  judge_criteria?: string;
  draft?: { model: Helper; file?: string; criteria?: number; cases?: number; variants?: number };
  trials?: number;
  retry?: Partial<
    Record<"max_attempts" | "timeout_seconds" | "backoff_seconds" | "longest_wait_seconds", number>
  >;
  concurrency?: number;
  seed?: string | number;
}
