import { Buffer } from "node:buffer";
import { hashJson } from "../../../io/hash.ts";
import { dearestCost, serviceFactor } from "../../../models/price.ts";
import { withServiceTier } from "../../../models/usage.ts";
import { ASSUMED_OUTPUT_TOKENS } from "../../../results/runner.ts";
import { type Call, Halt, type Reply } from "../../calls/call.ts";
import { CHARACTERS_PER_TOKEN } from "../../calls/dry_run_caller.ts";
import { refusalOrThrow, type RequestError } from "../../calls/http_faults.ts";
import { type Chat, type SdkModel, type SdkRequest, userMessage } from "../../plan/chat.ts";
import { permissionProblems } from "../permissions.ts";
import type { ModelSpec } from "../../plan/system_schema.ts";
import type { PriceList } from "../pricing.ts";
import type { Callee } from "../system.ts";
import { connect, type Endpoint, endpointHost, resolveEndpoint } from "./providers.ts";
import { toReply } from "./sdk_reply.ts";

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
  const askedTier = options?.serviceTier ?? options?.service_tier;
  const variables = [keyVariable ?? [], Object.values(spec.headers_env ?? {})].flat();
  const settings = {
    reasoning,
    temperature,
    maxOutputTokens: max_output_tokens,
    // OpenAI would otherwise keep a copy of every case.
    providerOptions: { [provider]: { ...provider === "openai" && { store: false }, ...options } },
  };
  let sdk: Promise<SdkModel> | undefined;
  let outputLimit: Promise<number | undefined> | undefined;

  const ceiling = async (inputTokens: number): Promise<number | string> => {
    const { price } = pricing;
    const needs = `A budget needs to know the most that a call of ${target} can cost.`;
    if (!price) return `${needs} Give it a price, in dollars per million input and output tokens.`;
    const limit = await (outputLimit ??= billableOutput(spec, endpoint, settings)) ??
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
    try {
      return toReply(
        await model.doGenerate({
          ...settings,
          prompt: chat.messages,
          tools: chat.tools.length > 0 ? chat.tools : undefined,
          responseFormat: chat.schema && { type: "json", schema: chat.schema },
          abortSignal,
        }),
        askedTier,
      );
    } catch (error) {
      return refusalOrThrow(requestError(error as Error, target), target, keyVariable);
    }
  };

  return {
    name,
    provider,
    identity,
    variables,
    warnings: pricing.warnings,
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
      const text = JSON.stringify(chat);
      return {
        key: hashJson([identity, text, salt ?? null]),
        target,
        subject,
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
    return { message: error.message, statusCode: 200 };
  }
  if (!error.name.startsWith("AI_") && !(error instanceof TypeError)) throw error;
  throw new Halt("blocked", `${target} cannot be called as it is set up: ${error.message}`);
}

/**
 * The most output tokens that can be billed. For Anthropic the SDK adds a thinking allowance to the
 * limit, so this has it build a request, which is read and never sent.
 */
async function billableOutput(
  spec: ModelSpec,
  endpoint: Endpoint,
  settings: Omit<SdkRequest, "prompt">,
): Promise<number | undefined> {
  let limit = spec.max_output_tokens;
  if (endpoint.provider !== "anthropic") return limit;
  const model = await connect(spec, endpoint, (_, init) => {
    limit = JSON.parse(init!.body as string).max_tokens;
    return Promise.reject(new Error("not sent"));
  });
  await model.doGenerate({ ...settings, prompt: [userMessage(".")] }).then(null, () => {});
  return limit;
}
