import { ruleFor } from "../../table/schema.ts";
import type { Table } from "../../table/table.ts";
import { TRIAL_SCHEMA } from "./trial_schema.ts";

const MOST_LABELS = 20;
const LABEL = /^[\w.+-]{0,24}$/;

/** Whether the column is one of those defined to hold private text. */
export function isDeclaredPrivate(name: string): boolean {
  const rule = ruleFor(TRIAL_SCHEMA, name);
  return rule?.type === "label" && rule.isPrivate === true;
}

/**
 * The columns that an export or a notebook shows only as evidence: `input`, `expected`, `output`
 * and, beside a `case_id`, any column of the user's that holds more than a few one-word labels.
 */
export function privateColumns(table: Table): string[] {
  const describesCases = table.columnNames().includes("case_id");
  return table.columnNames().filter((name) => {
    if (ruleFor(TRIAL_SCHEMA, name)) return isDeclaredPrivate(name);
    return /^output_[ab]$/.test(name) || (describesCases && holdsFreeText(table.column(name)!));
  });
}

function holdsFreeText(column: Iterable<unknown>): boolean {
  const labels = new Set<string>();
  for (const value of column) {
    if (typeof value === "object" && value !== null) return true;
    if (typeof value !== "string" || labels.has(value) || Number.isFinite(Number(value))) continue;
    if (!LABEL.test(value) || labels.add(value).size > MOST_LABELS) return true;
  }
  return false;
}
