import { Buffer } from "node:buffer";
import { hashJson } from "../../../io/hash.ts";
import { dearestCost, serviceFactor } from "../../../models/price.ts";
import { errorCause } from "../../../models/provider_errors.ts";
import { withServiceTier } from "../../../models/usage.ts";
import { ASSUMED_OUTPUT_TOKENS } from "../../../results/runner.ts";
import { type Call, Halt, type Reply } from "../../calls/call.ts";
import { CHARACTERS_PER_TOKEN } from "../../calls/dry_run_caller.ts";
import { refusalOrThrow, type RequestError } from "../../calls/http_faults.ts";
import type { Chat, SdkModel } from "../../plan/chat.ts";
import { permissionProblems } from "../permissions.ts";
import type { ModelSpec } from "../../plan/system_schema.ts";
import type { PriceList } from "../pricing.ts";
import type { Callee } from "../system.ts";
import { checkInputCount } from "./cut_input.ts";
import { connect, type Endpoint, endpointHost, resolveEndpoint } from "./providers.ts";
import { isFromOllama, toReply } from "./sdk_reply.ts";
import { toRequest } from "./sdk_request.ts";
import { effortWarning, optionWarning, requestBody, unknownOptions } from "./unsent.ts";

/** Providers add instructions of their own for tools and schemas, and bill them. */
const HIDDEN_INPUT_TOKENS = 1000;

/** A model that can be asked. */
export interface Model extends Callee {
  /** `provider/model`, as the run file has it. */
  name: string;
  provider: string;
  identity: object;
  /** One request. `salt` is whatever makes it another call than the same words sent before. */
  call(chat: Chat, about: { subject: string; salt?: unknown }): Call;
  /** The body that a call would send; none if the model cannot be called as it is set up. */
  requestBody(chat: Chat): Promise<string | undefined>;
}

/** `target` is for messages and accounts: `system small`. */
export async function loadModel(
  spec: ModelSpec,
  target: string,
  prices: PriceList,
): Promise<Model> {
  const endpoint = resolveEndpoint(spec, target);
  const { provider, baseURL, keyVariable } = endpoint;
  const { model: name, api, reasoning, temperature, max_output_tokens, options } = spec;
  const identity = {
    model: name,
    baseURL,
    api,
    reasoning,
    temperature,
    max_output_tokens,
    options,
  };
  const pricing = await prices(spec);
  const unknown = await unknownOptions(spec, endpoint);
  const otherEffort = await effortWarning(spec, endpoint, target);
  // A tier that is never asked for must not set the price.
  const askedTier = ["serviceTier", "service_tier"].filter((key) => !unknown.includes(key))
    .map((key) => options?.[key]).find(Boolean);
  const variables = [keyVariable ?? [], Object.values(spec.headers_env ?? {})].flat();
  let sdk: Promise<SdkModel> | undefined;
  let outputLimit: Promise<number | undefined> | undefined;

  const ceiling = async (inputTokens: number): Promise<number | string> => {
    const { price } = pricing;
    const needs = `A budget needs to know the most that a call of ${target} can cost.`;
    if (!price) return `${needs} Give it a price, in dollars per million input and output tokens.`;
    const limit = await (outputLimit ??= billableOutput(spec, endpoint)) ??
      price.contextWindow;
    if (limit === undefined && price.output !== 0) return `${needs} Give it max_output_tokens.`;
    const factor = serviceFactor(price, withServiceTier({}, askedTier));
    if (Number.isNaN(factor)) {
      return `${needs} Give its price a service_tiers entry for ${askedTier}.`;
    }
    // A provider may fall back from a cheaper tier to the standard one.
    return Math.max(1, factor) * dearestCost(price, inputTokens + HIDDEN_INPUT_TOKENS, limit ?? 0);
  };

  const send = async (chat: Chat, abortSignal: AbortSignal): Promise<Reply> => {
    const model = await (sdk ??= connect(spec, endpoint));
    const { request, notes } = toRequest(chat, spec, provider);
    // Ollama bills nothing, so a second request needs no place in the budget.
    const recount = async (other: Chat): Promise<number | null | undefined> => {
      const { request } = toRequest(other, { ...spec, max_output_tokens: 1 }, provider);
      try {
        return toReply(await model.doGenerate({ ...request, abortSignal }), {}).usage?.inputTokens;
      } catch (error) {
        // A server that refuses a longer input has not cut this one.
        if (errorCause((error as Error).message) !== "truncated") throw error;
      }
    };
    try {
      const start = performance.now();
      const result = await model.doGenerate({ ...request, abortSignal });
      const latencyMs = Math.round(performance.now() - start);
      const warnings = result.warnings.filter((warning) =>
        !(otherEffort && "feature" in warning && warning.feature.startsWith("reasoning"))
      );
      const asked = { tier: askedTier, outputLimit: max_output_tokens };
      const reply = toReply({ ...result, warnings }, asked);
      if (notes.length > 0) reply.notes = [...reply.notes ?? [], ...notes];
      const isPriced = Boolean(pricing.price?.input);
      if (!isFromOllama(result, { isPriced })) return await checkInputCount(reply, chat);
      return await checkInputCount({ ...reply, latencyMs }, chat, recount);
    } catch (error) {
      return refusalOrThrow(requestError(error as Error, target), target, keyVariable);
    }
  };

  return {
    name,
    provider,
    identity,
    variables,
    warnings: [
      ...pricing.warnings,
      ...otherEffort ? [otherEffort] : [],
      ...unknown.map((path) => optionWarning(path, target)),
    ],
    requestBody: (chat) => requestBody(spec, endpoint, chat),
    price: pricing.price,
    async problems(hasBudget) {
      const unset = variables.filter((variable) => !Deno.env.get(variable)?.trim())
        .map((variable) => `${variable} is not set, and ${target} needs it. Export it first.`);
      const most = hasBudget ? await ceiling(0) : 0;
      // Loading now keeps it out of the first call's latency.
      await (sdk ??= connect(spec, endpoint));
      const host = endpointHost(endpoint);
      const barred = await permissionProblems({ name: "net", host }, `to reach ${host}`);
      return [...unset, ...barred, ...typeof most === "string" ? [most] : []];
    },
    call(chat, { subject, salt }) {
      const { text } = toRequest(chat, spec, provider);
      return {
        key: hashJson([identity, text, salt ?? null]),
        target,
        subject,
        recipient: { model: name, host: endpointHost(endpoint) },
        // No token is shorter than a byte.
        ceiling: () => ceiling(Buffer.byteLength(text)),
        estimate: (output = Math.min(ASSUMED_OUTPUT_TOKENS, max_output_tokens ?? Infinity)) =>
          pricing.cost({
            usage: withServiceTier({
              inputTokens: text.length / CHARACTERS_PER_TOKEN,
              outputTokens: output,
            }, askedTier),
          }),
        price: pricing.cost,
        perform: (signal) => send(chat, signal),
      };
    },
  };
}

/**
 * A failure of the request passes through. One of the SDK's own, over a setting, needs a person.
 */
function requestError(error: Error, target: string): RequestError {
  if (error.name === "AI_APICallError" || /fetch|sending request/i.test(error.message)) {
    return error;
  }
  if (/^AI_(InvalidResponseData|JSONParse|EmptyResponseBody)/.test(error.name)) {
    const { data } = error as { data?: unknown };
    return { message: error.message, statusCode: 200, responseBody: data };
  }
  if (!error.name.startsWith("AI_") && !(error instanceof TypeError)) throw error;
  throw new Halt("blocked", `${target} cannot be called as it is set up: ${error.message}`);
}

/** The most output tokens that can be billed. For Anthropic the SDK adds a thinking allowance. */
async function billableOutput(spec: ModelSpec, endpoint: Endpoint): Promise<number | undefined> {
  const body = endpoint.provider === "anthropic" && await requestBody(spec, endpoint);
  return body ? JSON.parse(body).max_tokens : spec.max_output_tokens;
}
