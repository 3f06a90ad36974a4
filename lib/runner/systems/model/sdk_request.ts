import type { Chat, Message, SdkRequest } from "../../plan/chat.ts";
import { type CacheMark, cacheMarks, type CacheRule } from "../../plan/logged_settings.ts";
import type { ModelSpec } from "../../plan/system_schema.ts";

type Options = NonNullable<ModelSpec["options"]>;

/** A chat as one provider is sent it. */
export interface ProviderRequest {
  request: SdkRequest;
  /** All that it adds to the model's own settings, for the cache key. */
  text: string;
  /** The logged settings that this provider has no place for. */
  notes: string[];
}

/** The option, by provider, that allows only one tool call at a time. */
const ONE_CALL: Readonly<Record<string, Options>> = {
  openai: { parallelToolCalls: false },
  anthropic: { disableParallelToolUse: true },
  google: {},
};

/** The SDK's request. A model's own `options` come before the settings of a logged call. */
export function toRequest(chat: Chat, spec: ModelSpec, provider: string): ProviderRequest {
  const { schema, settings = {} } = chat;
  const { toolChoice, stopSequences, format, cache, isSerial } = settings;
  const isAnthropic = provider === "anthropic";
  const messages = isAnthropic
    ? withSystemMark(chat.messages, settings.systemCache).flatMap(withBreakpoints)
    : chat.messages.map((message) => cacheMarks(message).length > 0 ? unmarked(message) : message);
  const tools = isAnthropic
    ? chat.tools
    : chat.tools.map(({ providerOptions: _, ...tool }) => tool);
  const logged = format?.schema === schema ? format : undefined;
  const takesStrict = !isAnthropic && provider !== "google";
  const loggedOptions = Object.entries({
    ...isSerial && tools.length > 0 && (ONE_CALL[provider] ?? { parallel_tool_calls: false }),
    ...takesStrict && schema && logged && !logged.strict && { strictJsonSchema: false },
    ...isAnthropic && cache && { cacheControl: cache },
  }).filter(([name]) => spec.options?.[name] === undefined);

  const request: SdkRequest = {
    reasoning: spec.reasoning,
    temperature: spec.temperature,
    maxOutputTokens: spec.max_output_tokens,
    providerOptions: {
      // The SDK looks for a server's options under its label, up to the first dot.
      [provider.split(".")[0]]: {
        // OpenAI would otherwise keep a copy of every case.
        ...provider === "openai" && { store: false },
        ...Object.fromEntries(loggedOptions),
        ...spec.options,
      },
    },
    prompt: messages,
    tools: tools.length > 0 ? tools : undefined,
    toolChoice,
    stopSequences,
    responseFormat: (schema ?? logged) &&
      { type: "json", schema, name: logged?.name, description: logged?.description },
  };
  // Only what changes the request is in the key, so that a journal's answers are found again.
  const text = JSON.stringify({
    messages,
    tools,
    schema,
    toolChoice,
    stopSequences,
    format: schema ? logged?.description : logged && "json",
    options: loggedOptions.length > 0 ? loggedOptions : undefined,
  });
  const hasCache = cache || chat.messages.some((message) => cacheMarks(message).length > 0) ||
    settings.systemCache || chat.tools.some(({ providerOptions }) => providerOptions);
  const lost = [
    ...hasCache && !isAnthropic ? ["cache_control"] : [],
    ...isSerial && provider === "google" ? ["parallel_tool_calls"] : [],
  ];
  const notes = lost.map((name) => `the logged ${name} cannot be sent to it, and was left out`);
  return { request, text, notes };
}

/** A system's own prompt is cached where the logged one that it replaces was. */
function withSystemMark(messages: readonly Message[], rule: CacheRule | undefined): Message[] {
  const systems = messages.filter((message) => message.role === "system");
  if (!rule || systems.some((message) => cacheMarks(message).length > 0)) return [...messages];
  const providerOptions = { anthropic: { cacheControl: rule } };
  return messages.map((one) => one === systems.at(-1) ? { ...one, providerOptions } : one);
}

/** A message in the blocks that its cache marks end. */
function withBreakpoints(marked: Message): Message[] {
  const marks = cacheMarks(marked);
  if (marks.length === 0) return [marked];
  const message = unmarked(marked);
  if (message.role === "system") {
    return blocks(message.content, marks).map(({ text, providerOptions }) => (
      { role: "system", content: text, providerOptions }
    ));
  }
  const inText = marks.filter(({ end }) => end !== undefined);
  const atEnd = marks.find(({ end }) => end === undefined);
  const content = message.content.flatMap((part): object[] =>
    part.type === "text" ? blocks(part.text, inText) : [part]
  );
  const providerOptions = atEnd && { anthropic: { cacheControl: atEnd.rule } };
  return [{ ...message, content, providerOptions } as Message];
}

function blocks(
  text: string,
  marks: readonly CacheMark[],
): { type: "text"; text: string; providerOptions?: Message["providerOptions"] }[] {
  let from = 0;
  return [...marks, { end: undefined, rule: undefined }].flatMap(({ end = text.length, rule }) => {
    const block = text.slice(from, end);
    // The logged blocks were joined with a line break.
    from = end + 1;
    const providerOptions = rule && { anthropic: { cacheControl: rule } };
    return block === "" ? [] : [{ type: "text", text: block, providerOptions } as const];
  });
}

function unmarked({ providerOptions: _, ...message }: Message): Message {
  return message as Message;
}
