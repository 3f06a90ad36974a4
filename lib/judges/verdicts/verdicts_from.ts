import { listOf, ParityError, quote } from "../../core/error.ts";
import { series } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { byText } from "../../core/order.ts";
import { FrameBuilder } from "../../table/build/frame_builder.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { columnName } from "../../table/header.ts";
import { frameFromObjects, type Table } from "../../table/table.ts";
import { toCaseFrame } from "../../trials/check/case_frame.ts";
import { joinCases } from "../../trials/check/join_cases.ts";
import { toVerdictTable } from "./judging.ts";
import { VERDICT_SCHEMA } from "./schema.ts";

/** Options for `verdictsFrom`. */
export interface VerdictsFromOptions {
  /** Our column name to theirs: `{ verdict: "choice" }`. It renames. */
  column?: Readonly<Record<string, string>>;
  /** A case table to join on. */
  cases?: Table;
}

/**
 * A verdict table from objects, with the same checks as a file.
 *
 * ```ts
 * import { verdictsFrom } from "@parity-kit/parity";
 *
 * const verdicts = verdictsFrom([
 *   { case_id: "refund", judge: "one", order: "AB", verdict: "better" },
 *   { case_id: "refund", judge: "one", order: "BA", verdict: "worse" },
 * ]);
 * console.log(verdicts.numRows());
 * ```
 */
export function verdictsFrom(objects: Iterable<object>, options: VerdictsFromOptions = {}): Table {
  checkOptions("verdictsFrom", options, ["column", "cases"]);
  const builder = new FrameBuilder(VERDICT_SCHEMA, { column: options.column });
  return finishVerdicts(frameFromObjects(objects, builder), builder.warnings, options);
}

/** The last steps of reading verdicts from anywhere: joins the cases on, and checks the whole. */
export function finishVerdicts(
  frame: Frame,
  warnings: readonly Notice[],
  { column = {}, cases }: VerdictsFromOptions,
): Table {
  if (frame.length === 0) return toVerdictTable(frame, warnings);
  const isIncomplete = cases !== undefined && joinCases(frame, toCaseFrame(cases)).length > 0;
  for (const [ours, theirs] of Object.entries(column)) {
    if (frame.columns.has(columnName(ours))) continue;
    throw new ParityError(
      "unknown_name",
      `${option("column", `${ours}=${theirs}`)} takes OURS=THEIRS, but no column is named ` +
        `${quote(theirs)}. The columns are: ${listOf([...frame.columns.keys()], 30)}.`,
      { ours, theirs },
    );
  }
  return toVerdictTable(frame, [
    ...warnings,
    ...mergeSpellings(frame, "bank"),
    ...isIncomplete
      ? [notice("unjudged_cases", "Some development cases in the case table have no verdict.")]
      : [],
  ]);
}

/**
 * Makes one group of names that differ only in letter case or spaces, such as `Yelp` and `yelp`,
 * and returns a warning for each.
 */
export function mergeSpellings(frame: Frame, name: string): Notice[] {
  const column = labelColumn(frame, name);
  if (!column) return [];
  const { values, codes } = column;
  const merged = values.map((_, code) => code);
  const folded = (code: number): string =>
    `${values[code]}`.normalize().toLowerCase().replace(/\s+/g, " ");
  const alike = [...Map.groupBy(merged.slice(1), folded).values()].filter((of) => of.length > 1);
  for (const spellings of alike) {
    spellings.sort((a, b) => byText(`${values[a]}`, `${values[b]}`));
    for (const code of spellings) merged[code] = spellings[0];
  }
  frame.columns.set(name, new Labels(name, codes.map((code) => merged[code]), values));
  return alike.map((of) =>
    notice(
      "merged_spellings",
      `${series(of.map((code) => quote(values[code])))} count as one ${name}.`,
      { name },
    )
  );
}
