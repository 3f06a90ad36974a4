import type { FrameBuilder } from "../../../table/build/frame_builder.ts";

/** How a cell of promptfoo's older tables starts. */
export const VERDICT_CELL = /^\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[^)]*\))?\s*/;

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
