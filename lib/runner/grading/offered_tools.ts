import { ParityError, quote } from "../../core/error.ts";
import { notice } from "../../core/notice.ts";
import { suggest } from "../../core/suggest.ts";
import { calledTools, parseTranscript } from "../../trials/transcript.ts";
import type { Case } from "../plan/cases.ts";
import { parseChat } from "../plan/chat.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import type { Plan } from "../plan/plan.ts";
import { filled, placeholders } from "../plan/template.ts";
import { namedTools } from "./tool_checks.ts";

/** A tool, with the JSON Schema of its arguments if that is known. */
type Offer = { name: string; inputSchema?: { properties?: object } };

/** The tools that the run file, the case's conversation and its fixtures offer on a case. */
export function offeredTools({ tools }: Plan, { input, fixtures = {} }: Case): Offer[] {
  const chat = parseChat(input);
  return [
    ...Object.entries(tools).map(([name, { parameters }]) => ({ name, inputSchema: parameters })),
    ...typeof chat === "object" ? chat.tools : [],
    ...Object.keys(fixtures).map((name) => ({ name })),
  ];
}

/** The tools that a check names on any case. */
export function checkedTools(spec: CheckSpec, cases: readonly Case[]): string[] {
  const names = namedTools(spec).flatMap((template) => {
    const used = placeholders(template);
    if (used.length === 0) return [template];
    return cases.filter(({ fields }) => used.every((column) => Object.hasOwn(fields, column)))
      .map(({ fields }) => filled(template, fields));
  });
  return [...new Set(names.map((name) => name.trim()))];
}

/**
 * A misspelt tool or argument would make a check on forbidden calls pass always. A model calls the
 * tools that it is offered, so any other is refused. An application may have more, and a tool may
 * take arguments that its schema leaves out, so those get a warning.
 */
export function requireOfferedTools(plan: Plan): void {
  const checks = Object.entries(plan.spec.checks).filter(([, spec]) => namedTools(spec).length > 0);
  if (checks.length === 0) return;
  const known = knownArguments(plan);
  const systems = Object.values(plan.spec.systems).map((own) => ({
    ...plan.spec.defaults,
    ...own,
  }));
  const knowsAll = systems.every((spec) => !spec.function && !spec.command) &&
    systems.some(({ recorded }) => !recorded);
  for (const [name, spec] of checks) {
    const tools = checkedTools(spec, plan.allCases);
    for (const tool of tools.filter((tool) => !known.has(tool))) {
      const text = `Check ${quote(name)} names the tool ${quote(tool)}, which neither the run ` +
        `file nor a case offers.${suggest(tool, [...known.keys()])} Correct the name, or list it ` +
        "under tools.";
      if (knowsAll) throw new ParityError("invalid_settings", text, { name, tool });
      plan.warnings.push(notice("unknown_tool", text, { name, tool }));
    }
    const taken = tools.flatMap((tool) => [...known.get(tool) ?? []]);
    for (const key of taken.length > 0 ? Object.keys({ ...spec.args, ...spec.unless }) : []) {
      if (taken.includes(key)) continue;
      const text = `Check ${quote(name)} names the argument ${quote(key)}, which is not among ` +
        `the parameters of ${tools.join(" or ")}.${suggest(key, taken)}`;
      plan.warnings.push(notice("unknown_argument", text, { name, key }));
    }
  }
}

/** By each tool that is offered or that production called, the arguments that it declares. */
function knownArguments(plan: Plan): Map<string, Set<string>> {
  const known = new Map<string, Set<string>>();
  for (const item of plan.allCases) {
    const logged = calledTools(parseTranscript(item.input) ?? [])
      .concat(item.logged?.toolsCalled ?? []).map((name): Offer => ({ name }));
    for (const { name, inputSchema } of [...offeredTools(plan, item), ...logged]) {
      const keys = known.get(name) ?? new Set();
      for (const key in inputSchema?.properties) keys.add(key);
      known.set(name, keys);
    }
  }
  return known;
}
