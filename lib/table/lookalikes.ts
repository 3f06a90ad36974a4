import { ParityError, quote } from "../core/error.ts";
import { Labels } from "./columns.ts";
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

/** The same check for one column. */
export function refuseLookalikesIn(frame: Frame, column: Labels): void {
  const { values, codes } = column;
  if (!values.some((value) => typeof value === "string" && /[^!-@[-~]/.test(value))) return;

  const codeOf = new Map<string, number>();
  for (let code = 1; code < values.length; code++) {
    const folded = String(values[code]).normalize().toLowerCase().replace(/[\s\p{Cf}]+/gu, "");
    const other = codeOf.get(folded);
    if (other !== undefined && codes.includes(other) && codes.includes(code)) {
      throw new ParityError(
        "ambiguous_input",
        `${frame.where(codes.indexOf(code))}: ${column.name} is ${quote(values[code])}, but ` +
          `${frame.where(codes.indexOf(other))} has ${quote(values[other])}. They differ only in ` +
          "letter case or spaces: spell them alike, or give them clearly different names.",
      );
    }
    codeOf.set(folded, code);
  }
}
