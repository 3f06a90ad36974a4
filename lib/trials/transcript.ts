/**
 * Conversations and tool calls in one shape. The browser bundles this file, so it imports nothing.
 */

/** One step of a trial: a message, the assistant's calls to tools, or a tool's result. */
export interface Turn {
  role: "system" | "user" | "assistant" | "tool";
  /** Its text; empty for an assistant that only calls tools. */
  content: string;
  /** `arguments` is JSON text. */
  tool_calls?: { name: string; arguments: string }[];
  /** The tool that gave this result. */
  name?: string;
}

/** A turn with the ids, as they were logged, that tie a tool's result to its call. */
export interface LinkedTurn extends Turn {
  tool_calls?: { id?: unknown; name: string; arguments: string }[];
  tool_call_id?: unknown;
}

type Fields = Record<string, unknown>;

/** One part of a message. */
type Piece =
  | { kind: "text"; text: string }
  | { kind: "call"; id: unknown; name: string; arguments: string }
  | { kind: "result"; id: unknown; name?: unknown; text: string };

const ROLES = new Map<unknown, Turn["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

const REASONING = /^(reasoning(-file)?|(redacted_)?thinking|step-start)$/;
const CALL = /^(\w*tool_use|tool-call|\w+_call)$/;
const RESULT = /^(\w*tool_result|tool-result|\w+_call_output)$/;
/** The AI SDK's interface messages keep a call and its result in one part. */
const CALL_WITH_RESULT = /^(tool-(?!call$|result$|approval-).+|dynamic-tool)$/;
const MEDIA = /^(?:input_|output_)?(image|audio|video|document|file)(?![a-z])/;

/** The longest name that OpenAI allows a tool, in the characters that MCP allows. */
const TOOL_NAME = /^[A-Za-z_][\w.-]{0,63}$/;
const NO_TOOLS = "none";
const UNNAMED_TOOL = "other";

/**
 * The turns of a list of messages as OpenAI, Anthropic, Google, Inspect or the AI SDK write it, or
 * of a request that holds one; `null` for anything else. Reasoning is left out, and an image or a
 * file becomes a placeholder such as `[image]`.
 */
export function toTurns(value: unknown): Turn[] | null {
  return readTurns(value, false);
}

/** The same turns with their ids, for a conversation that will be sent to a model again. */
export function toLinkedTurns(value: unknown): LinkedTurn[] | null {
  return readTurns(value, true);
}

function readTurns(value: unknown, keepsIds: boolean): LinkedTurn[] | null {
  const { system, messages = value } = fields(value);
  if (!Array.isArray(messages) || messages.length === 0) return null;
  const turns: LinkedTurn[] = system ? [{ role: "system", content: plainText(system) }] : [];
  const toolOfCall = new Map<unknown, string>();
  for (const message of messages.map(fields)) {
    const role = ROLES.get(message.role);
    // OpenAI's Responses lists calls, results and reasoning beside the messages, with no role.
    if (!role && ![CALL, RESULT, REASONING].some((type) => type.test(`${message.type}`))) {
      return null;
    }
    let open: LinkedTurn | undefined;
    for (const piece of role ? messagePieces(message, role) : partPieces(message)) {
      if (piece.kind === "result") {
        const name = typeof piece.name === "string" ? piece.name : toolOfCall.get(piece.id);
        const link = keepsIds && { tool_call_id: piece.id };
        turns.push({ role: "tool", content: piece.text, ...name && { name }, ...link });
        open = undefined;
        continue;
      }
      if (!open) turns.push(open = { role: role ?? "assistant", content: "" });
      if (piece.kind === "text") open.content += (open.content && "\n") + piece.text;
      else {
        if (piece.id !== undefined) toolOfCall.set(piece.id, piece.name);
        const link = keepsIds && { id: piece.id };
        (open.tool_calls ??= []).push({ name: piece.name, arguments: piece.arguments, ...link });
      }
    }
  }
  return turns;
}

/** The turns of a `transcript` cell; `null` for one that is not a list of messages. */
export function parseTranscript(cell: string): Turn[] | null {
  if (!/^\s*[[{]/.test(cell)) return null;
  try {
    return toTurns(JSON.parse(cell));
  } catch {
    return null;
  }
}

/** A `transcript` cell. One question and one answer get none: `input` and `output` hold those. */
export function transcriptCell(turns: readonly Turn[] | null | undefined): string | undefined {
  const said = turns?.filter(({ role }) => role !== "system") ?? [];
  const roles = new Set(said.map(({ role }) => role));
  const isMore = said.length > roles.size ||
    said.some(({ role, tool_calls }) => role === "tool" || tool_calls);
  return isMore ? JSON.stringify(turns) : undefined;
}

/** The tool of each call in these turns, in order. */
export function calledTools(turns: readonly Turn[]): string[] {
  return turns.flatMap(({ tool_calls = [] }) => tool_calls.map(({ name }) => name));
}

/**
 * A `tools_called` cell: each tool once, or `none`. The column is not private, so a name that is no
 * plain identifier becomes `other`.
 */
export function toolsCalledCell(tools: readonly string[]): string {
  const names = tools.map((name) =>
    TOOL_NAME.test(name) && name.toLowerCase() !== NO_TOOLS ? name : UNNAMED_TOOL
  );
  return [...new Set(names)].join(",") || NO_TOOLS;
}

/** The tools that a `tools_called` cell names, as a list with commas, in JSON or as Python's. */
export function parseToolsCalled(cell: string): string[] {
  const text = cell.trim();
  if (text.toLowerCase() === NO_TOOLS) return [];
  const listed = jsonList(text)?.map((call) =>
    typeof call === "string" ? call : toolCall(fields(call)).name
  );
  if (listed) return listed;
  const names = text.replace(/^\[(.*)\]$/s, "$1").split(/[,;|\n]/)
    .map((name) => name.trim().replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
  // The single words between the commas of a sentence are no tools.
  return names.every((name) => TOOL_NAME.test(name)) ? names : [UNNAMED_TOOL];
}

function messagePieces(message: Fields, role: Turn["role"]): Piece[] {
  const content = message.content ?? message.parts ?? message.refusal;
  const parts = [content ?? []].flat();
  if (role === "tool" && !parts.some((part) => RESULT.test(`${fields(part).type}`))) {
    const text = [plainText(content), plainText(fields(message.error).message)].filter(Boolean);
    const name = message.name ?? message.function;
    return [{ kind: "result", id: message.tool_call_id, name, text: text.join("\n") }];
  }
  const calls = [message.tool_calls ?? message.function_call ?? []].flat();
  return [...parts.flatMap(partPieces), ...calls.map((call) => toolCall(fields(call)))];
}

function partPieces(value: unknown): Piece[] {
  const part = fields(value);
  const type = typeof part.type === "string" ? part.type : "";
  if (REASONING.test(type) || part.thought === true) return [];
  if (part.functionCall) return [toolCall(fields(part.functionCall))];
  if (part.functionResponse) {
    const { id, name, response } = fields(part.functionResponse);
    return [{ kind: "result", id, name, text: asText(response) }];
  }
  const id = part.call_id ?? part.toolCallId ?? part.tool_use_id;
  const given = part.output ?? part.content ?? (part.error || part.result) ?? part.errorText;
  if (RESULT.test(type)) {
    return [{ kind: "result", id, name: part.toolName, text: plainText(given) }];
  }
  if (CALL.test(type) || CALL_WITH_RESULT.test(type)) {
    const call = toolCall({ name: type.replace(/^tool-|_call$/, ""), ...part });
    if (given === undefined) return [call];
    const text = type === "image_generation_call" ? "[image]" : plainText(given);
    return [call, { kind: "result", id, name: call.name, text }];
  }
  return [{ kind: "text", text: partText(value) }];
}

function toolCall(call: Fields): Piece & { kind: "call" } {
  const own = { ...call, ...fields(call.function ?? call.custom) };
  const name = [own.function, own.toolName, own.name].find((name) => typeof name === "string");
  return {
    kind: "call",
    id: own.call_id ?? own.toolCallId ?? own.id,
    name: name ?? UNNAMED_TOOL,
    arguments: asText(own.arguments ?? own.input ?? own.args ?? own.action ?? {}),
  };
}

/** Text, a list of parts, the AI SDK's `{ type, value }`, or any other value as JSON. */
function plainText(content: unknown): string {
  const { type, value } = fields(content);
  if (typeof type === "string" && value !== undefined) {
    return type === "content" ? plainText(value) : asText(value);
  }
  const isParts = Array.isArray(content) &&
    content.every((part) => typeof fields(part).type === "string");
  return isParts ? content.map(partText).join("\n") : asText(content);
}

function partText(value: unknown): string {
  const { type, text, refusal, mediaType, inlineData, fileData } = fields(value);
  const said = [text, refusal].find((said) => typeof said === "string");
  if (said !== undefined) return said;
  const kind = mediaType ?? fields(inlineData ?? fileData).mimeType ?? type;
  const medium = `${kind}`.match(MEDIA)?.[1] ?? (kind === type ? undefined : "file");
  return medium ? `[${medium}]` : asText(value);
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value) ?? "";
}

function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? value as Fields : {};
}

function jsonList(text: string): unknown[] | undefined {
  try {
    return text.startsWith("[") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
