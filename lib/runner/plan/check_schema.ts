import { z } from "zod";
import { CODE, JSON_OBJECT, MODEL, TEXT } from "./system_schema.ts";

/** A name that stays the same as a column of the trial table. */
export const COLUMN_NAME = z.string().refine((name) => /^[a-z][a-z0-9_]*$/.test(name), {
  error: "must be a name in lower case, of letters, digits and _.",
});

const TYPES = [
  "exact",
  "contains",
  "pattern",
  "json_schema",
  "number",
  "adverse",
  "function",
  "rubric",
  "tool_called",
  "tool_forbidden",
  "tool_order",
  "logged_tools",
] as const;

const TOOL_NAME = z.string().trim().min(1);
const ARGUMENTS = JSON_OBJECT.refine((args) => Object.keys(args).length > 0, {
  error: "is empty, which any call would match.",
});

const VALUE = z.union([TEXT, z.boolean().transform(String)])
  .refine((text) => text.trim() !== "", { error: "is blank, which any answer would match." });

/** The keys that only some types take. */
const KEYS_OF: Record<typeof TYPES[number], { needs: string[]; takes: string[] }> = {
  exact: { needs: [], takes: ["value", "ignore_case"] },
  contains: { needs: [], takes: ["value", "ignore_case"] },
  pattern: { needs: ["value"], takes: ["ignore_case"] },
  json_schema: { needs: ["schema"], takes: [] },
  number: { needs: [], takes: ["value", "tolerance", "relative_tolerance"] },
  adverse: { needs: [], takes: ["value"] },
  function: { needs: ["function"], takes: ["tools"] },
  rubric: { needs: ["rubric", "version"], takes: ["graders", "tools"] },
  tool_called: { needs: ["tool"], takes: ["args", "min", "max"] },
  tool_forbidden: { needs: ["tool"], takes: ["args", "unless"] },
  tool_order: { needs: ["tools"], takes: [] },
  logged_tools: { needs: [], takes: [] },
};
const ANY_TYPE = ["type", "weight", "blocking", "steps"];
const ON_TEXT = ["field", "negate"];

export const CHECK = z.strictObject({
  type: z.enum(TYPES),
  field: z.string().optional(),
  negate: z.boolean().optional(),
  weight: z.number().min(0).optional(),
  blocking: COLUMN_NAME.optional(),
  value: VALUE.optional(),
  ignore_case: z.boolean().optional(),
  schema: z.union([z.string(), JSON_OBJECT]).optional(),
  tolerance: z.number().min(0).optional(),
  relative_tolerance: z.number().min(0).optional(),
  function: CODE.optional(),
  rubric: z.string().min(1).optional(),
  version: TEXT.optional(),
  graders: z.array(MODEL).min(1).optional(),
  steps: z.enum(["all", "last"]).optional(),
  tool: z.union([TOOL_NAME, z.array(TOOL_NAME).min(1)]).optional(),
  tools: z.array(TOOL_NAME).min(1).optional(),
  args: ARGUMENTS.optional(),
  unless: ARGUMENTS.optional(),
  min: z.int().min(0).optional(),
  max: z.int().min(0).optional(),
}).superRefine((check, context) => {
  const { needs, takes } = KEYS_OF[check.type];
  const problem = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  for (const key of needs) {
    if (!(key in check)) problem(key, `is missing: a check of type ${check.type} needs it.`);
  }
  for (const key in check) {
    if ([...ANY_TYPE, ...isToolCheck(check) ? [] : ON_TEXT, ...needs, ...takes].includes(key)) {
      continue;
    }
    problem(key, `does nothing in a check of type ${check.type}. Remove it.`);
  }
  if (check.type === "adverse" && check.negate) problem("negate", "cannot apply to a finding.");
  const { type, tool, tools = [], min, max } = check;
  if (type === "tool_called" && Array.isArray(tool)) {
    problem("tool", "takes one name here. Write a check for each tool.");
  }
  if (min! > max!) problem("min", "is above max, so no answer could pass.");
  if (min === 0 && max === undefined) problem("min", "is 0 with no max, so any answer would pass.");
  if (type === "tool_order" && (tools.length === 1 || new Set(tools).size < tools.length)) {
    problem("tools", "needs two or more tools, each named once.");
  }
});

/** Whether a check looks at tool calls, and not at the answer's text. */
export function isToolCheck({ type }: { type: typeof TYPES[number] }): boolean {
  return ["tool_called", "tool_forbidden", "tool_order", "logged_tools"].includes(type);
}

/** One entry of `checks`. */
export type CheckSpec = z.output<typeof CHECK>;

export const CORRECTION = z.strictObject({
  check: z.string(),
  // Never a bare number: YAML would read the id 001 as 1.
  case: z.string().optional(),
  by: z.string().min(1),
  reason: z.string().optional(),
  output: z.string().optional(),
  tool_calls: z.array(z.strictObject({ name: TOOL_NAME, arguments: JSON_OBJECT.default({}) }))
    .optional(),
  pass: z.boolean().optional(),
  value: VALUE.optional(),
  rule: z.string().optional(),
}).refine(
  ({ output, pass, value, rule }) =>
    (output === undefined) === (pass === undefined) &&
    [output, value, rule].filter((part) => part !== undefined).length === 1,
  { error: "needs exactly one of: output with pass, value, or rule." },
).refine(({ output, tool_calls }) => !tool_calls || output !== undefined, {
  path: ["tool_calls"],
  error: "goes with output and pass.",
});

/** A person's correction of a check, for one case or, with no `case`, for all. */
export type Correction = z.output<typeof CORRECTION>;
