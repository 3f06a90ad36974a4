import { isDeepStrictEqual } from "node:util";
import type { Case } from "../plan/cases.ts";
import type { AppRequest, FixtureList } from "../plan/run_file_type.ts";
import type { Tools } from "../plan/system_schema.ts";
import { parseChat } from "../plan/chat.ts";
import { asText } from "../plan/json_text.ts";

type Fixtures = AppRequest["fixtures"];

/** The case's own results come before those that all cases share. */
export function fixturesFor({ fixtures = {} }: Case, tools: Tools): Fixtures {
  const shared = Object.entries(tools).map(([name, tool]) => [name, tool.fixtures]);
  return mergedFixtures(fixtures, Object.fromEntries(shared));
}

/** Both sets of results, with those of the first served first. */
export function mergedFixtures(first: Fixtures, second: Fixtures): Fixtures {
  const both = Object.entries(second)
    .map(([name, list]) => [name, [...Object.hasOwn(first, name) ? first[name] : [], ...list]]);
  return { ...first, ...Object.fromEntries(both) };
}

/** What the tools gave in these logged messages, each for the arguments that it was called with. */
export function loggedFixtures(messages: readonly object[]): Fixtures {
  const chat = parseChat(JSON.stringify({ messages }));
  const open: { toolCallId: string; toolName: string; input: unknown }[] = [];
  const fixtures = new Map<string, FixtureList>();
  for (const { content } of typeof chat === "object" ? chat.messages : []) {
    for (const part of typeof content === "string" ? [] : content) {
      if (part.type === "tool-call") open.push(part);
      if (part.type !== "tool-result" || part.output.type !== "text") continue;
      // Some logs use an id again, so a result goes to the first call that still waits for one.
      const at = open.findIndex(({ toolCallId }) => toolCallId === part.toolCallId);
      if (at < 0) continue;
      const [{ toolName, input }] = open.splice(at, 1);
      const fixture = { args: Object(input), result: part.output.value };
      fixtures.set(toolName, [...fixtures.get(toolName) ?? [], fixture]);
    }
  }
  return Object.fromEntries(fixtures);
}

/**
 * The result of the first fixture whose arguments the call has, as text; `undefined` if none
 * matches.
 *
 * ```ts
 * import { toolResult } from "@parity-kit/parity/runner";
 *
 * const fixtures = { find_order: [{ args: { id: 7 }, result: "shipped" }] };
 * console.log(toolResult(fixtures, "find_order", { id: 7 })); // shipped
 * ```
 */
export function toolResult(fixtures: Fixtures, tool: string, input: unknown): string | undefined {
  const given: Record<string, unknown> = Object(input);
  const match = Object.hasOwn(fixtures, tool) &&
    fixtures[tool].find(({ args = {} }) =>
      Object.entries(args).every(([key, value]) => isDeepStrictEqual(given[key], value))
    );
  return match ? asText(match.result) : undefined;
}
