import { ParityError, quote } from "../../core/error.ts";
import { suggest } from "../../core/suggest.ts";
import type { Case } from "../plan/cases.ts";
import { type CheckSpec, type Correction, isToolCheck } from "../plan/check_schema.ts";
import type { Plan } from "../plan/plan.ts";
import { filled, placeholders } from "../plan/template.ts";
import { asLastStep } from "./steps.ts";

const DEFAULT_VALUES: Partial<Record<CheckSpec["type"], string>> = {
  exact: "{{expected}}",
  contains: "{{expected}}",
  number: "{{expected}}",
  adverse: "{{finding}}",
};

/** What a check asks of each case, once people's corrections are applied. */
export interface CorrectedCheck {
  /** Those for this one case come last, so that they prevail. */
  correctionsOf(item: Case): Correction[];
  /** The value, the rubric or a tool check's keys, before and after the case is filled in. */
  templateOf(item: Case): string;
  valueOf(item: Case): string;
}

/** Applies a run file's corrections to one check, and refuses what could never be evaluated. */
export function correctedCheck(name: string, spec: CheckSpec, plan: Plan): CorrectedCheck {
  const { type } = spec;
  const refusal = (text: string): ParityError =>
    new ParityError("invalid_settings", `Check ${quote(name)}: ${text}`, { name });
  const all = plan.spec.corrections.filter(({ check }) => check === name);
  const base = spec.value ?? DEFAULT_VALUES[type];
  if (all.some(({ rule, value }) => (rule && type !== "rubric") || (value && base === undefined))) {
    throw refusal(
      "a correction can add a rule only to a rubric, and a value only where one is used.",
    );
  }
  const { tool, tools, args, unless } = spec;
  const own = isToolCheck(spec) ? JSON.stringify([tool, tools, args, unless]) : spec.rubric;
  const columns = [...new Set(plan.allCases.flatMap(({ fields }) => Object.keys(fields)))];
  const isKnown = (column: string): boolean =>
    columns.includes(column) ||
    plan.allCases.some((item) => Object.hasOwn(asLastStep(item).fields, column));
  for (const template of [spec.value, own, ...all.map(({ value }) => value)]) {
    const used = placeholders(template ?? "");
    const absent = used.find((column) => !isKnown(column));
    if (absent) throw refusal(`no case has {{${absent}}}.${suggest(absent, columns)}`);
    if (type !== "pattern") continue;
    try {
      new RegExp(filled(template ?? "", Object.fromEntries(used.map((column) => [column, "x"]))));
    } catch (error) {
      throw refusal(`${(error as Error).message}.`);
    }
  }

  const byCase = Map.groupBy(all, (one) => one.case);
  const correctionsOf = ({ id }: Case): Correction[] => [
    ...byCase.get(undefined) ?? [],
    ...byCase.get(id) ?? [],
  ];
  const templateOf = (item: Case): string =>
    correctionsOf(item).findLast(({ value }) => value)?.value ?? base ?? own ?? "";
  const escape = type === "pattern" ? RegExp.escape : undefined;
  return {
    correctionsOf,
    templateOf,
    valueOf: (item) => filled(templateOf(item), item.fields, escape),
  };
}

/** Refuses a correction of a check or a case that does not exist: it would silently do nothing. */
export function requireKnownTargets({ spec: { corrections, checks }, allCases }: Plan): void {
  const names = Object.keys(checks);
  const ids = new Set(allCases.map(({ id }) => id));
  corrections.forEach(({ check, case: id }, i) => {
    const problem = !names.includes(check)
      ? `there is no check ${quote(check)}.${suggest(check, names)}`
      : id !== undefined && !ids.has(id) && `there is no case ${quote(id)}.`;
    if (problem) throw new ParityError("invalid_settings", `corrections[${i}]: ${problem}`, { i });
  });
}
