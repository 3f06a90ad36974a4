import { Fault, Halt, type Reply } from "./call.ts";

/** A failed request, as the SDK and the providers' own clients describe one. */
export interface RequestError {
  name?: string;
  message: string;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  cause?: unknown;
}

const BILLING =
  /insufficient_quota|billing_(error|hard_limit|not_active)|credit balance is too low/i;
const BAD_KEY = /API_KEY_INVALID|invalid_api_key|API key (not valid|expired)/i;
const POLICY = /"code":\s*"(content_policy_violation|content_filter|invalid_prompt)"/;
const TOO_LONG =
  /context_length_exceeded|maximum context length|prompt is too long|exceeds? (the )?(available )?context (limit|window|size)|input token count.*exceeds/i;
const NEVER_SENT = /refused|dns error|ENOTFOUND|tcp connect error/i;

/**
 * Sorts out a failed request. A prompt that a filter turned away, or that the model has no room
 * for, is a failed output, and is returned. Anything else is thrown: a `Halt` if a person must act,
 * or else a `Fault`.
 */
export function refusalOrThrow(error: RequestError, target: string, keyName?: string): Reply {
  const { statusCode: code, responseHeaders: headers = {}, responseBody: body = "" } = error;
  const said = `${code === undefined ? "" : `HTTP ${code}: `}${error.message}`;
  const halt = (what: string, wayOut: string): Halt =>
    new Halt("blocked", `${target} ${what} (HTTP ${code}). ${wayOut}`, { detail: said });

  if (code === undefined) {
    const isFree = NEVER_SENT.test(`${error.message} ${error.cause}`);
    throw new Fault("connection_error", said, { isFree });
  }
  if (code < 300) throw new Fault("provider_error", `the response was not readable (${said})`);
  if (code === 402 || BILLING.test(body + error.message)) {
    throw halt("has a billing problem", "Add credit or raise the limit with the provider.");
  }
  if (code === 401 || code === 403 || BAD_KEY.test(body)) {
    const wayOut = keyName ? `Check the key in ${keyName}.` : "Check its key, or set api_key_env.";
    throw halt("was not authorised", wayOut);
  }
  if (code === 404) throw halt("was not found", "Check its model and base_url.");
  if (code === 400 && POLICY.test(body)) return { status: "refused", text: "", costUsd: 0 };
  // Left out, the cases that a smaller model cannot read would never count against it.
  if ((code === 400 || code === 413) && TOO_LONG.test(body + error.message)) {
    const notes = ["the input was too long for the model, which scores 0 as truncated"];
    return { status: "truncated", text: "", costUsd: 0, notes };
  }

  const isTimeout = code === 408 || code === 504;
  const advice = headers["x-should-retry"];
  throw new Fault(code === 429 ? "rate_limit" : isTimeout ? "timeout" : "provider_error", said, {
    canRetry: advice ? advice === "true" : [408, 409, 429].includes(code) || code >= 500,
    // A gateway that gave up says nothing of whether the model behind it went on working.
    isFree: !isTimeout && code !== 502,
    waitMs: askedWait(headers, body),
    summary: `HTTP ${code}`,
  });
}

/** `retry-after-ms`, `Retry-After` as seconds or a date, or Google's `retryDelay`. */
export function askedWait(
  headers: Record<string, string>,
  body = "",
  now = Date.now(),
): number | undefined {
  const after = headers["retry-after"];
  const waits = [
    Number(headers["retry-after-ms"] || NaN),
    Number(after || NaN) * 1000,
    Date.parse(after) - now,
    Number(body.match(/"retryDelay":\s*"([\d.]+)s"/)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
