import { ParityError, quote } from "../core/error.ts";
import { type Label, Labels } from "./columns.ts";
import type { Frame } from "./frame.ts";
import { ruleFor, type TableSchema } from "./schema.ts";

/** Stops two spellings of one name, such as `Billing` and `billing`, from becoming two groups. */
export function refuseLookalikes(frame: Frame, schema: TableSchema): void {
  for (const [name, column] of frame.columns) {
    const rule = ruleFor(schema, name);
    if (rule?.type === "label" && rule.refuseLookalikes && column instanceof Labels) {
      refuseLookalikesIn(frame, column);
    }
  }
}

/** A name less its letter case and width, its spaces and any last punctuation mark. */
export function foldName(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s\p{Cf}]+/gu, "")
    .replace(/(?<=[^.,;:])[.,;:]+$/, "");
}

/** The same check for one column, or for several that name the same things. */
export function refuseLookalikesIn(frame: Frame, ...columns: Labels[]): void {
  const mayDiffer = (value: Label): boolean =>
    typeof value === "string" && /[^!-@[-~]|[.,;:]$/.test(value);
  if (!columns.some(({ values }) => values.some(mayDiffer))) return;

  const seen = new Map<string, { column: Labels; code: number }>();
  for (const column of columns) {
    for (let code = 1; code < column.count; code++) {
      const value = column.values[code];
      const folded = foldName(String(value));
      const other = seen.get(folded);
      seen.set(folded, { column, code });
      if (!other || other.column.values[other.code] === value) continue;
      const row = column.codes.indexOf(code);
      const otherRow = other.column.codes.indexOf(other.code);
      if (row < 0 || otherRow < 0) continue;
      throw new ParityError(
        "ambiguous_input",
        `${frame.where(row)}: ${column.name} is ${quote(value)}, but ${frame.where(otherRow)} ` +
          `has ${quote(other.column.at(otherRow))}. They differ only in letter case, spaces or ` +
          "a last punctuation mark: spell them alike, or give them clearly different names.",
      );
    }
  }
}
