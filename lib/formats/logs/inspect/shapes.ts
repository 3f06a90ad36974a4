import { z } from "zod";
import { AMOUNT, ID, maybe, TEXT } from "../shapes.ts";

const USAGE = z.object({
  input_tokens: AMOUNT,
  output_tokens: AMOUNT,
  total_tokens: AMOUNT,
  input_tokens_cache_read: AMOUNT,
  input_tokens_cache_write: AMOUNT,
  reasoning_tokens: AMOUNT,
  total_cost: AMOUNT,
});

const OUTPUT = z.object({
  model: TEXT,
  usage: maybe(USAGE),
  completion: TEXT,
  choices: maybe(z.array(z.object({
    stop_reason: TEXT,
    message: maybe(z.object({ content: z.unknown().optional() })),
  }))),
});

/** Events of other kinds use these names for other things. */
const LABEL = z.string().optional().catch(undefined);

const EVENT = z.object({
  event: LABEL,
  id: LABEL,
  parent_id: LABEL,
  span_id: LABEL,
  type: LABEL,
  action: LABEL,
  role: LABEL,
  cache: LABEL,
  function: LABEL,
  output: OUTPUT.optional().catch(undefined),
});

const SCORE = z.object({
  value: z.unknown().optional(),
  answer: z.unknown().optional(),
  explanation: z.unknown().optional(),
});

/** What we use of a sample. */
export const SAMPLE = z.object({
  id: ID,
  epoch: maybe(z.number()),
  uuid: TEXT,
  input: z.union([z.string(), z.array(z.object({ role: TEXT, content: z.unknown().optional() }))]),
  choices: maybe(z.array(z.string())),
  target: z.unknown().optional(),
  metadata: z.unknown().optional(),
  output: maybe(OUTPUT),
  messages: z.unknown().optional(),
  scores: maybe(z.record(z.string(), SCORE)),
  error: maybe(z.union([z.string(), z.object({ message: TEXT })])),
  error_retries: maybe(z.array(z.unknown())),
  invalidation: z.unknown().optional(),
  limit: maybe(z.object({ type: TEXT })),
  events: maybe(z.array(EVENT)),
  attachments: maybe(z.record(z.string(), z.unknown())),
  model_usage: maybe(z.record(z.string(), USAGE)),
  total_time: AMOUNT,
  working_time: AMOUNT,
});

/** What we use of a log besides its samples. */
export const HEADER = z.object({
  status: TEXT,
  eval: z.object({
    task: z.string(),
    model: z.string(),
    dataset: maybe(z.object({ samples: AMOUNT, sample_ids: maybe(z.array(z.unknown())) })),
    config: maybe(z.object({
      epochs: AMOUNT,
      epochs_reducer: maybe(z.array(z.string())),
      limit: z.unknown().optional(),
    })),
  }),
});

export type InspectSample = z.output<typeof SAMPLE>;
export type Header = z.output<typeof HEADER>;
export type ModelUsage = z.output<typeof USAGE>;
