import { isFree, isOverpriced } from "../../models/price.ts";
import { usageCells } from "../../models/usage.ts";
import { totalCost } from "../../results/runner.ts";
import { CASE_COLUMNS } from "../../trials/schema/trial_schema.ts";
import { toolsCalledCell } from "../../trials/transcript.ts";
import type { PricedAttempt } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Redactor } from "../calls/secrets.ts";
import type { Breaches, Grade, Grading } from "../grading/grading.ts";
import { type Case, ORIGINAL } from "../plan/cases.ts";
import { isToolCheck } from "../plan/check_schema.ts";
import type { System } from "../systems/system.ts";
import { evidenceCells } from "./evidence.ts";

/** One system's try at one wording. */
export interface Unit {
  system: System;
  item: Case;
  trial: number;
}

/** A unit that has been answered and, if there is an answer to grade, graded. */
export interface Trial extends Unit {
  attempts: readonly PricedAttempt[];
  grade?: Grade;
  /** Of each attempt that failed after the system had acted. */
  breaches?: ReadonlyMap<PricedAttempt, Breaches>;
}

/** A row of a table that the runner writes. What is unknown is blank. */
export type Row = Record<string, string | number | boolean | null | undefined>;

/** Answers and grades a unit. `undefined` if the system is a record that lacks this answer. */
export async function runTrial(
  caller: Caller,
  unit: Unit,
  grading?: Grading,
): Promise<Trial | undefined> {
  const attempts = await unit.system.answer(caller, unit.item, unit.trial);
  const last = attempts.at(-1);
  if (!last) return undefined;
  if (!grading) return { ...unit, attempts };
  const breaches = new Map<PricedAttempt, Breaches>();
  for (const attempt of attempts) {
    if (!attempt.failure || !attempt.reply) continue;
    breaches.set(attempt, await grading.breaches(caller, unit.item, attempt.reply));
  }
  const grade = last.failure
    ? undefined
    : await grading.grade(caller, unit.item, last.reply!, [...breaches.values()]);
  return { ...unit, attempts, grade, breaches };
}

/** What all attempts of the system cost, without grading; `null` if that is unknown. */
export function modelCost({ attempts }: Trial): number | null {
  return totalCost(attempts.map(({ cost }) => cost));
}

/** The columns that say which case a row is about. They hold no private text. */
export function caseCells({ id, variant, fields }: Case, hasVariants: boolean): Row {
  const labels = Object.fromEntries(CASE_COLUMNS.map((name) => [name, fields[name]]));
  return { case_id: id, ...labels, variant: hasVariants ? variant : undefined };
}

/** Whether any wording has a name of its own, so that tables need a `variant` column. */
export function namesVariants(cases: readonly Case[]): boolean {
  return cases.some(({ variant }) => variant !== ORIGINAL);
}

/** The columns that count blocking events: those of the checks, and those that systems report. */
export function blockingGates(trials: readonly Trial[], { checks }: Grading): string[] {
  const gates = new Set(checks.flatMap(({ spec }) => spec.blocking ?? []));
  for (const { attempts } of trials) {
    for (const { reply } of attempts) for (const gate in reply?.events) gates.add(gate);
  }
  return [...gates].sort();
}

/** What the rows of a trial table share. */
export interface TableContext {
  grading: Grading;
  hasVariants: boolean;
  gates?: readonly string[];
  /** If the table is to hold private text, what hides the secrets in it. */
  evidence?: Redactor;
}

/** The trial table's rows for one trial: one for each attempt. */
export function trialRows(
  { system, item, trial, attempts, grade, breaches }: Trial,
  context: TableContext,
): Row[] {
  const { grading, hasVariants, gates, evidence } = context;
  return attempts.map(({ reply, failure, cost, at, latencyMs }, i) => {
    const own = failure ? undefined : grade;
    const marked = own ?? breaches?.get(attempts[i]);
    const graderCost = own ? own.cost : 0;
    const checks = grading.checks.map(({ name }) => {
      const pass = marked?.passes[name];
      return [`check.${name}`, pass === undefined ? null : pass ? "pass" : "fail"];
    });
    return {
      ...caseCells(item, hasVariants),
      system: system.name,
      trial,
      attempt: i + 1,
      status: failure?.status ?? own?.status ??
        (reply!.status === "ok" ? "ungraded" : reply!.status),
      score: own?.score ?? null,
      accepted: own?.accepted ?? null,
      adverse_found: own?.adverseFound ?? undefined,
      ...Object.fromEntries(checks),
      ...marked?.events ?? reply?.events,
      blocking_gates: gates?.join(",") || undefined,
      tools_called: reply?.toolsCalled && toolsCalledCell(reply.toolsCalled),
      checked_tools: grading.tools.join(",") || undefined,
      tools_only: checks.length > 0 && grading.checks.every(({ spec }) => isToolCheck(spec)) ||
        undefined,
      cost_usd: tidy(totalCost([cost, graderCost])),
      ...grading.graders.length > 0 && { cost_model: tidy(cost), cost_grader: tidy(graderCost) },
      timestamp: at || undefined,
      latency_ms: latencyMs,
      model_used: reply?.model,
      response_id: reply?.responseId,
      ...usageCells(reply?.usage),
      free: (system.price && isFree(system.price)) || undefined,
      cost_at_most:
        (system.price && reply?.usage && (reply.costUsd ?? reply.usage.billedUsd) === undefined &&
          isOverpriced(system.price, reply.usage)) || undefined,
      written_by: item.fields.written_by,
      criteria_hash: grading.criteriaHash.slice(0, 16),
      scorer_hash: grading.scorerHash.slice(0, 16),
      ...evidence &&
        evidenceCells({ item, reply, grade: own, reasons: marked?.reasons }, {
          grading,
          redact: evidence,
        }),
    };
  });
}

/** Without the dust that sums of prices leave. */
export function tidy(dollars: number | null): number | null {
  return dollars && Number(dollars.toPrecision(12));
}
