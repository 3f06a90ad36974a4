import { errorCause } from "../../models/provider_errors.ts";
import { asText, parsedJson } from "../plan/json_text.ts";
import { Fault, Halt, type Reply } from "./call.ts";

/** A failed request, as the SDK and the providers' own clients describe one. */
export interface RequestError {
  name?: string;
  message: string;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  /** Text, or JSON that has been parsed. */
  responseBody?: unknown;
  cause?: unknown;
}

/** The statuses with which servers and gateways turn an input away. */
const INPUT_STATUSES = [400, 403, 413, 422, 500];
/** OpenAI's Responses reports these in a response that failed, which the SDK calls a 400. */
const FAILED_RESPONSES: Readonly<Record<string, number>> = {
  server_error: 500,
  rate_limit_exceeded: 429,
};
const NEVER_SENT = /refused|dns error|ENOTFOUND|tcp connect error/i;

/**
 * Sorts out a failed request. A prompt that a filter turned away, or that the model has no room
 * for, is a failed output, and is returned. Anything else is thrown: a `Halt` if a person must act,
 * or else a `Fault`.
 */
export function refusalOrThrow(error: RequestError, target: string, keyName?: string): Reply {
  const headers = error.responseHeaders ?? {};
  const body = asText(error.responseBody);
  const { code, message } = reportedError(error, body);
  const said = `${code === undefined ? "" : `HTTP ${code}: `}${message}`;
  const halt = (what: string, wayOut: string): Halt =>
    new Halt("blocked", `${target} ${what} (HTTP ${code}). ${wayOut}`, { detail: said });

  if (code === undefined) {
    const isFree = NEVER_SENT.test(`${error.message} ${error.cause}`);
    throw new Fault("connection_error", said, { isFree });
  }
  if (code < 300) throw new Fault("provider_error", `the response was not readable (${said})`);
  const cause = errorCause(`${body} ${message}`);
  if (INPUT_STATUSES.includes(code)) {
    if (cause === "refused") return { status: "refused", text: "", costUsd: 0 };
    // Left out, the cases that a smaller model cannot read would never count against it.
    if (cause === "truncated") {
      const notes = ["the input was too long for the model, which scores 0 as truncated"];
      return { status: "truncated", text: "", costUsd: 0, notes };
    }
    if (cause === "output_limit") {
      throw halt("has no room for the output that it is asked for", "Lower its max_output_tokens.");
    }
  }
  if (code === 402 || cause === "billing") {
    throw halt("has a billing problem", "Add credit or raise the limit with the provider.");
  }
  if (code === 401 || code === 403 || cause === "bad_key") {
    const wayOut = keyName ? `Check the key in ${keyName}.` : "Check its key, or set api_key_env.";
    throw halt("was not authorised", wayOut);
  }
  if (code === 404) throw halt("was not found", "Check its model and base_url.");

  const isTimeout = code === 408 || code === 504;
  const advice = headers["x-should-retry"];
  throw new Fault(code === 429 ? "rate_limit" : isTimeout ? "timeout" : "provider_error", said, {
    canRetry: advice ? advice === "true" : [408, 409, 429].includes(code) || code >= 500,
    // A gateway that gave up says nothing of whether the model behind it went on working.
    isFree: !isTimeout && code !== 502 && code === error.statusCode,
    waitMs: askedWait(headers, body),
    summary: `HTTP ${code}`,
  });
}

/**
 * The status and the words of an error. The SDK reads them only in its provider's form, and a
 * gateway that has already answered 200 gives the real status in the body.
 */
function reportedError(
  { statusCode, message }: RequestError,
  responseBody: string,
): { code: number | undefined; message: string } {
  const body = Object(parsedJson(responseBody));
  const { error } = body;
  const isLate = statusCode === 200 && Number.isInteger(error?.code) && error.code >= 400 &&
    error.code < 600;
  const failed = body.status === "failed" ? FAILED_RESPONSES[error?.code] : undefined;
  const words = [error?.message, error, body.message, body.detail]
    .find((text) => typeof text === "string" && text !== "");
  const other = statusCode! >= 400 && !error?.message ? responseBody.trim() : "";
  return {
    code: isLate ? error.code : failed ?? statusCode,
    // OpenRouter's own message is "Provider returned error".
    message: [words ?? (other || message), error?.metadata?.raw]
      .filter((text) => typeof text === "string").join(": "),
  };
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
