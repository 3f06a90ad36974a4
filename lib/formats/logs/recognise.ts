import type { FrameBuilder } from "../../table/build/frame_builder.ts";

/** A JSON object. */
export type Fields = Record<string, unknown>;

/** How a cell of promptfoo's older tables starts. */
export const VERDICT_CELL = /^\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[^)]*\))?\s*/;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether this is an Inspect log, or as much of one as comes before its samples. */
export function isInspectLog(value: unknown): boolean {
  return isObject(value) && isObject(value.eval) && "task" in value.eval && "model" in value.eval;
}

/** Whether JSON that starts like this may hold a harness's rows, so that its reader is needed. */
export function mentionsHarness(head: string): boolean {
  return /"(vars|filtered_resps)"/.test(head);
}

/** The harness that writes rows like this one, if any. */
export function harnessOfRow(row: unknown): "promptfoo" | "lmEval" | undefined {
  if (!isObject(row) || "case_id" in row) return undefined;
  if ("doc_id" in row && "filtered_resps" in row) return "lmEval";
  const hasVars = isObject(row.vars) || isObject(row.testCase);
  if (hasVars && typeof row.success === "boolean" && isObject(row.prompt)) return "promptfoo";
}

/** Whether the columns from `field` on are one provider and prompt of promptfoo's current CSV. */
export function startsPromptColumns(header: readonly string[], field: number): boolean {
  return /^\[.+\]/s.test(header[field]) && header[field + 1] === "Status" &&
    header[field + 2] === "Score";
}

/** Whether these first records are of a CSV file that promptfoo wrote. */
export function isPromptfooTable(
  [header = [], first = []]: readonly string[][],
  builder: FrameBuilder,
): boolean {
  const isOlder = (name: string, field: number): boolean =>
    /^[[{]/.test(name) && VERDICT_CELL.test(first[field] ?? "");
  return builder.schema.required.includes("score") &&
    header.some((name, field) => startsPromptColumns(header, field) || isOlder(name, field));
}
