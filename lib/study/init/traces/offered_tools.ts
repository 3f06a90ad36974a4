import type { Conversation, ToolDefinition } from "../../../formats/traces/conversation.ts";
import { toolUses } from "./steps.ts";

/**
 * A model can call only what it is offered, and many traces do not record the offer. A missing
 * definition is taken from another conversation, or else inferred from the logged arguments. A
 * conversation that lacks any gets them all, since an offer of only those that it went on to call
 * would give its answer away.
 */
export function withToolsOffered(
  conversations: readonly Conversation[],
): { conversations: Conversation[]; inferred: string[] } {
  const nameOf = (tool: ToolDefinition): string => tool.function.name;
  const logged = new Map(conversations.flatMap(({ tools }) => tools).map((t) => [nameOf(t), t]));
  const undefinedUses = conversations.map(({ messages, tools }) =>
    toolUses(messages).filter(({ name }) => !tools.map(nameOf).includes(name))
  );
  const missing = [...Map.groupBy(undefinedUses.flat(), ({ name }) => name)]
    .map(([name, uses]): ToolDefinition =>
      logged.get(name) ?? {
        type: "function",
        function: { name, parameters: inferredSchema(uses.map(({ args = {} }) => args)) },
      }
    );
  return {
    conversations: conversations.map((conversation, i) => {
      const { tools } = conversation;
      if (tools.length > 0 && undefinedUses[i].length === 0) return conversation;
      const more = missing.filter((tool) => !tools.map(nameOf).includes(nameOf(tool)));
      return { ...conversation, tools: [...tools, ...more] };
    }),
    inferred: missing.map(nameOf).filter((name) => !logged.has(name)),
  };
}

/** A JSON Schema that these values fit. It has their names and types, and none of the values. */
function inferredSchema(examples: readonly unknown[]): object {
  const values = examples.filter((value) => value !== null);
  const types = new Set(values.map((value) => Array.isArray(value) ? "array" : typeof value));
  if (types.size !== 1) return {};
  const [type] = types;
  if (type === "array") return { type, items: inferredSchema(values.flat()) };
  if (type !== "object") return { type };
  const fields = Map.groupBy(values.flatMap((value) => Object.entries(value!)), ([key]) => key);
  const properties = [...fields].map((
    [key, entries],
  ) => [key, inferredSchema(entries.map(([, value]) => value))]);
  return { type, properties: Object.fromEntries(properties) };
}
