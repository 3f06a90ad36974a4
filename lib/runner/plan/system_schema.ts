import { z } from "zod";
import { PRICE_KEYS } from "../../models/price_schema.ts";

/** The reasoning efforts, from least to most. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** Text, where a bare number will do. */
export const TEXT = z.union([z.string(), z.number().transform(String)]);
export const JSON_OBJECT = z.record(z.string(), z.json());
/** `file.ts`, `file.ts#name` or, from a program, the function itself. */
export const CODE = z.union([
  z.string(),
  z.custom<(...args: never[]) => unknown>((value) => typeof value === "function", {
    error: "must be a file, such as app.ts or app.ts#answer.",
  }),
]);

const DOLLARS = z.number().min(0);
// A custom problem does not quote the value, which may be a key pasted in by mistake.
const VARIABLE = z.string().refine((name) => /^[A-Z_][A-Z0-9_]*$/.test(name), {
  error: "must be the name of an environment variable, such as MY_API_KEY, never the key itself.",
});

const MODEL_KEYS = {
  base_url: z.string().refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""), {
    error: "must be an address that starts with http:// or https://.",
  }).optional(),
  api: z.enum(["responses", "chat"]).optional(),
  api_key_env: VARIABLE.optional(),
  headers_env: z.record(z.string(), VARIABLE).optional(),
  reasoning: z.enum(EFFORTS).optional(),
  temperature: z.number().min(0).optional(),
  max_output_tokens: z.int().min(1).optional(),
  options: JSON_OBJECT.optional(),
  /** Dollars per million tokens. */
  price: z.strictObject(PRICE_KEYS).required({ input: true, output: true }).optional(),
};

const MODEL_OBJECT = z.strictObject({ model: z.string().min(1), ...MODEL_KEYS });

/** A model with its settings. */
export type ModelSpec = z.output<typeof MODEL_OBJECT>;

/** A grader, judge or drafter: `provider/model`, or that with settings. */
export const MODEL = z.preprocess(
  (value) => typeof value === "string" ? { model: value } : value,
  MODEL_OBJECT,
);

export const SYSTEM = z.strictObject({
  model: z.string().min(1).optional(),
  function: CODE.optional(),
  command: z.array(TEXT).min(1).optional(),
  recorded: z.union([z.literal(true), z.string()]).optional(),
  ...MODEL_KEYS,
  prompt: z.string().optional(),
  prompt_file: z.string().optional(),
  template: z.string().optional(),
  output_schema: z.union([z.string(), JSON_OBJECT]).optional(),
  max_steps: z.int().min(1).max(200).optional(),
  efforts: z.array(z.enum(EFFORTS)).optional(),
  cost_per_call: DOLLARS.optional(),
  max_cost_per_call: DOLLARS.optional(),
  isolate: z.boolean().optional(),
  files: z.array(z.string()).optional(),
  version: TEXT.optional(),
});

/** One entry of `systems`. */
export type SystemSpec = z.output<typeof SYSTEM>;

export const FIXTURES = z.array(z.strictObject({ args: JSON_OBJECT.optional(), result: z.json() }));

export const TOOL = z.strictObject({
  description: z.string().optional(),
  parameters: JSON_OBJECT.default({ type: "object", properties: {} }),
  fixtures: FIXTURES.default([]),
});

/** The tools that every system is offered, by name. */
export type Tools = Record<string, z.output<typeof TOOL>>;
