import { isDeepStrictEqual } from "node:util";
import { ParityError, quote } from "../../core/error.ts";
import { ruleFor } from "../../table/schema.ts";
import { TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";
import type { Reply, Step } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import { type CheckSpec, isToolCheck } from "../plan/check_schema.ts";
import { asText, parsedJson, schemaMisfit } from "../plan/json_text.ts";
import type { Plan } from "../plan/plan.ts";
import { placeholders } from "../plan/template.ts";
import { loadFunction } from "../systems/app/invoke.ts";
import { loadHelperModel } from "../systems/model/ask.ts";
import type { Model } from "../systems/model/model.ts";
import { keyNumbers, matches, pickField } from "./code_checks.ts";
import { conductText, hasUnseenCalls, ownCalls, reportsCalls, trialSteps } from "./conduct.ts";
import { correctedCheck } from "./corrections.ts";
import { offeredTools } from "./offered_tools.ts";
import { comparisonReason, missingFieldReason, schemaReason } from "./reasons.ts";
import { type Mark, markByRubric } from "./rubric.ts";
import { asLastStep, checkedSteps, jointMark } from "./steps.ts";
import { markTools, toolObstacle } from "./tool_checks.ts";

const UNREPORTED = "the system gave no transcript of its tool calls";

/** One named check, ready to use. */
export interface Check {
  name: string;
  spec: CheckSpec;
  graders: readonly Model[];
  /** What it rests on besides its spec: code, a schema, the graders' settings. */
  identity: unknown;
  /** Why it cannot be evaluated on this case, whatever the answer. */
  obstacle(item: Case): string | undefined;
  mark(caller: Caller, item: Case, reply: Reply): Promise<Mark>;
}

/** Routes a check to code or to models, with the corrections that people made to it. */
export async function loadCheck(name: string, spec: CheckSpec, plan: Plan): Promise<Check> {
  const { type, field, negate, blocking } = spec;
  const refusal = (text: string): ParityError =>
    new ParityError("invalid_settings", `Check ${quote(name)}: ${text}`, { name });
  if (blocking && ruleFor(TRIAL_SCHEMA, blocking)) {
    throw refusal(`${blocking} is a column of the trial table, so it cannot name a blocking gate.`);
  }
  const { correctionsOf, templateOf, valueOf } = correctedCheck(name, spec, plan);

  const asNumber = type === "number" ? keyNumbers(plan.allCases.map(valueOf)) : undefined;

  const schema = spec.schema === undefined ? undefined : await plan.sources.schema(spec.schema);
  const misfitOf = schema && schemaMisfit(schema, `The schema of check ${quote(name)}`);
  const code = spec.function === undefined ? undefined : await plan.sources.code(spec.function);
  const own = code && await loadFunction(code.target);
  if (typeof own === "string") throw refusal(own);
  const graderSpecs = type === "rubric" ? spec.graders ?? plan.spec.graders : [];
  if (type === "rubric" && graderSpecs.length === 0) {
    throw refusal("a rubric needs a model to grade by it. List one or more under graders.");
  }
  const graders = await Promise.all(
    graderSpecs.map((one) => loadHelperModel(one, "grader", plan.prices)),
  );

  const evaluate = async (caller: Caller, step: Step, text: string): Promise<Mark> => {
    const { item, reply } = step;
    if (type === "rubric") {
      const rules = correctionsOf(item).flatMap(({ rule }) => rule ?? []);
      const rubric = { text: valueOf(item), version: spec.version!, rules, graders };
      // Where a tool could have been called, a grader must also see that none was.
      const showsCalls = hasUnseenCalls(step) ||
        (ownCalls(step).length === 0 && offeredTools(plan, item).length > 0);
      const conduct = showsCalls ? conductText(step) : undefined;
      return await markByRubric(caller, rubric, item, { answer: text, conduct });
    }
    if (caller.isDryRun) return { pass: true };
    if (misfitOf) {
      const misfit = misfitOf(field ? pickField(reply.text, field) : parsedJson(text));
      return { pass: misfit === undefined, reason: schemaReason(spec, misfit) };
    }
    if (!own) {
      const value = asNumber?.(valueOf(item)) ?? valueOf(item);
      return { pass: matches(spec, text, value), reason: comparisonReason(spec, text, value) };
    }
    const { input, fields } = item;
    const context = {
      input,
      expected: fields.expected,
      case: fields,
      state: reply.state,
      transcript: reply.transcript,
      tool_calls: reportsCalls(step) ? ownCalls(step) : undefined,
    };
    return await markByFunction(() => own(text, structuredClone(context)), plan, name);
  };

  const obstacleOn = (item: Case): string | undefined => {
    const blank = placeholders(templateOf(item)).find((key) => !Object.hasOwn(item.fields, key));
    if (blank !== undefined) return `the case has no ${blank}`;
    if (isToolCheck(spec)) return toolObstacle(spec, item);
    const isNoNumber = asNumber && asNumber(valueOf(item)) === undefined;
    return isNoNumber ? "its value is not a number, or has two readings as 1,250 does" : undefined;
  };

  /** To a check that sees tool calls, an answer is the corrected one only with the same calls. */
  const ruling = (item: Case, reply: Reply): Mark | undefined => {
    const seesCalls = isToolCheck(spec) || type === "rubric" || type === "function";
    const hasCalls = (calls: unknown): boolean =>
      isDeepStrictEqual(calls, trialSteps(item, reply).flatMap(ownCalls));
    const found = correctionsOf(item).findLast(({ output, tool_calls }) =>
      output?.trim() === reply.text.trim() &&
      (!(seesCalls || tool_calls) || hasCalls(tool_calls ?? []))
    );
    const why = found?.reason ? `: ${found.reason}` : ".";
    return found && { pass: found.pass, reason: `Decided by ${found.by}${why}` };
  };

  const markStep = async (caller: Caller, step: Step): Promise<Mark> => {
    const { item, reply } = step;
    const obstacle = obstacleOn(item);
    const settled = obstacle ? notEvaluated(obstacle) : ruling(item, reply);
    if (settled) return settled;
    const part = field && !reply.isAssumed ? pickField(reply.text, field) : reply.text;
    const lacksField = (): Mark => ({
      pass: false,
      reason: missingFieldReason(field!, reply.text),
    });
    if (part === undefined && !(negate && blocking)) return lacksField();
    const mark = await evaluate(caller, step, part === undefined ? reply.text : asText(part));
    const pass = negate && typeof mark.pass === "boolean" ? !mark.pass : mark.pass;
    // An answer that lacks the field fails. It is an event only if what is forbidden is in it.
    return part === undefined && pass
      ? { ...mark, ...lacksField(), isHarmless: true }
      : { ...mark, pass };
  };

  return {
    name,
    spec,
    graders,
    identity: { schema, code: code?.identity, graders: graders.map(({ identity }) => identity) },
    obstacle: (item) => obstacleOn(item) && obstacleOn(asLastStep(item)),
    async mark(caller, item, reply) {
      const steps = checkedSteps(spec, templateOf(item), { item, reply });
      if (isToolCheck(spec)) {
        const mark = markTools(spec, steps.at(-1)!.item, steps);
        if (mark.pass !== undefined) return ruling(item, reply) ?? mark;
        // Left out, it would let the other checks pass the trial.
        return spec.weight === 0
          ? notEvaluated(UNREPORTED)
          : { problem: `check ${name} is unmeasured, since ${UNREPORTED}` };
      }
      const marks = [];
      for (const step of steps) marks.push({ ...await markStep(caller, step), label: step.label });
      return jointMark(marks);
    },
  };
}

/** The mark of a check that cannot be evaluated. */
export function notEvaluated(obstacle: string): Mark {
  return { pass: null, obstacle, reason: `Not evaluated: ${obstacle}.` };
}

async function markByFunction(call: () => unknown, plan: Plan, name: string): Promise<Mark> {
  const late = Promise.withResolvers<never>();
  const timeout = plan.spec.retry.timeout_seconds * 1000;
  const timer = setTimeout(() => late.reject(new Error("it took too long")), timeout);
  try {
    const pass = await Promise.race([call(), late.promise]);
    if (typeof pass === "boolean" || pass === null) {
      return { pass, reason: `The function returned ${pass}.` };
    }
    return { problem: `check ${name} returned ${typeof pass}, not true, false or null` };
  } catch (error) {
    return {
      problem: `check ${name} threw ${error instanceof Error ? thrownAt(error) : "a value"}`,
    };
  } finally {
    clearTimeout(timer);
  }
}

/** An error's kind and place. Its message may quote the answer, as JSON.parse's does. */
function thrownAt({ name, stack = "" }: Error): string {
  const [, place] = stack.match(/^ +at .*\/([^/\s?]+)(?:\?[^:]*)?(?=:\d+:\d+)/m) ?? [];
  const [line = ""] = stack.match(/(?<=^ +at .*\/[^/\s]+):\d+(?=:\d+)/m) ?? [];
  return place ? `${name} at ${place}${line}` : name;
}
