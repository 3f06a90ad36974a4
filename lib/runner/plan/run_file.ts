import { z } from "zod";
import { CHECK, COLUMN_NAME, CORRECTION } from "./check_schema.ts";
import { MODEL, SYSTEM, TEXT, TOOL } from "./system_schema.ts";

/** The most of each that one run takes. */
export const RUN_LIMITS = { trials: 1000, concurrency: 512, units: 2_000_000 } as const;

const RETRY = z.strictObject({
  max_attempts: z.int().min(1).max(20).default(3),
  timeout_seconds: z.number().positive().max(86_400).default(300),
  backoff_seconds: z.number().min(0).max(600).default(1),
  longest_wait_seconds: z.number().min(0).max(86_400).default(300),
});

/** How infrastructure faults are retried. */
export type RetryRule = z.output<typeof RETRY>;

const HOW_MANY = z.int().min(0).max(1000);

export const RUN_FILE = z.strictObject({
  version: z.literal(1).optional(),
  cases: z.string().optional(),
  columns: z.record(z.string(), z.string()).optional(),
  calls: z.string().optional(),
  prices: z.string().optional(),
  systems: z.record(z.string().min(1), SYSTEM).refine((all) => Object.keys(all).length > 0, {
    error: "needs at least one system.",
  }),
  defaults: SYSTEM.default({}),
  incumbent: TEXT.optional(),
  tools: z.record(z.string(), TOOL).default({}),
  checks: z.record(z.string(), CHECK).default({}).superRefine((checks, context) => {
    for (const name in checks) {
      const message = COLUMN_NAME.safeParse(name).error?.issues[0].message;
      if (message) context.addIssue({ code: "custom", path: [name], message });
    }
  }),
  score: z.enum(["all", "mean"]).default("all"),
  graders: z.array(MODEL).default([]),
  corrections: z.array(CORRECTION).default([]),
  user: z.strictObject({ model: MODEL, max_turns: z.int().min(1).max(50).default(8) }).optional(),
  judges: z.array(MODEL).default([]),
  judge_criteria: z.string().optional(),
  draft: z.strictObject({
    model: MODEL,
    file: z.string().endsWith(".csv", "Name a .csv file").default("drafts.csv"),
    criteria: HOW_MANY.max(30).default(5),
    cases: HOW_MANY.default(10),
    variants: HOW_MANY.max(10).default(2),
    prompts: HOW_MANY.max(10).default(3),
  }).optional(),
  trials: z.int().min(1).max(RUN_LIMITS.trials).default(1),
  retry: RETRY.prefault({}),
  concurrency: z.int().min(1).max(RUN_LIMITS.concurrency).default(8),
  seed: TEXT.default("0"),
}).refine(({ cases, calls }) => cases !== undefined || calls !== undefined, {
  path: ["cases"],
  error: "is missing. Name a table of cases, or a log of past chat calls under calls.",
});

/** A run file with its defaults filled in. */
export type RunSpec = z.output<typeof RUN_FILE>;
