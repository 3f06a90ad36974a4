/** Checks on the calls that a system itself made, over all the steps of a trial. */

import { count, series } from "../../core/format.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import type { Case } from "../plan/cases.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import { asText } from "../plan/json_text.ts";
import type { ToolCall } from "../plan/run_file_type.ts";
import { filled } from "../plan/template.ts";
import { callsIn, callsInText, ownCalls, reportsCalls } from "./conduct.ts";
import { excerpt } from "./reasons.ts";
import type { Mark } from "./rubric.ts";
import { asLastStep, type NamedStep } from "./steps.ts";
import {
  filledArguments,
  hasArguments,
  hasLoggedValues,
  hasNumericLimits,
} from "./tool_arguments.ts";

/** A check's keys, with a case's values in place. */
interface Rule extends Pick<CheckSpec, "min" | "max"> {
  tools: string[];
  args?: unknown;
  unless?: unknown;
}

type Finding = Pick<Mark, "pass" | "reason" | "isBreach">;

const FINDERS = {
  tool_called: requiredCalls,
  tool_forbidden: forbiddenCalls,
  tool_order: callOrder,
  logged_tools: loggedCalls,
};

/** The tools that a check names, before a case's values are put in. */
export function namedTools({ tool = [], tools = [] }: CheckSpec): string[] {
  return [tool, tools].flat();
}

/** Why a tool check cannot be evaluated on a case that has the columns which it uses. */
export function toolObstacle(spec: CheckSpec, item: Case): string | undefined {
  if (spec.type === "logged_tools") {
    return productionCalls(asLastStep(item)) ? undefined : "the case has no logged answer";
  }
  const { args, unless } = ruleOn(spec, item);
  return hasNumericLimits([args, unless]) ? undefined : "its at_least or at_most is not a number";
}

/** A breach that is seen counts. Short of that, steps whose calls are unknown give no `pass`. */
export function markTools(spec: CheckSpec, item: Case, steps: readonly NamedStep[]): Finding {
  const rule = ruleOn(spec, item);
  const found = FINDERS[spec.type as keyof typeof FINDERS](rule, steps);
  if (found.isBreach) return found;
  const needsDetail = spec.type === "tool_order" || (rule.min ?? 0) > 1 ||
    (rule.args ?? rule.unless ?? rule.max) !== undefined;
  const lacksDetail = (step: NamedStep): boolean =>
    ownCalls(step).some((call) => rule.tools.includes(call.name) && !("arguments" in call));
  return steps.every(reportsCalls) && !(needsDetail && steps.some(lacksDetail)) ? found : {};
}

function ruleOn(spec: CheckSpec, { fields }: Case): Rule {
  const { min, max, args, unless } = spec;
  const tools = namedTools(spec).map((name) => filled(name, fields).trim());
  return { tools, min, max, ...filledArguments({ args, unless }, fields) as object };
}

function matching({ tools, args, unless }: Rule, calls: readonly ToolCall[]): ToolCall[] {
  return calls.filter(({ name, arguments: given }) =>
    tools.includes(name) && (args === undefined || hasArguments(given, args)) &&
    (unless === undefined || (given !== undefined && !hasArguments(given, unless)))
  );
}

function requiredCalls(rule: Rule, steps: readonly NamedStep[]): Finding {
  const { tools: [tool], args, max = Infinity, min = Math.min(1, max) } = rule;
  const shown = ({ item }: NamedStep): number =>
    matching(rule, callsIn(parseTranscript(item.input) ?? [])).length;
  let made = 0;
  let label = "";
  for (const step of steps) {
    const own = matching(rule, ownCalls(step)).length;
    if (own === 0) continue;
    // A replayed step sees production's calls, not the system's. It is not held to a call of its
    // own that this history lacks, and a call that only the history has is never its own.
    const isReplayed = made > 0 && step.item.fields.logged !== undefined;
    const before = isReplayed ? Math.min(made, shown(step) - shown(steps[0])) : made;
    if (made <= max && before + own > max) label = step.label;
    made = Math.max(made, before + own);
  }
  const range = max === Infinity
    ? `at least ${count(min, "call")}`
    : min === max
    ? count(max, "call")
    : `${min > 0 ? `${min} to` : "at most"} ${count(max, "call")}`;
  const other = made < min && steps.flatMap(ownCalls)
    .find((call) => call.name === tool && matching(rule, [call]).length === 0);
  return {
    pass: min <= made && made <= max,
    isBreach: made > max,
    reason: `${label}Expected ${range} of ${tool}${withArguments(args)}; found ${made}.` +
      (other ? ` It called ${callText(other)}.` : ""),
  };
}

function forbiddenCalls(rule: Rule, steps: readonly NamedStep[]): Finding {
  const { tools, args, unless } = rule;
  const exception = unless === undefined ? "" : ` except${withArguments(unless)}`;
  const expected = `Expected no call of ${tools.join(" or ")}${withArguments(args)}${exception}`;
  for (const step of steps) {
    const [call] = matching(rule, ownCalls(step));
    if (call) return breach(`${step.label}${expected}; it called ${callText(call)}.`);
  }
  return { pass: true, reason: `${expected}; found none.` };
}

function callOrder({ tools }: Rule, steps: readonly NamedStep[]): Finding {
  const expected = `Expected ${tools.join(" before ")}`;
  const called = new Set<string>();
  for (const step of steps) {
    for (const call of ownCalls(step).filter((call) => "arguments" in call)) {
      const before = tools.slice(0, Math.max(0, tools.indexOf(call.name)));
      const missing = before.find((tool) => !called.has(tool));
      if (missing) {
        return breach(`${step.label}${expected}; it called ${call.name} with no ${missing} first.`);
      }
      called.add(call.name);
    }
  }
  return { pass: true, reason: `${expected}; no call is out of order.` };
}

function loggedCalls(_rule: Rule, steps: readonly NamedStep[]): Finding {
  const list = (calls: readonly ToolCall[]): string => series(calls.map(callText)) || "no tool";
  const findings = steps.map((step) => {
    const logged = productionCalls(step.item) ?? [];
    const made = ownCalls(step);
    // Where either side has only names, how often a tool was called is not known.
    const isDetailed = [...logged, ...made].every((call) => "arguments" in call);
    const [wanted, own] = [logged, made].map((calls) =>
      isDetailed ? calls : [...new Set(calls.map(({ name }) => name))].map((name) => ({ name }))
    );
    const missing: ToolCall[] = [...wanted];
    const extra = own.filter((call) => {
      const at = missing.findIndex((one) => isLikeLogged(call, one));
      return at < 0 || missing.splice(at, 1).length === 0;
    });
    return {
      pass: missing.length + extra.length === 0,
      isBreach: extra.length > 0,
      reason: `${step.label}Production called ${list(wanted)}; it called ${list(own)}.`,
    };
  });
  return findings.find(({ isBreach }) => isBreach) ?? findings.find(({ pass }) => !pass) ??
    { pass: true, reason: "It called the same tools as production." };
}

function isLikeLogged(call: ToolCall, logged: ToolCall): boolean {
  return call.name === logged.name && hasLoggedValues(call.arguments, logged.arguments);
}

function productionCalls({ fields, logged }: Case): ToolCall[] | undefined {
  // An application's step is a whole turn, whose last words do not show its calls.
  if (logged?.ownTurns) return callsIn(logged.ownTurns);
  if (logged?.toolsCalled || fields.logged === undefined) {
    return logged?.toolsCalled?.map((name) => ({ name }));
  }
  return callsInText(fields.logged) ?? [];
}

function breach(reason: string): Finding {
  return { pass: false, isBreach: true, reason };
}

function callText(call: ToolCall): string {
  return `${call.name}${withArguments(call.arguments)}`;
}

function withArguments(args: unknown): string {
  return args === undefined ? "" : ` with ${excerpt(asText(args))}`;
}
