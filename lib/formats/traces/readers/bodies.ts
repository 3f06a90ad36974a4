/** The bodies of a call to a model's API, which most formats hold in some field. */

import { normalizeUsage, type Usage, withServiceTier } from "../../../models/usage.ts";
import { type Fields, isObject } from "../../json/lines.ts";
import { isDefinition, readInstructions, readMessages, readTools } from "../messages.ts";
import { LEFT_OUT, type Span } from "../span.ts";
import { decoded, fields, firstNumber, firstText, items } from "../values.ts";

/** How messages and bodies start, in JSON or as Python prints them. As text, they did not parse. */
const CUT_JSON = /^[\s[]*\{\s*["'](role|content|parts|messages|contents|model|id|choices|lc)["']/;
const HOSTED_TOOL = /^((?!function_|tool_|custom_tool_)\w+_call|(server|mcp)_tool_use)$/;

/** What a request says: Chat, Responses, Anthropic's or Gemini's, or only its messages. */
export function readRequest(value: unknown): Partial<Span> {
  const body = decoded(value);
  const request = { ...fields(fields(body).config), ...fields(body) };
  const given = request.messages ?? request.contents ?? request.input ?? request.prompt ?? body;
  const messages = decoded(given) ?? undefined;
  const isText = typeof messages === "string" && messages !== "" && !CUT_JSON.test(messages);
  const input = readMessages(isText ? { role: "user", content: given } : messages);
  const masked = items(messages).filter(isDefinition).map((message) => fields(message).content);
  const isGiven = Object.keys(messages ?? {}).length > 0;
  return {
    model: firstText(request.model),
    input,
    instructions: readInstructions(
      request.instructions ?? request.system ?? request.system_instruction ??
        request.systemInstruction,
    ),
    tools: readTools(request.tools ?? request.functions ?? masked),
    settings: readSettings(request),
    previousResponseId: firstText(request.previous_response_id),
    leftOut: isGiven && !input ? LEFT_OUT.cutOff : undefined,
  };
}

/** What a response says: any API's body, LangChain's result, or only its message or text. */
export function readResponse(value: unknown): Partial<Span> {
  const body = decoded(value) ?? undefined;
  const response = fields(body);
  // Further choices are other answers to the same request.
  const choice = fields(
    items(response.choices ?? response.candidates ?? response.generations).flat()[0],
  );
  const message = response.role
    ? response
    : choice.message ?? choice.content ?? choice.text ?? response.output ?? response.message ??
      response.messages ?? response.content ?? body;
  const isBody = message !== body || "usage" in response || "error" in response;
  const isCut = typeof body === "string" && CUT_JSON.test(body);
  const said = typeof message === "string" ? undefined : readMessages(message);
  // An application's structured answer is neither a message nor a body.
  const plain = isBody ? firstText(message) : firstText(value) ?? (body && JSON.stringify(body));
  const langChain = fields(fields(message).kwargs ?? message);
  const metadata = fields(langChain.response_metadata);
  const usage = readUsage(langChain.usage_metadata) ??
    readUsage(response.usage ?? response.usageMetadata ?? response.usage_metadata) ??
    readUsage(fields(response.llm_output).token_usage);
  const parts = items(fields(message).content ?? message).map(fields);
  const isHosted = parts.some(({ type }) => HOSTED_TOOL.test(`${type}`));
  return {
    model: isBody || said ? firstText(response.model, metadata.model_name) : undefined,
    output: said ?? (plain && !isCut ? [{ role: "assistant", content: `${plain}` }] : undefined),
    usage: usage && withServiceTier(usage, response.service_tier ?? metadata.service_tier),
    responseId: isBody ? firstText(response.id, metadata.id) : undefined,
    hasFailed: Boolean(response.error) || response.status === "failed" || undefined,
    leftOut: isCut ? LEFT_OUT.cutOff : isHosted ? LEFT_OUT.hostedTool : undefined,
  };
}

/** A usage object. One with no count above zero is how many logs write that they do not know. */
export function readUsage(value: unknown): Usage | undefined {
  if (!isObject(value) || !Object.values(value).some((count) => Number(count) > 0)) return;
  const counts = Object.entries(value).map(([key, count]) => [key, firstNumber(count) ?? count]);
  return normalizeUsage(Object.fromEntries(counts));
}

/**
 * The settings that say what an answer must be, by their Chat names. Those that tune one model,
 * such as its temperature, are left to each system.
 */
export function readSettings(request: Fields): Fields | undefined {
  const choice = decoded(request.tool_choice);
  const { type = choice, name, toolName, function: named } = fields(choice);
  const tool = firstText(name, toolName, fields(named).name);
  const mode = type === "any" ? "required" : type;
  const { type: formatType, ...schema } = fields(
    request.response_format ?? fields(request.text).format,
  );
  const settings = {
    ...(mode === "required" || mode === "none") && { tool_choice: mode },
    ...tool && { tool_choice: { type: "function", function: { name: tool } } },
    ...request.parallel_tool_calls === false && { parallel_tool_calls: false },
    ...formatType === "json_object" && { response_format: { type: formatType } },
    ...formatType === "json_schema" &&
      { response_format: { type: formatType, json_schema: schema.json_schema ?? schema } },
  };
  return Object.keys(settings).length > 0 ? settings : undefined;
}
