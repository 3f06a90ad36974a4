import { quote } from "../../../core/error.ts";
import { type Notice, notice } from "../../../core/notice.ts";
import { type Chat, userMessage } from "../../plan/chat.ts";
import { EFFORTS, type ModelSpec } from "../../plan/system_schema.ts";
import { connect, type Endpoint } from "./providers.ts";
import { toRequest } from "./sdk_request.ts";

const ANY_CHAT: Chat = { messages: [userMessage(".")], tools: [] };
/** No option takes this value, so the SDK refuses it or passes it on if it reads the option. */
const MISFIT = [[{ misfit: true }]];

/** The body that the SDK would send, which is read and never sent; none if the SDK refuses. */
export async function requestBody(
  spec: ModelSpec,
  endpoint: Endpoint,
  chat: Chat = ANY_CHAT,
): Promise<string | undefined> {
  let body: string | undefined;
  const model = await connect(spec, endpoint, (_, init) => {
    body = init!.body as string;
    return Promise.reject(new Error("not sent"));
  });
  await model.doGenerate(toRequest(chat, spec, endpoint.provider).request).then(null, () => {});
  return body;
}

/** Whether a request's body has a reasoning effort under its own name. */
export function namesEffort(body: string, effort: string): boolean {
  return new RegExp(`(effort|level)":"${effort}"`, "i").test(body);
}

/** A warning if the model's `reasoning` is sent as another effort is, or not at all. */
export async function effortWarning(
  spec: ModelSpec,
  endpoint: Endpoint,
  target: string,
): Promise<Notice | undefined> {
  const { reasoning } = spec;
  const body = reasoning && await requestBody(spec, endpoint);
  if (!reasoning || !body || namesEffort(body, reasoning)) return undefined;
  const alike: string[] = [];
  for (const other of EFFORTS.filter((effort) => effort !== reasoning)) {
    if (await requestBody({ ...spec, reasoning: other }, endpoint) === body) alike.push(other);
  }
  const sentAs = EFFORTS.find((effort) => namesEffort(body, effort));
  const isIgnored = alike.length === EFFORTS.length - 1;
  if (alike.length === 0 && !sentAs) return undefined;
  const fate = sentAs
    ? `is sent as ${quote(sentAs)}`
    : isIgnored
    ? "is not sent: the model takes none, or its options set another"
    : `is sent just as ${quote(alike[0])} is`;
  const text = `The reasoning ${quote(reasoning)} of ${target} ${fate}.`;
  return notice("effort_not_sent", text, { target, reasoning, sentAs });
}

/** The paths of the `options` that the SDK drops because it does not know them. */
export async function unknownOptions(spec: ModelSpec, endpoint: Endpoint): Promise<string[]> {
  const body = spec.options && await requestBody(spec, endpoint);
  if (!body) return [];
  const unknown: string[] = [];
  const visit = async (value: unknown, path: string[]): Promise<void> => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return;
    for (const [name, inner] of Object.entries(value)) {
      const options = structuredClone(spec.options);
      const parent = path.reduce((outer, key) => outer[key] as typeof outer, options!);
      parent[name] = MISFIT;
      const isRead = await requestBody({ ...spec, options }, endpoint) !== body;
      if (isRead) await visit(inner, [...path, name]);
      else unknown.push([...path, name].join("."));
    }
  };
  await visit(spec.options, []);
  return unknown;
}

/** What to say of an option that the SDK does not know. */
export function optionWarning(path: string, target: string): Notice {
  const hint = path.includes("_") ? " Its names are in camel case, such as serviceTier." : "";
  return notice(
    "option_not_sent",
    `The option ${quote(path)} of ${target} is not sent: the SDK has none of that name.${hint}`,
    { target, path },
  );
}
