import { z } from "zod";
import { checked } from "../../../core/checked.ts";
import { normalizeUsage } from "../../../models/usage.ts";
import { ruleFor } from "../../../table/schema.ts";
import { INFRASTRUCTURE_FAILURES, OUTPUT_FAILURES } from "../../../trials/schema/status.ts";
import { TRIAL_SCHEMA } from "../../../trials/schema/trial_schema.ts";
import { calledTools, toTurns } from "../../../trials/transcript.ts";
import { type Failure, Fault, Halt, type Reply } from "../../calls/call.ts";
import { COLUMN_NAME } from "../../plan/check_schema.ts";
import { asText } from "../../plan/json_text.ts";
import type { AppRequest } from "../../plan/run_file_type.ts";

const NEEDS_A_PERSON = ["auth_error", "billing_error"] as const;
const FAULTS = INFRASTRUCTURE_FAILURES.filter((status) => status !== "ungraded");

const APP_REPLY = z.strictObject({
  output: z.unknown().optional(),
  status: z.enum(["ok", ...OUTPUT_FAILURES, ...FAULTS, ...NEEDS_A_PERSON]).default("ok"),
  error: z.string().optional(),
  retry_after: z.number().min(0).optional(),
  cost_usd: z.number().min(0).nullish(),
  usage: z.looseObject({}).optional(),
  model: z.string().optional(),
  response_id: z.string().optional(),
  events: z.record(
    COLUMN_NAME.refine((name) => !ruleFor(TRIAL_SCHEMA, name)),
    z.int().min(0),
  ).optional(),
  state: z.unknown().optional(),
  transcript: z.array(z.unknown())
    .refine((messages) => messages.length === 0 || toTurns(messages) !== null, {
      error: "must be a list of messages, each with a role.",
    }).nullish(),
});

/**
 * Checks what an application gave back. A wrong shape is a mistake in the wiring, not a bad answer.
 */
export function parseAppReply(value: unknown, target: string): Reply {
  let given: z.output<typeof APP_REPLY>;
  try {
    const reply = typeof value === "object" ? value ?? {} : { output: value };
    given = checked(reply, APP_REPLY, () => `The reply of ${target}`);
  } catch (error) {
    const wayOut = 'Give back text, or {"output": ...} with the answer inside.';
    throw new Halt("blocked", `${(error as Error).message.split("\n")[0]} ${wayOut}`, {
      isFree: false,
    });
  }
  const { status, error = status, retry_after: seconds, usage, events, state, model } = given;
  if (status === "auth_error" || status === "billing_error") {
    throw new Halt("blocked", `${target} reports a problem with its key or its bill (${status}).`, {
      detail: error,
      isFree: !given.cost_usd && !usage,
    });
  }
  const reply: Reply = {
    status: OUTPUT_FAILURES.find((failure) => failure === status) ?? "ok",
    text: asText(given.output ?? ""),
    costUsd: given.cost_usd ?? undefined,
    usage: usage && normalizeUsage(usage),
    responseId: given.response_id,
    model,
    events,
    state,
    transcript: toTurns(given.transcript) ?? undefined,
  };
  if (reply.status === status) return reply;
  const hasCalls = calledTools(reply.transcript ?? []).length > 0;
  throw new Fault(status as Failure["status"], error, {
    waitMs: seconds === undefined ? undefined : seconds * 1000,
    isFree: status === "rate_limit",
    paidFor: reply.costUsd !== undefined || usage || events || hasCalls ? reply : undefined,
  });
}

/** Runs one trial of an application. */
export type Launch = (request: AppRequest, signal: AbortSignal) => Promise<Reply>;
