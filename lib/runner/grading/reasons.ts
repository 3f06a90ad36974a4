import type { CheckSpec } from "../plan/check_schema.ts";

/** Enough to recognise a value. The whole answer is in `output`. */
const LONGEST_EXCERPT = 120;

/** What a check that compares the text with a value expected, and what it found. */
export function comparisonReason(check: CheckSpec, text: string, value: string): string {
  const { type, field, negate } = check;
  const subject = field ?? "the answer";
  const to = negate ? "not to" : "to";
  const verb = type === "contains"
    ? `contain ${excerpt(value)}`
    : type === "pattern"
    ? `match the pattern ${excerpt(value)}`
    : type === "adverse"
    ? `report ${excerpt(value)}`
    : type === "number"
    ? `be ${value}${tolerance(check)}`
    : `be ${excerpt(value)}`;
  return `Expected ${subject} ${to} ${verb}; found ${excerpt(text)}.`;
}

/** The same for a schema, given what does not fit it, if anything. */
export function schemaReason({ field, negate }: CheckSpec, misfit: string | undefined): string {
  const expected = `Expected ${field ?? "the answer"} ${negate ? "not to" : "to"} fit the schema`;
  return misfit === undefined ? `${expected}; it fits.` : `${expected}. ${misfit}`;
}

/** The same for an answer that lacks the field that a check looks at. */
export function missingFieldReason(field: string, output: string): string {
  return `Expected JSON with the field ${field}; found ${excerpt(output)}.`;
}

function tolerance({ tolerance, relative_tolerance: share }: CheckSpec): string {
  const limits = [tolerance, share && `${Number((100 * share).toPrecision(12))}%`].filter(Boolean);
  return limits.length === 0 ? "" : `, give or take ${limits.join(" or ")}`;
}

/** The start of a text, in quotes. */
export function excerpt(text: string): string {
  const start = text.trim().slice(0, LONGEST_EXCERPT).toWellFormed();
  return `“${start}${text.trim().length > LONGEST_EXCERPT ? "…" : ""}”`;
}
