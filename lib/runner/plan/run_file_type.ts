/** A run file as a program passes it. docs/running.md describes every key. */

import type { WrittenPrice } from "../../models/price_schema.ts";
import type { Turn } from "../../trials/transcript.ts";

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
  /** The case's input, in this wording. */
  input: string;
  /** The case's id. */
  case_id: string;
  /** The wording's name. */
  variant: string;
  /** The repeat, counted from 1. */
  trial: number;
  /** The system's settings in the run file, for an application that takes them. */
  model?: string;
  /** The system prompt. */
  prompt?: string;
  /** The reasoning effort. */
  reasoning?: string;
  /** The system's own options, as the run file gives them. */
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
  /** Its messages and tool calls, as OpenAI, Anthropic, Inspect or the AI SDK write them. */
  transcript?: readonly object[];
};

/** One call of a tool. */
export interface ToolCall {
  /** The tool. */
  name: string;
  /** As parsed from JSON. Absent where only the tool's name was recorded. */
  arguments?: unknown;
}

/** What a user's own check is told besides the output. */
export interface CheckContext {
  /** The case's input, in this wording. */
  input: string;
  /** The case's answer key. */
  expected: string | undefined;
  /** Every column of the case. */
  case: Record<string, string>;
  /** What the application reported beside its answer. */
  state: unknown;
  /** The conversation up to this answer, history included; `undefined` if it was not reported. */
  transcript: Turn[] | undefined;
  /**
   * The calls that the system itself made for this answer; `undefined` if they were not reported.
   */
  tool_calls: ToolCall[] | undefined;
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
  /** Your own code, as `file.ts#name` or as a function. */
  function?: Code<[input: string, request: AppRequest], AppReply>;
  /** A program and its arguments. */
  command?: string[];
  /** Replays answers from the call log, or from this file, and calls nothing. */
  recorded?: true | string;
  /** The system prompt. */
  prompt?: string;
  /** A file that holds the system prompt. */
  prompt_file?: string;
  /** The user message, with `{{column}}` for a case's fields. */
  template?: string;
  /** A JSON Schema, or its file. An answer that does not fit is `schema_invalid`. */
  output_schema?: string | JsonObject;
  /** The most calls to the model in one trial with tools. */
  max_steps?: number;
  /** Other reasoning efforts for `screen` to try. */
  efforts?: Effort[];
  /** Dollars, for a system that reports no usage. */
  cost_per_call?: number;
  /** The most dollars that one call can cost, for the budget. */
  max_cost_per_call?: number;
  /** Runs each trial in a fresh worker. Default: true. */
  isolate?: boolean;
  /** Files whose change makes this another system. */
  files?: string[];
  /** Change it to have the system called again. */
  version?: string | number;
}

/** One named check. */
export interface CheckSettings {
  /** How the answer is checked. */
  type:
    | "exact"
    | "contains"
    | "pattern"
    | "json_schema"
    | "number"
    | "adverse"
    | "function"
    | "rubric"
    | "tool_called"
    | "tool_forbidden"
    | "tool_order"
    | "logged_tools";
  /** Checks this field of a JSON answer. */
  field?: string;
  /** Passes where the check would fail. */
  negate?: boolean;
  /** Its weight in a `mean` score. */
  weight?: number;
  /** The blocking gate that a failure counts toward. */
  blocking?: string;
  /** What to compare with. Default: the case's `expected`. */
  value?: string | number | boolean;
  /** Letter case does not count. */
  ignore_case?: boolean;
  /** A JSON Schema, or its file. */
  schema?: string | JsonObject;
  /** How far a number may be off. */
  tolerance?: number;
  /** The same, as a share of the number. */
  relative_tolerance?: number;
  /** Returns `null` where it cannot tell. */
  function?: Code<[output: string, context: CheckContext], boolean | null>;
  /** What a model grader is asked. */
  rubric?: string;
  /** Change it to have answers graded again. */
  version?: string | number;
  /** The models that grade rubrics. */
  graders?: Helper[];
  /** The steps of a conversation that it looks at. Default: the last for an outcome, else all. */
  steps?: "all" | "last";
  /** The tool that must be called, or those that must not. */
  tool?: string | string[];
  /** The tools in their order or, for a function or a rubric, those that it looks at. */
  tools?: string[];
  /** Only calls that have these arguments count. */
  args?: JsonObject;
  /** A call that has these arguments is allowed. */
  unless?: JsonObject;
  /** The fewest calls. Default: 1. */
  min?: number;
  /** The most calls. */
  max?: number;
}

/** What a run file holds. */
export interface RunFile {
  /** The version of the format. */
  version?: 1;
  /** A case table. */
  cases?: string;
  /** The cases' column names, as ours to theirs. */
  columns?: Record<string, string>;
  /** A log of past chat calls, in place of cases. */
  calls?: string;
  /** A price file. */
  prices?: string;
  /** By name. */
  systems: Record<string, SystemSettings>;
  /** For every system. */
  defaults?: SystemSettings;
  /** Default: the first system. */
  incumbent?: string;
  /** By name, with their recorded results. */
  tools?: Record<string, { description?: string; parameters?: JsonObject; fixtures?: FixtureList }>;
  /** By name. */
  checks?: Record<string, CheckSettings>;
  /** `all` gives 1 if every check passes, and `mean` the weighted share that do. */
  score?: "all" | "mean";
  /** The models that grade rubrics. */
  graders?: Helper[];
  /** Checks to set aside, with the reason. */
  corrections?: (
    & { check: string; by: string; pass?: boolean; value?: string | number | boolean }
    & { tool_calls?: { name: string; arguments?: JsonObject }[] }
    & Partial<Record<"case" | "reason" | "output" | "rule", string>>
  )[];
  /** The model that plays the user, in cases that have a `goal`. */
  user?: { model: Helper; max_turns?: number };
  /** The panel for `judge`. */
  judges?: Helper[];
  /** What the judges are asked to weigh. */
  judge_criteria?: string;
  /** What `draft` proposes, and with which model. */
  draft?: {
    model: Helper;
    file?: string;
    criteria?: number;
    cases?: number;
    variants?: number;
    prompts?: number;
  };
  /** Repeats of each wording. */
  trials?: number;
  /** For infrastructure failures only. */
  retry?: Partial<
    Record<"max_attempts" | "timeout_seconds" | "backoff_seconds" | "longest_wait_seconds", number>
  >;
  /** Calls in flight at once. */
  concurrency?: number;
  /** Fixes the order of the calls. */
  seed?: string | number;
}
