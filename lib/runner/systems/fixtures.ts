import { isDeepStrictEqual } from "node:util";
import type { Case } from "../plan/cases.ts";
import type { AppRequest } from "../plan/run_file_type.ts";
import type { Tools } from "../plan/system_schema.ts";
import { asText } from "../plan/json_text.ts";

type Fixtures = AppRequest["fixtures"];

/** The case's own results come before those that all cases share. */
export function fixturesFor({ fixtures = {} }: Case, tools: Tools): Fixtures {
  const shared = Object.entries(tools)
    .map(([name, tool]) => [name, [...fixtures[name] ?? [], ...tool.fixtures]]);
  return { ...fixtures, ...Object.fromEntries(shared) };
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
