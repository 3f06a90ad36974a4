import { ParityError, quote } from "../../../core/error.ts";
import { suggest } from "../../../core/suggest.ts";
import type { SdkModel } from "../../plan/chat.ts";
import { parsedJson } from "../../plan/json_text.ts";
import type { ModelSpec } from "../../plan/system_schema.ts";

/** The providers that need no `base_url`, and where each one's key is by default. */
const KEY_VARIABLES: Readonly<Record<string, readonly string[]>> = {
  openai: ["OPENAI_API_KEY"],
  anthropic: ["ANTHROPIC_API_KEY"],
  google: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
};
/** The SDK reads these, so they are part of what a system is. */
const URL_VARIABLES: Readonly<Record<string, string>> = {
  openai: "OPENAI_BASE_URL",
  anthropic: "ANTHROPIC_BASE_URL",
};
const USUAL_HOSTS: Readonly<Record<string, string>> = {
  openai: "api.openai.com",
  anthropic: "api.anthropic.com",
  google: "generativelanguage.googleapis.com",
};

/** Where a model is, and how to be let in. */
export interface Endpoint {
  provider: string;
  modelId: string;
  baseURL: string | undefined;
  /** Absent if no key is sent. */
  keyVariable: string | undefined;
}

/** Splits `provider/model`. A provider's usual key never goes to an address of the run file's. */
export function resolveEndpoint(spec: ModelSpec, target: string): Endpoint {
  const [, provider, modelId] = spec.model.match(/^([\w.-]+)\/(.+)$/) ?? [];
  const isKnown = Object.hasOwn(KEY_VARIABLES, provider);
  if (provider === undefined || (!isKnown && spec.base_url === undefined)) {
    throw new ParityError(
      "invalid_settings",
      `The model of ${target} is ${quote(spec.model)}. Write openai/NAME, anthropic/NAME or ` +
        "google/NAME; or, for an OpenAI-compatible server, LABEL/NAME with a base_url." +
        (provider === undefined ? "" : suggest(provider, Object.keys(KEY_VARIABLES))),
      { target },
    );
  }
  const usual = spec.base_url === undefined ? KEY_VARIABLES[provider] : [];
  const urlVariable = isKnown ? URL_VARIABLES[provider] : undefined;
  return {
    provider,
    modelId,
    baseURL: spec.base_url ?? (urlVariable && Deno.env.get(urlVariable) || undefined),
    keyVariable: spec.api_key_env ?? usual.find((name) => Deno.env.get(name)) ?? usual[0],
  };
}

/** The host and port that a model's calls go to. */
export function endpointHost({ provider, baseURL }: Endpoint): string {
  const url = URL.parse(baseURL ?? "");
  if (!url?.hostname) return `${USUAL_HOSTS[provider]}:443`;
  return `${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}`;
}

/** The SDK's model. Only the provider that is used gets loaded. */
export async function connect(
  spec: ModelSpec,
  { provider, modelId, baseURL, keyVariable }: Endpoint,
  fetch?: typeof globalThis.fetch,
): Promise<SdkModel> {
  const secret = (name: string): string => Deno.env.get(name)?.trim() ?? "";
  const key = keyVariable && secret(keyVariable);
  const headers = Object.fromEntries(
    Object.entries(spec.headers_env ?? {}).map(([header, name]) => [header, secret(name)]),
  );
  // Without a key of some kind, these three would look for the usual one themselves.
  const settings = { baseURL, apiKey: key || "none", headers, fetch };
  if (provider === "openai") {
    const openai = (await import("@ai-sdk/openai")).createOpenAI(settings);
    return spec.api === "chat" ? openai.chat(modelId) : openai.responses(modelId);
  }
  if (provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ ...settings, fetch: fetch ?? fetchMessage })(modelId);
  }
  if (provider === "google") {
    return (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(modelId) as SdkModel;
  }
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    ...settings,
    name: provider,
    baseURL: baseURL!,
    apiKey: key,
    supportsStructuredOutputs: true,
  })(modelId) as SdkModel;
}

/**
 * Ollama writes an empty answer's content as `null`. The SDK cannot read that, so the answer would
 * be left out of the score.
 */
async function fetchMessage(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  const message = Object(parsedJson(await response.clone().text().catch(() => "")));
  if (message.type !== "message" || message.content !== null) return response;
  await response.body?.cancel();
  return Response.json({ ...message, content: [] });
}
