/**
 * What a provider's error is about, where its words say more than its HTTP status.
 *
 * - `refused`: a filter turned the input away.
 * - `truncated`: the model has no room for the input.
 * - `output_limit`: the request asks for more output than the model can give.
 * - `billing`, `bad_key`: the account cannot make calls.
 */
export type ErrorCause = "refused" | "truncated" | "output_limit" | "billing" | "bad_key";

const REFUSED = anyOf(
  /\b(content_policy_violation|cyber_policy)\b/,
  /code\\?["']:\s*\\?["'](content_filter|invalid_prompt)\b/,
  // OpenRouter
  /flagged_input\\?["']:|requires moderation.*flagged/,
);
const BILLING = anyOf(
  /insufficient_quota|billing_(error|hard_limit|not_active)|credit balance is too low/,
  // Anthropic's spend limits: one that the user set, and that of the account's tier.
  /reached your specified (\w+ )?API usage limits|enforced_spend_limit_reached/,
);
const BAD_KEY = /API_KEY_INVALID|invalid_api_key|API key (not valid|expired)/i;
const OUTPUT_LIMIT =
  /max_(\w+_)?tokens\W* (is too large|must be less than)|maximum allowed number of output tokens/i;
const TOO_LONG = anyOf(
  /context_length_exceeded|exceed_context_size|maximum (context|prompt) length/,
  /(prompt|input) (is )?too long|input token count.*exceeds/,
  /exceeds? (the )?(available |model\S{1,7} )?context (limit|window|size|length)/,
  /(longer|greater) than the (model\S{1,7} )?(context|maximum model) length/,
);

/** The cause that an error's message or body names, if any. */
export function errorCause(text: string): ErrorCause | undefined {
  // A refusal quotes the input, which may hold any of the other wordings.
  if (REFUSED.test(text)) return "refused";
  if (BILLING.test(text)) return "billing";
  if (BAD_KEY.test(text)) return "bad_key";
  if (OUTPUT_LIMIT.test(text)) return "output_limit";
  if (TOO_LONG.test(text)) return isCrowdedOut(text) ? "output_limit" : "truncated";
}

/** The status that a provider's own finish reason stands for; none for an answer that is whole. */
export function finishStatus(reason = ""): "truncated" | "refused" | "provider_error" | undefined {
  if (/^((model_)?length|max_(output_)?tokens|model_context_window_exceeded)$/i.test(reason)) {
    return "truncated";
  }
  if (/^(content_filter(ed)?|refusal|sensitive|guardrail_intervened)$/i.test(reason)) {
    return "refused";
  }
  const brokeOff = /(^|_)error$|^(abort(ed)?|cancell?ed|failed|insufficient_system_resource)$/i;
  return brokeOff.test(reason) ? "provider_error" : undefined;
}

/** Whether an input that fits overflowed only because the output limit took most of the window. */
function isCrowdedOut(text: string): boolean {
  const number = (pattern: RegExp): number => Number(text.match(pattern)?.[1]);
  const window = number(/maximum context length is (\d+)/);
  const input = number(/(\d+) (in (the|your) (messages|prompt)|input tokens|of text input)/);
  const output = number(/(\d+) ((in|for) the (completion|output)|output tokens)/);
  return input < window && output > window / 2;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}
