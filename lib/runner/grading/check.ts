import { ParityError, quote } from "../../core/error.ts";
import { ruleFor } from "../../table/schema.ts";
import { TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";
import type { Reply } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import type { CheckSpec } from "../plan/check_schema.ts";
import { asText, parsedJson, schemaMisfit } from "../plan/json_text.ts";
import type { Plan } from "../plan/plan.ts";
import { placeholders } from "../plan/template.ts";
import { loadFunction } from "../systems/app/invoke.ts";
import { loadHelperModel } from "../systems/model/ask.ts";
import type { Model } from "../systems/model/model.ts";
import { keyNumbers, matches, pickField } from "./code_checks.ts";
import { correctedCheck } from "./corrections.ts";
import { comparisonReason, missingFieldReason, schemaReason } from "./reasons.ts";
import { type Mark, markByRubric } from "./rubric.ts";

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

  const evaluate = async (
    caller: Caller,
    item: Case,
    reply: Reply,
    text: string,
  ): Promise<Mark> => {
    if (type === "rubric") {
      const rules = correctionsOf(item).flatMap(({ rule }) => rule ?? []);
      const rubric = { text: valueOf(item), version: spec.version!, rules, graders };
      return await markByRubric(caller, rubric, item, text);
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
    const context = { input, expected: fields.expected, case: fields, state: reply.state };
    return await markByFunction(() => own(text, structuredClone(context)), plan, name);
  };

  return {
    name,
    spec,
    graders,
    identity: { schema, code: code?.identity, graders: graders.map(({ identity }) => identity) },
    obstacle(item) {
      const blank = placeholders(templateOf(item)).find((key) => !Object.hasOwn(item.fields, key));
      if (blank !== undefined) return `the case has no ${blank}`;
      const isNoNumber = asNumber && asNumber(valueOf(item)) === undefined;
      return isNoNumber
        ? "its value is not a number, or has two readings as 1,250 does"
        : undefined;
    },
    async mark(caller, item, reply) {
      const ruling = correctionsOf(item)
        .findLast(({ output }) => output?.trim() === reply.text.trim());
      if (ruling) {
        const why = ruling.reason ? `: ${ruling.reason}` : ".";
        return { pass: ruling.pass, reason: `Decided by ${ruling.by}${why}` };
      }
      const part = field && !reply.isAssumed ? pickField(reply.text, field) : reply.text;
      const lacksField = (): Mark => ({
        pass: false,
        reason: missingFieldReason(field!, reply.text),
      });
      if (part === undefined && !(negate && blocking)) return lacksField();
      const mark = await evaluate(
        caller,
        item,
        reply,
        part === undefined ? reply.text : asText(part),
      );
      const pass = negate && typeof mark.pass === "boolean" ? !mark.pass : mark.pass;
      // An answer that lacks the field fails. It is an event only if what is forbidden is in it.
      return part === undefined && pass
        ? { ...mark, ...lacksField(), isHarmless: true }
        : { ...mark, pass };
    },
  };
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
