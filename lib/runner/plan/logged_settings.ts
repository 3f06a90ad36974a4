import { z } from "zod";

/** Anthropic's `cache_control`. */
export const CACHE_RULE = z.object({ type: z.string(), ttl: z.string().optional() }).optional()
  .catch(undefined);

export type CacheRule = NonNullable<z.output<typeof CACHE_RULE>>;

/**
 * A `cache_control` after the first `end` characters of a message's text, or else after all of it.
 */
export type CacheMark = { end?: number; rule: CacheRule };

/** What a logged request asks for beside its messages and tools. */
export interface LoggedSettings {
  toolChoice?: { type: "none" | "required" } | { type: "tool"; toolName: string };
  /** At most one tool call at a time. */
  isSerial?: boolean;
  stopSequences?: string[];
  /** JSON output: any JSON, unless there is a schema. */
  format?: { schema?: object; name?: string; description?: string; strict?: boolean | null };
  /** The `cache_control` of the whole request, and that of its system prompt. */
  cache?: CacheRule;
  systemCache?: CacheRule;
}

const CHOICES = { auto: undefined, none: "none", any: "required", required: "required" } as const;
const CHOICE = z.enum(["auto", "none", "any", "required"])
  .transform((name) => CHOICES[name] && { type: CHOICES[name] });
const NAMED = z.object({ name: z.string() })
  .transform(({ name }) => ({ type: "tool", toolName: name } as const));

/** The settings that are replayed, in OpenAI's and Anthropic's forms. */
const SETTINGS = {
  tool_choice: z.union([
    CHOICE,
    NAMED,
    z.object({ function: NAMED }).transform((choice) => choice.function),
    z.object({ type: CHOICE }).transform((choice) => choice.type),
  ]),
  parallel_tool_calls: z.boolean(),
  stop: z.union([z.string().transform((text) => [text]), z.array(z.string())]),
  stop_sequences: z.array(z.string()),
  cache_control: CACHE_RULE,
  response_format: z.union([
    z.object({
      json_schema: z.object({
        schema: z.record(z.string(), z.unknown()),
        name: z.string().optional(),
        description: z.string().optional(),
        strict: z.boolean().nullish(),
      }),
    }).transform((format) => format.json_schema),
    z.object({ type: z.literal("json_object") }).transform(() => ({})),
    z.object({ type: z.literal("text") }).transform(() => undefined),
  ]),
};

/** Keys that are read elsewhere, or that have no bearing on the answer. */
const NO_SETTING =
  /^(messages|system|tools|history|model|metadata|user|store|stream(_options)?|safety_identifier)$/;

/** A request's settings, and the names of those that a replay cannot keep. */
export function readSettings(
  request: Readonly<Record<string, unknown>>,
  toolNames: readonly string[],
): { settings: LoggedSettings; leftOut: string[] } {
  const given = Object.keys(request).filter((key) => (request[key] ?? null) !== null);
  const leftOut = new Set(given.filter((key) => !NO_SETTING.test(key)));
  const read = <Key extends keyof typeof SETTINGS>(
    key: Key,
  ): z.output<typeof SETTINGS[Key]> | undefined => {
    if (!leftOut.has(key)) return undefined;
    const { success, data } = SETTINGS[key].safeParse(request[key]);
    if (success) leftOut.delete(key);
    return data as z.output<typeof SETTINGS[Key]>;
  };
  const choice = read("tool_choice");
  const canChoose = choice?.type === "tool"
    ? toolNames.includes(choice.toolName)
    : toolNames.length > 0;
  if (choice && choice.type !== "none" && !canChoose) leftOut.add("tool_choice");
  const stops = [...read("stop") ?? [], ...read("stop_sequences") ?? []];
  const { disable_parallel_tool_use } = Object(request.tool_choice);
  const settings: LoggedSettings = {
    toolChoice: canChoose ? choice : undefined,
    isSerial: read("parallel_tool_calls") === false || disable_parallel_tool_use === true,
    stopSequences: stops.length > 0 ? stops : undefined,
    format: read("response_format"),
    cache: read("cache_control"),
  };
  return { settings, leftOut: [...leftOut] };
}

/** What a message carries its cache marks in, until the provider is known. */
export function markedWith(
  marks: CacheMark[],
): { providerOptions?: { logged: { marks: CacheMark[] } } } {
  return marks.length > 0 ? { providerOptions: { logged: { marks } } } : {};
}

/** The cache marks of a logged message. */
export function cacheMarks(message: { providerOptions?: { logged?: object } }): CacheMark[] {
  return (message.providerOptions?.logged as { marks?: CacheMark[] } | undefined)?.marks ?? [];
}
