/** Which steps of a conversation a check looks at, and what their marks add up to. */

import { totalCost } from "../../results/runner.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import type { Reply, Step } from "../calls/call.ts";
import type { Case } from "../plan/cases.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import { placeholders } from "../plan/template.ts";
import { callsInText, trialSteps } from "./conduct.ts";
import type { Mark } from "./rubric.ts";

/** A step, with the words that a reason starts with to name it. */
export interface NamedStep extends Step {
  label: string;
}

const OUTCOME_TYPES: CheckSpec["type"][] = ["exact", "contains", "pattern", "number", "adverse"];

/** A case with the fields of its last step, which for a logged conversation has a logged answer. */
export function asLastStep(item: Case): Case {
  const last = parseTranscript(item.input)?.at(-1);
  if (last?.role !== "assistant") return item;
  const logged = last.tool_calls ? JSON.stringify({ tool_calls: last.tool_calls }) : last.content;
  return withExpected({ ...item, fields: { ...item.fields, logged } }, item.fields.expected);
}

/** The steps that a check looks at. `template` is its value or rubric on this case. */
export function checkedSteps(
  spec: CheckSpec,
  template: string,
  { item, reply }: { item: Case; reply: Reply },
): NamedStep[] {
  if (!reply.steps) return [{ item, reply, label: "" }];
  const steps = trialSteps(item, reply).map((step, i, { length }) => ({
    item: withExpected(step.item, i === length - 1 ? item.fields.expected : undefined),
    reply: step.reply,
    label: length > 1 ? `Step ${i + 1} of ${length}: ` : "",
  }));
  const used = placeholders(template);
  const usesLog = used.includes("logged") ||
    (used.includes("expected") && item.fields.expected === undefined);
  const isOutcome = OUTCOME_TYPES.includes(spec.type) && !spec.negate && !usesLog;
  if (spec.steps ? spec.steps === "last" : isOutcome) return steps.slice(-1);
  // A step that only calls tools has no text to fit a schema or to hold a field.
  const needsText = spec.field ? !spec.field.startsWith("tool_calls") : spec.schema !== undefined;
  const texts = steps.filter((step) => !callsInText(step.reply.text));
  return needsText && texts.length > 0 ? texts : steps;
}

/** A conversation passes only if every step that could be evaluated does. */
export function jointMark(marks: readonly (Mark & { label: string })[]): Mark {
  const failed = marks.filter(({ pass }) => pass === false);
  const passed = marks.filter(({ pass }) => pass);
  const broken = marks.find(({ problem }) => problem);
  const { label, reason, ...deciding } = failed.find(({ isHarmless }) => !isHarmless) ?? broken ??
    failed[0] ?? passed.at(-1) ?? marks.at(-1)!;
  const others = deciding.pass && passed.length > 1 ? `All ${passed.length} steps pass. ` : "";
  return {
    ...deciding,
    reason: reason && `${others}${label}${reason}`,
    cost: totalCost(marks.map(({ cost = 0 }) => cost)),
  };
}

function withExpected(item: Case, own: string | undefined): Case {
  const { expected: _, logged, ...rest } = item.fields;
  const expected = own ?? logged;
  // Blank fields are absent, as in the case table: any answer would contain a blank.
  return { ...item, fields: { ...rest, ...logged && { logged }, ...expected && { expected } } };
}
